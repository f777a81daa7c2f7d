"""Which trades were caused by an order that the feed never published."""

from weakref import WeakKeyDictionary

import numpy as np

from tickscope.engine import Replay
from tickscope.model import MISSING, Array, Kind

_PUBLISHED: WeakKeyDictionary[Replay, Array] = WeakKeyDictionary()


def inferred(replay: Replay, trades: Array) -> Array:
    """Whether each trade's aggressor is known only by its fills. `trades` are events, or MISSING."""
    events = replay.events
    if not events.size:
        return np.zeros(len(trades), bool)
    if replay not in _PUBLISHED:
        _PUBLISHED[replay] = np.sort(np.append(events.id[events.of(Kind.ADD)], 0))
    published, side = _PUBLISHED[replay], events.side[trades]
    aggressor = np.where(side > 0, events.buy_id[trades], events.sell_id[trades]) * (side != 0) * (trades != MISSING)
    return published.take(np.searchsorted(published, aggressor), mode="clip") != aggressor
