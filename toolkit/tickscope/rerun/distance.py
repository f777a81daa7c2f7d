"""How far one day's trades are from another's."""

from typing import NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.model import Array, Events


class Distance(NamedTuple):
    """Two trades are the same if they have the same buy order, sell order, price and size."""

    trades: int
    other_trades: int
    kept: int
    """How many of the first day's trades the other has too."""
    first_difference: int | None
    """The time of the first trade that differs or comes out of turn; None if none does."""


def trades_between(replay: Replay, first: int, last: int) -> Events:
    """The trades after one position and up to another."""
    events = replay.tape.event[replay.tape.count_at(first) : replay.tape.count_at(last)]
    return replay.events.take(events[events >= 0])


def distance(trades: Events, others: Events) -> Distance:
    ours, theirs = _keys(trades), _keys(others)
    shared = min(len(ours), len(theirs))
    first = int(np.argmax(np.append(ours[:shared] != theirs[:shared], True)))
    times = [*trades.time[first : first + 1].tolist(), *others.time[first : first + 1].tolist()]
    kept = len(ours) if not times else int(np.isin(ours, theirs).sum())
    return Distance(len(ours), len(theirs), kept, min(times, default=None))


def _keys(trades: Events) -> Array:
    """A 64-bit hash of each trade."""
    key = np.zeros(trades.size, np.uint64)
    for values in (trades.buy_id, trades.sell_id, trades.price, trades.qty):
        key = (key ^ (key >> np.uint64(29)) ^ values.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return key
