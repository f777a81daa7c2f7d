"""The best bid and offer at many moments, missing wherever they would mislead."""

import numpy as np

from tickscope.analysis.steps import continuous, phase_bounds
from tickscope.engine import Replay
from tickscope.model import Array


def mid(replay: Replay, position: Array) -> Array:
    """The mid in currency at ascending positions; NaN on a one-sided, locked or crossed book."""
    bid, ask = replay.depth(position, 1).price[:, :, 0].T
    return np.where(bid < ask, (bid + ask) / 2, np.nan)


def mid_after(replay: Replay, time: Array, horizon: int) -> Array:
    """The mid `horizon` after each of ascending times; NaN unless continuous trading, and the data, last that long."""
    later = time + horizon
    unbroken = continuous(replay, time) & (later <= phase_bounds(replay, time)[1])
    return np.where(unbroken, mid(replay, replay.position_at(later)), np.nan)


def spread_of(replay: Replay, bid: Array, ask: Array) -> Array:
    """Ask less bid in currency, without the noise of subtracting floats; NaN unless it is positive."""
    scale = replay.instrument.price_scale
    return np.where(bid < ask, np.rint((ask - bid) * scale) / scale, np.nan)
