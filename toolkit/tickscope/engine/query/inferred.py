"""Which trades were caused by an order that the feed never published."""

import numpy as np

from tickscope.engine.replay import Replay, per_day
from tickscope.model import MISSING, Array, Kind


def aggressor_inferred(replay: Replay, trades: Array) -> Array:
    """Whether each trade's aggressor is known only by its fills. `trades` are events, or MISSING."""
    events, published = replay.events, _published_ids(replay)
    if not events.size:
        return np.zeros(len(trades), bool)
    aggressor = np.where(trades == MISSING, 0, events.aggressor_id(trades))
    return published.take(np.searchsorted(published, aggressor), mode="clip") != aggressor


@per_day
def _published_ids(replay: Replay) -> Array:
    """Ascending, and with 0, which stands for no aggressor."""
    return np.sort(np.append(replay.events.id[replay.events.of(Kind.ADD)], 0))
