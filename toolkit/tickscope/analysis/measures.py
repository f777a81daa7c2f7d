"""Market metrics on a grid of times."""

import datetime as dt
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from tickscope.analysis.common import continuous, explained, positive_number, step_start, whole_number
from tickscope.analysis.intervals import Intervals, book_flow
from tickscope.analysis.limits import limit_notes, limits_of
from tickscope.analysis.quotes import mid, mid_after, spread_of
from tickscope.analysis.sweeps import find_sweeps, has_aggressors, has_trades
from tickscope.engine import Replay, duration_of, frame, sample_moments
from tickscope.model import ASK, BID, MISSING, Array

SIZES = ("small", "medium", "large", "xlarge")
Columns = dict[str, Array]


def metrics(
    replay: Replay,
    every: str | dt.timedelta | None = "1s",
    *,
    levels: int = 5,
    sizes: Sequence[float] = (40_000, 200_000, 1_000_000),
    horizon: str | dt.timedelta = "5min",
    limits: tuple[float, float] | None = None,
) -> pd.DataFrame:
    """Spread, depth, imbalance, order flow and trading costs: a row for each `every`, or for each step with None.

    A row shows the book at its `time` and sums what happened since the row before, in continuous trading only. A
    value that the moment or the data cannot give is missing, and `.attrs["notes"]` says what the data lacks.

    Depth and imbalance cover `levels` a side. `sizes` are the values, in currency, from which an aggressor counts as
    medium, large and extra large. `realised_spread` alone looks ahead, by `horizon`. `limits` are the lowest and
    highest price allowed, for data that does not give them.
    """
    bounds = [positive_number(size, "Each of sizes") for size in np.atleast_1d(sizes).tolist()]
    if len(bounds) != len(SIZES) - 1 or any(low >= high for low, high in pairwise(bounds)):
        raise ValueError(f"sizes must be three rising amounts of currency, not {sizes!r}.")
    levels, ahead = whole_number(levels, "levels"), duration_of(horizon, "horizon")
    known_limits = limits_of(replay, limits)
    if every == "event":
        raise ValueError('Metrics are taken between steps. Pass every=None for a row after each.')
    time, position = sample_moments(replay, every)
    length = 0 if every is None else duration_of(every, "every")
    rows = Intervals.of(replay, time, position, length)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = _book(replay, rows, levels, known_limits)
        columns |= _order_flow(replay, rows) | _trading(replay, rows) | _aggressors(replay, rows, bounds, ahead)
    table = frame(replay, time, position, columns)
    table["degraded"] = replay.trust.degraded.overlaps(np.minimum(np.append(0, position[:-1]) + 1, position), position)
    return explained(table, _notes(replay) + limit_notes(replay, limits))


def _book(replay: Replay, rows: Intervals, levels: int, limits: tuple[int, int]) -> Columns:
    price, best, depth = np.full((3, len(rows.time), 2), np.nan)
    # The instant at which trading stops still shows its last book.
    trading = np.flatnonzero(continuous(replay, rows.time) | (continuous(replay, rows.time - 1) & rows.trading))
    levels = max(min(levels, len(replay.log.prices)), 1)
    for part in np.array_split(trading, 1 + len(trading) * levels // 1_000_000):
        found = replay.depth(rows.position[part], levels)
        price[part], best[part], depth[part] = found.price[:, :, 0], found.qty[:, :, 0], found.qty.sum(axis=2)
    depth[depth == 0] = np.nan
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


def _order_flow(replay: Replay, rows: Intervals) -> Columns:
    flow = book_flow(replay, rows.cuts)
    known = 1 if replay.has_orders else np.nan
    added, cancelled = (rows.of_pieces(flow[name]) * known for name in ("added", "cancelled"))
    ofi = rows.of_pieces(flow["ofi"])
    # A row in which nothing happened still has the book that the row before left.
    one_sided = (replay.depth(rows.position, 1).qty[:, :, 0] == 0).any(axis=1)
    ofi[one_sided & continuous(replay, rows.time)] = np.nan
    return {
        "ofi": ofi if len(replay.log.effects) else ofi * np.nan,
        "added": added,
        "cancelled": cancelled,
        "cancel_ratio": np.where(added > 0, cancelled / added, np.nan),
    }


def _trading(replay: Replay, rows: Intervals) -> Columns:
    tape = replay.tape
    volume = rows.total(tape.position, tape.qty)
    if not has_trades(replay) and not replay.has_orders and (replay.snapshots.volume == MISSING).all():
        volume *= np.nan
    # Snapshots give their turnover, which their last price and volume would only approximate.
    stated = np.diff(tape.turnover, prepend=0) * (tape.qty > 0)
    value = np.where(tape.event == MISSING, stated, replay.instrument.to_currency(tape.price * tape.qty.astype(float)))
    so_far = np.append(np.nan, tape.turnover / tape.volume)[tape.count_at(rows.position)]
    return {
        "volume": volume,
        "vwap": np.where(volume > 0, rows.total(tape.position, value) / volume, np.nan),
        "day_vwap": np.where(rows.trading & np.isfinite(so_far), so_far, np.nan),
    }


def _aggressors(replay: Replay, rows: Intervals, bounds: list[float], horizon: int) -> Columns:
    tape, sweeps = replay.tape, find_sweeps(replay)
    position, signed = tape.position[sweeps.first], sweeps.side * sweeps.qty
    known, size = 1 if has_aggressors(replay) else np.nan, np.searchsorted(bounds, sweeps.value, "right")
    columns = {"trade_flow": rows.total(position, signed) * known}
    columns |= {f"flow_{name}": rows.total(position, signed * (size == k)) * known for k, name in enumerate(SIZES)}
    mids = {
        "effective_spread": mid(replay, step_start(replay, position)),
        "realised_spread": mid_after(replay, tape.time[sweeps.first], horizon),
    }
    for name, middle in mids.items():
        paid, has_mid = 2 * (sweeps.side * sweeps.value - signed * middle), ~np.isnan(middle)
        columns[name] = rows.total(position, np.where(has_mid, paid, 0)) / rows.total(position, sweeps.qty * has_mid)
    return columns


def _notes(replay: Replay) -> list[str]:
    notes = []
    if not len(replay.log.effects):
        notes.append("This data has no book, so only the columns about trades have values.")
    elif not replay.has_orders:
        notes.append(
            "This data has no orders: the book is the last snapshot's, ofi sees only the change between snapshots, "
            "and added, cancelled and cancel_ratio are missing."
        )
    if not has_aggressors(replay):
        notes.append("This data does not say who started each trade, so trade flow and its spreads are missing.")
    return notes
