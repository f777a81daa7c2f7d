"""Rebuild a limit order book from tick data, prove it against the exchange's snapshots, and play it back.

day = tickscope.load("20230201/")   # or tickscope.sample()
day.check()
day.player()
"""

import lazy_loader

# The public names are listed in __init__.pyi, where editors see them. Each is imported on first use, so that a command
# or a worker loads only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
