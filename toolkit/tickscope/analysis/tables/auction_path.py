"""A call auction as it builds up: what it would clear at, and the orders that came and went."""

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import notes_that_apply, snapshots_alone_until, with_notes
from tickscope.analysis.steps import step_start
from tickscope.analysis.tables.intervals import book_flow
from tickscope.engine import Replay, Start, frame, shown_indications
from tickscope.language import Message
from tickscope.markets.venue import time_of_day
from tickscope.model import ASK, BID, DAY, Array, Phase, Shape

_CALLS = {
    "open": (Phase.OPENING_AUCTION,),
    "close": (Phase.CLOSING_AUCTION,),
    "intraday": (Phase.INTRADAY_AUCTION, Phase.HALT),
}
_NO_CALL = Message(
    "This data shows no orders and no indications in such a call.",
    "该数据在此集合竞价阶段没有委托，也没有虚拟成交信息。",
)
_NO_ORDERS = Message(
    "This data has no orders in the call, so rows are the exchange's indications, and adds and cancels are missing.",
    "该数据在集合竞价中没有逐笔委托，因此各行取自交易所发布的虚拟成交信息，新增和撤单量缺失。",
)
_LATE = Message(
    "This data starts late, so the call may hold earlier orders that it does not show.",
    "该数据开始较晚，集合竞价中可能还有未显示的更早委托。",
)

_BAD_CALL = Message("call must be one of {choices}, not {call!r}.", "call 必须是 {choices} 之一，不能是 {call!r}。")


def auction_path(replay: Replay, call: str) -> pd.DataFrame:
    """The table of `Day.auction_path`, which describes the argument."""
    if call not in _CALLS:
        raise ValueError(_BAD_CALL(choices=", ".join(map(repr, _CALLS)), call=call))
    time, position, indications = _from_orders(replay, _CALLS[call])
    if not (rebuilt := len(time) > 0):
        time, position, indications = _from_snapshots(replay, _CALLS[call])
    (price, volume, surplus), to_size = indications.T, replay.instrument.to_size
    surplus_shown = rebuilt or replay.snapshots.depth > 1
    columns = {
        "price": np.where(volume > 0, replay.instrument.to_currency(price), np.nan),
        "volume": to_size(volume),
        "surplus": to_size(surplus) if surplus_shown else np.full(len(time), np.nan),
        **_order_flow(replay, position, rebuilt),
        "can_cancel": can_cancel(replay, time),
    }
    lacks = {
        _NO_CALL: not len(time),
        _NO_ORDERS: len(time) and not rebuilt,
        _LATE: rebuilt and replay.alignment.start is Start.PARTIAL,
    }
    return with_notes(frame(replay, time, position, columns), notes_that_apply(lacks))


def can_cancel(replay: Replay, time: Array) -> Array:
    """Whether the exchange takes cancels at each time. For A-shares it stops at 09:20, and for the closing call."""
    of_day, allowed = replay.instrument.wall(time) % DAY, np.ones(len(time), bool)
    for start, end in replay.market.rules.no_cancels:
        allowed &= (of_day < time_of_day(start)) | (of_day >= time_of_day(end))
    return allowed


def _from_orders(replay: Replay, phases: tuple[Phase, ...]) -> tuple[Array, Array, Array]:
    """A row after each step of the call that changed the book, but for the trades that end it."""
    position, timeline = replay.steps[1:], replay.timeline
    in_call = np.isin(replay.market.phases.at(timeline.clock[position - 1]), phases)
    position = position[in_call & (np.diff(timeline.effect_end[replay.steps]) > 0) & replay.has_orders]
    position = position[~np.isin(position, replay.trade_steps) & (position > snapshots_alone_until(replay))]
    return timeline.clock[position - 1], position, replay.auctions.indications(position)


def _from_snapshots(replay: Replay, phases: tuple[Phase, ...]) -> tuple[Array, Array, Array]:
    """A row for each snapshot of the call. An empty one means that nothing would trade."""
    snapshots = replay.snapshots
    rows = np.flatnonzero(np.isin(replay.market.phases.at(snapshots.time), phases) & (snapshots.shapes() != Shape.BOOK))
    return snapshots.time[rows], replay.snapshot_position[rows], shown_indications(snapshots)[rows]


def _order_flow(replay: Replay, position: Array, known: bool) -> dict[str, Array]:
    """The shares that each step added and cancelled."""
    flow = book_flow(replay, np.column_stack([step_start(replay, position), position]).ravel())[1::2]
    columns: dict[str, Array] = {}
    for term in ("added", "cancelled"):
        qty = np.where(known, replay.instrument.to_size(flow[term]), np.nan)
        columns |= {term: qty.sum(axis=1), f"bid_{term}": qty[:, BID], f"ask_{term}": qty[:, ASK]}
    return columns
