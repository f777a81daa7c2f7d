"""The best bid and offer at many moments, missing wherever they would mislead."""

import numpy as np

from tickscope.analysis.steps import continuous, phase_bounds
from tickscope.engine import Replay
from tickscope.model import Array


def touch(replay: Replay, position: Array) -> Array:
    """The best bids and the best asks, in currency, at positions in any order; NaN for an empty side."""
    order, prices = np.argsort(position, kind="stable"), np.empty((2, len(position)))
    prices[:, order] = replay.depth(position[order], 1).price[:, :, 0].T
    return prices


def last_price(replay: Replay, position: Array) -> Array:
    """The price of the last trade, in currency, at each position; NaN before the first."""
    return np.append(np.nan, replay.instrument.to_currency(replay.tape.price))[replay.tape.count_at(position)]


def mid(replay: Replay, position: Array) -> Array:
    """The mid in currency at each position; NaN on a one-sided, locked or crossed book."""
    bid, ask = touch(replay, position)
    return np.where(bid < ask, (bid + ask) / 2, np.nan)


def mid_after(replay: Replay, time: Array, horizon: int) -> Array:
    """The mid `horizon` after each time; NaN unless continuous trading, and the data, last that long."""
    return np.where(trades_on(replay, time, horizon), mid(replay, replay.position_at(time + horizon)), np.nan)


def trades_on(replay: Replay, time: Array, horizon: int) -> Array:
    """Whether continuous trading, and the data, go on unbroken for `horizon` from each time."""
    return continuous(replay, time) & (time + horizon <= phase_bounds(replay, time)[1])


def spread_of(replay: Replay, bid: Array, ask: Array) -> Array:
    """Ask less bid in currency, without the noise of subtracting floats; NaN unless it is positive."""
    scale = replay.instrument.price_scale
    return np.where(bid < ask, np.rint((ask - bid) * scale) / scale, np.nan)
