"""What panels are drawn from, and the parts of a frame that lie outside any panel.

A *frame* is all that the player shows at one moment. A `FrameBatch` is the books of many frames at once, and a
`TimeWindow` is the stretch of the day that the time axis covers.
"""
