"""Whether other stocks moved with a dive."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.language import Message
from tickscope.model import Array, Feed

_TOGETHER = Message(
    "Over the same span {count:,} of {total:,} other {total:symbol|symbols} {fell} too, {far:,} of them at least half "
    "as far; the median change was {median:+.2%}.",
    "同一时段，其他 {total:,} 只证券中有 {count:,} 只也{fell}，"
    "其中 {far:,} 只的幅度达到其一半以上；涨跌幅中位数为 {median:+.2%}。",
)
_FELL, _ROSE = Message("fell", "下跌"), Message("rose", "上涨")
_NONE = Message(
    "No other symbol has prices for this span, so nothing shows whether the market moved too.",
    "没有其他证券在该时段有价格，无法判断市场是否同步变动。",
)
_LEFT_OUT = Message(
    "{count:,} other {count:symbol is|symbols are} left out, for data that is unreadable or does not cover this span.",
    "另有 {count:,} 只证券未计入：其数据无法读取或未覆盖该时段。",
)


class PeerMove(NamedTuple):
    start_price: float
    trough_price: float
    """Its price at the time of the dive's trough."""
    change: float


def peer_move(feed: Feed, start: int, end: int) -> PeerMove:
    """The last prices before one instant and at another; NaN unless the data has traded by the first and reaches the
    second. It reads the rows as published, since a whole market is too much to rebuild for two prices each."""
    events, snapshots = feed.events, feed.snapshots
    trades, shown = events.trade_rows(), snapshots.last_price > 0
    sources = (events.time[trades], events.price[trades]), (snapshots.time[shown], snapshots.last_price[shown])
    reaches_end = (events.time >= end).any() or (snapshots.time >= end).any()
    for time, price in sources:
        if reaches_end and (time < start).any():
            first, last = (feed.instrument.to_currency(_last_by(time, price, each)) for each in (start - 1, end))
            return PeerMove(first, last, last / first - 1 if first else np.nan)
    return PeerMove(np.nan, np.nan, np.nan)


def _last_by(time: Array, price: Array, instant: int) -> int:
    return int(price[np.flatnonzero(time == time[time <= instant].max())[-1]])


def describe_peers(changes: pd.Series, own_change: float, unreadable: int) -> tuple[list[Message], list[Message]]:
    """A sentence on what the others did, and one on what their data leaves open."""
    known = changes.dropna()
    left_out = len(changes) - len(known) + unreadable
    unknown = [_LEFT_OUT.with_fields(count=left_out)] if left_out else []
    if known.empty:
        return [], [_NONE, *unknown]
    along = known * (1 if own_change > 0 else -1)
    counts = {"count": int((along > 0).sum()), "far": int(((along > 0) & (along >= abs(own_change) / 2)).sum())}
    fell = _ROSE if own_change > 0 else _FELL
    return [_TOGETHER.with_fields(total=len(known), fell=fell, median=known.median(), **counts)], unknown
