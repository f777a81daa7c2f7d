"""LOBSTER: messages, and the book after each, in two files without headers."""

import datetime as dt
from dataclasses import replace
from functools import partial

import numpy as np

from tickscope.language import StoredMessage
from tickscope.model import DataError, Feed, Kind, Ordering, Side, flag
from tickscope.readers.layout import Layout
from tickscope.readers.vocabulary import OTHER, codes

_HIDDEN_SIDES_END = dt.date(2014, 7, 14)
"""After this date Nasdaq gives every hidden trade the same side."""

_NO_TIMES = StoredMessage(
    "LOBSTER's books have no times. Load the message file with it.",
    "LOBSTER 的订单簿文件不含时间。请同时加载 message 文件。",
)
_SEVERAL = StoredMessage(
    "There are several LOBSTER extracts of {symbol}. Load one pair of files.",
    "{symbol} 有多份 LOBSTER 数据。请只加载一对文件。",
)
_TOO_SHORT = StoredMessage(
    "it ends after {rows:,} rows, but {other} has {other_rows:,}. It was cut short or has lost rows; fetch it again.",
    "文件只有 {rows:,} 行，而 {other} 有 {other_rows:,} 行。它不完整或丢了行，请重新获取。",
)


def _tie_books(feed: Feed) -> Feed:
    events, books, date = feed.events, feed.snapshots, feed.instrument.date
    if not events.size:
        raise DataError(_NO_TIMES(), feed.sources[0].name)
    if len(np.unique(events.source)) > 1 or len(np.unique(books.source)) > 1:
        raise DataError(_SEVERAL(symbol=feed.instrument.symbol))
    if books.size and books.size != events.size:
        short, long = (books, events) if books.size < events.size else (events, books)
        raise DataError(
            _TOO_SHORT(rows=short.size, other=feed.sources[long.source[0]].name, other_rows=long.size),
            *feed.locate(short.source[-1], short.line[-1]),
        )
    # A message gives the resting order's side, so the aggressor is on the other.
    trade, hidden = events.of(Kind.TRADE), events.has(flag.TAPE_ONLY)
    side = np.where(
        trade, -np.where(events.side != 0, events.side, np.sign(events.buy_id - events.sell_id)), events.side
    )
    if date and date > _HIDDEN_SIDES_END:
        side[hidden] = Side.NONE
    kept = events.kind != OTHER  # an auction's summary repeats volume that is already reported
    if books.size:
        books = books.replace(time=events.time, after=np.cumsum(kept))
    events = events.replace(side=side).take(kept)
    sweeps = (np.diff(events.time) == 0) & events.of(Kind.TRADE)[1:] & events.of(Kind.TRADE)[:-1]
    events = events.replace(flags=events.flags | np.where(np.append(sweeps, False)[: events.size], flag.CONTINUES, 0))
    return replace(feed, events=events, snapshots=books, ordering=Ordering.FILE, depth_limited=True)


_NAMED = r"(?i)(?:^(?P<symbol>[^_]+)_\d{4}-\d\d-\d\d_.*)?"
_lobster = partial(Layout, "LOBSTER", price_scale=10_000, venue="Nasdaq", zone="America/New_York", finish=_tie_books)

MESSAGES = _lobster(
    {"time": 0, "kind": 1, "order_id": 2, "qty": 3, "price": 4, "status": 4, "side": 5},
    codes={
        "kind": codes(add="1", cancel="2", delete="3", trade="4", hidden="5", other="6", status="7"),
        "side": codes(buy="1", sell="-1"),
        "status": codes(halt="-1 0", continuous="1"),
    },
    time_format="seconds",
    filename=_NAMED + r"message_\d+",
)
BOOKS = _lobster(
    {name: range(first, 4000, 4) for first, name in enumerate(("ask_price", "ask_qty", "bid_price", "bid_qty"))},
    filename=_NAMED + r"orderbook_\d+",
)

LAYOUTS = (MESSAGES, BOOKS)
