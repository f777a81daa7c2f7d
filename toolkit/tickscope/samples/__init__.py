"""The simulated days that ship with the package. `python -m tickscope.samples` makes them again."""

from pathlib import Path
from typing import Literal

from tickscope.day import Day
from tickscope.samples.packing import read_feed

FOLDER = Path(__file__).parent
NAMES = ("calm", "dive", "limit-down")


def sample(name: Literal["calm", "dive", "limit-down"] = "dive") -> Day:
    """A simulated day, with orders, trades, snapshots and both auctions.

    "dive" (Shenzhen style) falls from 10:30 and recovers. "calm" (Shanghai style) has no dive. "limit-down" (Shanghai
    style) slides to its limit, where a queue forms, breaks and forms again.
    """
    if name not in NAMES:
        raise ValueError(f'name must be "calm", "dive" or "limit-down", not {name!r}')
    return Day(read_feed(FOLDER / f"{name}.zip"))
