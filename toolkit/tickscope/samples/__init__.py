"""The simulated days that ship with the package. `python -m tickscope.samples` makes them again."""

from pathlib import Path
from typing import Literal

from tickscope.day import Day
from tickscope.language import Message
from tickscope.samples.packing import read_feed

FOLDER = Path(__file__).parent
NAMES = ("calm", "dive", "limit-down")

_BAD_NAME = Message(
    'name must be "calm", "dive" or "limit-down", not {name!r}',
    'name 必须是 "calm"、"dive" 或 "limit-down"，不能是 {name!r}',
)


def sample(name: Literal["calm", "dive", "limit-down"] = "dive") -> Day:
    """A simulated day, with orders, trades, snapshots and both auctions.

    "dive" (Shenzhen style) falls from 10:30 and recovers. "calm" (Shanghai style) has no dive. "limit-down" (Shanghai
    style) slides to its limit, where a queue forms, breaks and forms again.
    """
    if name not in NAMES:
        raise ValueError(_BAD_NAME(name=name))
    return Day(read_feed(FOLDER / f"{name}.zip"))
