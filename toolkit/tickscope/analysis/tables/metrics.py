"""Market metrics on a grid of times, or at the user's own moments."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import whole_number
from tickscope.analysis.coverage import (
    degraded_since,
    has_aggressors,
    has_book,
    has_volume,
    snapshots_alone_until,
    with_notes,
)
from tickscope.analysis.quotes import mid, mid_after, spread_of
from tickscope.analysis.steps import continuous, step_start
from tickscope.analysis.sweeps import find_sweeps
from tickscope.analysis.tables.bars import print_values
from tickscope.analysis.tables.intervals import Intervals, book_flow
from tickscope.analysis.tables.limit_queues import limit_notes, limits_of
from tickscope.analysis.tables.money_flow import SIZE_CLASSES, size_bounds, size_class
from tickscope.engine import Length, Moments, Replay, duration_of, frame, labels
from tickscope.language import Message
from tickscope.model import ASK, BID, MISSING, Array, Phase

_NEEDS_EVENTS = re.compile("added|cancel|flow")
"""The columns that snapshots cannot show, in a day whose events begin after them."""

_NO_BOOK = Message(
    "This data has no book, so only the columns about trades have values.", "该数据没有订单簿，只有与成交有关的列有值。"
)
_COARSE = Message(
    "the book is the last snapshot's, ofi sees only the change between snapshots, and ",
    "订单簿取自最近的快照，ofi 只反映快照之间的变化，",
)
_NO_ORDERS = Message(
    "This data has no orders: {coarse}added, cancelled and cancel_ratio are missing.",
    "该数据没有逐笔委托：{coarse}added、cancelled 和 cancel_ratio 为空。",
)
_SUMMED = Message(
    "This data's rows each sum several trades, so the flows by order size are missing.",
    "该数据每行合并了多笔成交，按委托大小划分的主买主卖量为空。",
)
_UNSIDED = Message(
    "This data does not say who started each trade, so trade flow and its spreads are missing.",
    "该数据没有标明成交的主动方，主买主卖量及相应的价差为空。",
)


def metrics(
    replay: Replay,
    moments: Moments,
    *,
    levels: int,
    sizes: Sequence[float],
    horizon: Length,
    limits: tuple[float, float] | None,
) -> pd.DataFrame:
    """The table of `Day.metrics`, which describes the arguments."""
    bounds, levels, ahead = size_bounds(sizes), whole_number(levels, "levels"), duration_of(horizon, "horizon")
    known_limits, rows = limits_of(replay, limits), Intervals.of(replay, moments)
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = _book(replay, rows, levels, known_limits)
        columns |= _order_flow(replay, rows) | _trading(replay, rows) | _aggressors(replay, rows, bounds, ahead)
    unseen = rows.position <= snapshots_alone_until(replay)
    for name in filter(_NEEDS_EVENTS.search, columns):
        columns[name] = np.where(unseen, np.nan, columns[name])
    table = frame(
        replay, rows.time, rows.position, columns | {"phase": labels(replay.market.phases.at(rows.time), Phase)}
    )
    table["degraded"] = degraded_since(replay, rows.position, rows.since)
    return with_notes(moments.arranged(table), _notes(replay) + limit_notes(replay, limits), ["realised_spread"])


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
    ofi = replay.instrument.to_size(rows.total(rows.row, flow["ofi"]))
    by_side = {
        f"{name}_{term}": np.where(replay.has_orders, rows.total(rows.row, flow[term][:, side]), np.nan)
        for term in ("added", "cancelled")
        for name, side in (("bid", BID), ("ask", ASK))
    }
    added, cancelled = (by_side[f"bid_{term}"] + by_side[f"ask_{term}"] for term in ("added", "cancelled"))
    # A row in which nothing happened still has the book that the row before left.
    one_sided = (replay.depth(rows.position, 1).qty[:, :, 0] == 0).any(axis=1)
    ofi[one_sided & continuous(replay, rows.time)] = np.nan
    return {
        "ofi": np.where(has_book(replay), ofi, np.nan),
        "added": replay.instrument.to_size(added),
        "cancelled": replay.instrument.to_size(cancelled),
        "cancel_ratio": np.where(added > 0, cancelled / added, np.nan),
        **{name: replay.instrument.to_size(qty) for name, qty in by_side.items()},
    }


def _trading(replay: Replay, rows: Intervals) -> dict[str, Array]:
    tape, instrument, printed = replay.tape, replay.instrument, rows.rows_of(replay.tape.position)
    volume = instrument.to_size(rows.total(printed, tape.qty))
    if not has_volume(replay):
        volume[:] = np.nan
    turnover = rows.total(printed, print_values(replay))
    day_vwap = tape.turnover / instrument.multiplier / instrument.to_size(tape.volume)
    day_vwap = np.append(np.nan, day_vwap)[tape.count_at(rows.position)]
    return {
        "volume": volume,
        "vwap": np.where(volume > 0, turnover / instrument.multiplier / volume, np.nan),
        "day_vwap": np.where(rows.trading & np.isfinite(day_vwap), day_vwap, np.nan),
    }


def _aggressors(replay: Replay, rows: Intervals, bounds: Array, horizon: int) -> dict[str, Array]:
    tape, instrument, sweeps = replay.tape, replay.instrument, find_sweeps(replay, slice(0, None))
    # A sweep counts once it is complete, so that a row inside it does not see how large it will be.
    swept, signed = rows.rows_of(tape.position[sweeps.last]), instrument.to_size(sweeps.side * sweeps.qty)
    classes = size_class(instrument.value(sweeps.average_price, sweeps.qty), bounds)
    sized = np.where(tape.event[sweeps.first] == MISSING, np.nan, signed)  # a sum of trades is of no one order
    flows = {f"flow_{name}": sized * (classes == k) for k, name in enumerate(SIZE_CLASSES)}
    columns = {
        name: np.where(has_aggressors(replay), rows.total(swept, flow), np.nan)
        for name, flow in ({"trade_flow": signed} | flows).items()
    }
    mids = {
        "effective_spread": mid(replay, step_start(replay, tape.position[sweeps.first])),
        "realised_spread": mid_after(replay, tape.time[sweeps.first], horizon),
    }
    for name, middle in mids.items():
        spread = 2 * sweeps.side * (instrument.to_currency(sweeps.average_price) - middle)
        weight = np.where(np.isnan(middle), 0, sweeps.qty)
        columns[name] = rows.total(swept, np.nan_to_num(spread) * weight) / rows.total(swept, weight)
    return columns


def _notes(replay: Replay) -> list[str]:
    notes = []
    if not has_book(replay):
        notes.append(_NO_BOOK())
    elif not replay.has_orders:
        coarse = "" if replay.rebuilt else _COARSE()
        notes.append(_NO_ORDERS(coarse=coarse))
    if not has_aggressors(replay):
        notes.append(_UNSIDED())
    elif replay.tape.side[replay.tape.event == MISSING].any():
        notes.append(_SUMMED())
    return notes
