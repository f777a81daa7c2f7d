"""Bits of `Events.flags`: what a feed says about an event beyond its kind."""

MARKET = 1
"""An add without a usable price. It stays off the book, and a remainder rests at the price of its last fill."""
OWN_BEST = 2
"""An add that takes the best price of its own side on arrival."""
RESTING = 4
"""An add that describes the book at the start and is not order flow."""
WHOLE = 8
"""A cancel that removes all that is left. Its quantity, where not 0, says how much the exchange thought that was."""
REMAINS = 16
"""A cancel whose quantity is what remains, not what went."""
TAPE_ONLY = 32
"""A trade that leaves the book alone: it is hidden, or later rows carry its effect."""
EXECUTED = 64
"""A cancel or modify that carries the effect of a tape-only trade."""
CONTINUES = 128
"""The next event belongs to the same step."""
INFERRED = 256
"""An event that the feed never published."""
GUESSED = 512
"""An event whose order within its time stamp was inferred."""
SUMMED = 1024
"""A trade row that sums several trades, as a 分笔 list's does. Its price is the last of them."""
