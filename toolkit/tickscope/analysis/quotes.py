"""The best bid and offer at many moments, missing wherever they would mislead."""

import numpy as np

from tickscope.analysis.common import continuous, stretch_around
from tickscope.engine import Replay
from tickscope.model import ASK, BID, Array


def touch(replay: Replay, position: Array) -> tuple[Array, Array]:
    """The best bid and ask in currency at ascending positions; both NaN on a one-sided, locked or crossed book."""
    price = replay.depth(position, 1).price[:, :, 0]
    price[~(price[:, BID] < price[:, ASK])] = np.nan
    return price[:, BID], price[:, ASK]


def mid(replay: Replay, position: Array) -> Array:
    """Halfway between the best bid and ask at ascending positions."""
    bid, ask = touch(replay, position)
    return (bid + ask) / 2


def mid_after(replay: Replay, time: Array, horizon: int) -> Array:
    """The mid `horizon` after each of ascending times; NaN unless continuous trading, and the data, last that long."""
    later = time + horizon
    unbroken = continuous(replay, time) & (later <= stretch_around(replay, time)[1])
    return np.where(unbroken, mid(replay, replay.position_at(later)), np.nan)


def spread_of(replay: Replay, bid: Array, ask: Array) -> Array:
    """Ask less bid in currency, without the noise of subtracting floats."""
    scale = replay.instrument.price_scale
    return np.rint((ask - bid) * scale) / scale
