"""Market metrics on a grid of times."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import positive_number, whole_number
from tickscope.analysis.coverage import has_aggressors, has_book, has_trades, with_notes
from tickscope.analysis.quotes import mid, mid_after, spread_of
from tickscope.analysis.steps import continuous, step_start
from tickscope.analysis.sweeps import find_sweeps
from tickscope.analysis.tables.intervals import Intervals, book_flow
from tickscope.analysis.tables.limit_queues import limit_notes, limits_of
from tickscope.engine import Length, Replay, duration_of, frame, sample_moments
from tickscope.model import ASK, BID, MISSING, Array
from tickscope.model.columns import count_up_to

_SIZE_CLASSES = ("small", "medium", "large", "xlarge")


def metrics(
    replay: Replay,
    every: Length | None,
    *,
    levels: int,
    sizes: Sequence[float],
    horizon: Length,
    limits: tuple[float, float] | None,
) -> pd.DataFrame:
    """The table of `Day.metrics`, which describes the arguments."""
    bounds = [positive_number(size, "Each of sizes") for size in np.atleast_1d(sizes).tolist()]
    if len(bounds) != len(_SIZE_CLASSES) - 1 or any(low >= high for low, high in pairwise(bounds)):
        raise ValueError(f"sizes must be three rising amounts of currency, not {sizes!r}.")
    levels, ahead = whole_number(levels, "levels"), duration_of(horizon, "horizon")
    known_limits = limits_of(replay, limits)
    time, position = sample_moments(replay, every)
    length = 0 if every is None or every == "event" else duration_of(every, "every")
    rows = Intervals.of(replay, time, position, length)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = _book(replay, rows, levels, known_limits)
        columns |= _order_flow(replay, rows) | _trading(replay, rows) | _aggressors(replay, rows, bounds, ahead)
    table = frame(replay, time, position, columns)
    table["degraded"] = replay.trust.degraded.overlaps(np.minimum(np.append(0, position[:-1]) + 1, position), position)
    return with_notes(table, _notes(replay) + limit_notes(replay, limits))


def _book(replay: Replay, rows: Intervals, levels: int, limits: tuple[int, int]) -> dict[str, Array]:
    price, best, depth = np.full((3, len(rows.time), 2), np.nan)
    # The instant at which trading stops still shows its last book.
    trading = np.flatnonzero(continuous(replay, rows.time) | (continuous(replay, rows.time - 1) & rows.trading))
    levels = max(min(levels, len(replay.log.prices)), 1)
    for part in np.array_split(trading, 1 + len(trading) * levels // 1_000_000):
        found = replay.depth(rows.position[part], levels)
        price[part], best[part], depth[part] = found.price[:, :, 0], found.qty[:, :, 0], found.qty.sum(axis=2)
    depth[depth == 0] = np.nan
    best, depth = best / replay.instrument.size_scale, depth / replay.instrument.size_scale
    low, high = replay.instrument.to_currency(np.where(np.equal(limits, MISSING), np.nan, limits))
    bid, ask = np.where(price[:, BID] < price[:, ASK], price.T, np.nan)
    return {
        "spread": spread_of(replay, bid, ask),
        "mid": (bid + ask) / 2,
        "weighted_mid": (bid * best[:, ASK] + ask * best[:, BID]) / best.sum(axis=1),
        "bid_depth": depth[:, BID],
        "ask_depth": depth[:, ASK],
        "imbalance": (depth[:, BID] - depth[:, ASK]) / depth.sum(axis=1),
        "limit_up_queue": np.where(price[:, BID] == high, best[:, BID], np.nan),
        "limit_down_queue": np.where(price[:, ASK] == low, best[:, ASK], np.nan),
    }


def _order_flow(replay: Replay, rows: Intervals) -> dict[str, Array]:
    flow = book_flow(replay, rows.cuts)
    added, cancelled, ofi = (
        replay.instrument.to_size(rows.of_pieces(flow[name])) for name in ("added", "cancelled", "ofi")
    )
    if not replay.has_orders:
        added[:] = cancelled[:] = np.nan
    # A row in which nothing happened still has the book that the row before left.
    one_sided = (replay.depth(rows.position, 1).qty[:, :, 0] == 0).any(axis=1)
    ofi[one_sided & continuous(replay, rows.time)] = np.nan
    return {
        "ofi": np.where(has_book(replay), ofi, np.nan),
        "added": added,
        "cancelled": cancelled,
        "cancel_ratio": np.where(added > 0, cancelled / added, np.nan),
    }


def _trading(replay: Replay, rows: Intervals) -> dict[str, Array]:
    tape, instrument = replay.tape, replay.instrument
    volume = instrument.to_size(rows.total(tape.position, tape.qty))
    if not has_trades(replay) and not replay.has_orders and (replay.snapshots.volume == MISSING).all():
        volume[:] = np.nan
    # Snapshots give their turnover, which their last price and volume would only approximate.
    stated = np.where(tape.qty > 0, np.diff(tape.turnover, prepend=0), 0)
    turnover = rows.total(
        tape.position, np.where(tape.event == MISSING, stated, instrument.value(tape.price, tape.qty))
    )
    day_vwap = tape.turnover / instrument.multiplier / instrument.to_size(tape.volume)
    day_vwap = np.append(np.nan, day_vwap)[tape.count_at(rows.position)]
    return {
        "volume": volume,
        "vwap": np.where(volume > 0, turnover / instrument.multiplier / volume, np.nan),
        "day_vwap": np.where(rows.trading & np.isfinite(day_vwap), day_vwap, np.nan),
    }


def _aggressors(replay: Replay, rows: Intervals, bounds: list[float], horizon: int) -> dict[str, Array]:
    tape, instrument, sweeps = replay.tape, replay.instrument, find_sweeps(replay, slice(0, None))
    position, signed = tape.position[sweeps.first], instrument.to_size(sweeps.side * sweeps.qty)
    # Rounded, so that an order worth exactly a bound is not put below it by the noise of floats.
    size_class = count_up_to(np.array(bounds), instrument.value(sweeps.average_price, sweeps.qty).round(6))
    flows = {f"flow_{name}": np.where(size_class == k, signed, 0) for k, name in enumerate(_SIZE_CLASSES)}
    columns = {
        name: np.where(has_aggressors(replay), rows.total(position, flow), np.nan)
        for name, flow in ({"trade_flow": signed} | flows).items()
    }
    mids = {
        "effective_spread": mid(replay, step_start(replay, position)),
        "realised_spread": mid_after(replay, tape.time[sweeps.first], horizon),
    }
    for name, middle in mids.items():
        spread = 2 * sweeps.side * (instrument.to_currency(sweeps.average_price) - middle)
        weight = np.where(np.isnan(middle), 0, sweeps.qty)
        columns[name] = rows.total(position, np.nan_to_num(spread) * weight) / rows.total(position, weight)
    return columns


def _notes(replay: Replay) -> list[str]:
    notes = []
    if not has_book(replay):
        notes.append("This data has no book, so only the columns about trades have values.")
    elif not replay.has_orders:
        coarse = (
            ""
            if replay.rebuilt
            else "the book is the last snapshot's, ofi sees only the change between snapshots, and "
        )
        notes.append(f"This data has no orders: {coarse}added, cancelled and cancel_ratio are missing.")
    if not has_aggressors(replay):
        notes.append("This data does not say who started each trade, so trade flow and its spreads are missing.")
    return notes
