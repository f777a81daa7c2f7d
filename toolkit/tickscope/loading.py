"""`load`: from what a researcher was sent to a day."""

import math
from dataclasses import replace
from numbers import Real
from os import PathLike

from tickscope.batch import store
from tickscope.day import Day
from tickscope.engine import OnFault
from tickscope.language import Message, StoredMessage
from tickscope.model import Feed
from tickscope.readers import AnyDate, AnyLayout, AnySource, read_feed

_BAD_CLOSE = Message(
    "prev_close must be a price in currency, such as 14.92, not {prev_close!r}",
    "prev_close 必须是价格，如 14.92，不能是 {prev_close!r}",
)
_TOO_FINE = Message(
    "prev_close is {price}, which is finer than this day's prices can be.",
    "prev_close 是 {price}，小数位多于该数据的价格精度。",
)

_CLOSE_GIVEN = StoredMessage(
    "The previous close, {price}, was given with prev_close=.", "昨收价 {price} 由 prev_close= 指定。"
)
_CLOSE_REPLACED = StoredMessage(
    "The previous close, {price}, was given with prev_close= in place of the data's {stated}.",
    "昨收价 {price} 由 prev_close= 指定，取代了数据中的 {stated}。",
)


def load(
    source: AnySource,
    *,
    symbol: str | int | None = None,
    date: AnyDate = None,
    layout: AnyLayout = None,
    encoding: str | None = None,
    prev_close: float | None = None,
    on_fault: OnFault = "repair",
    progress: bool = True,
) -> Day:
    """Read one symbol's day and rebuild its book. Files are recognised by their headers and streamed.

    source: a folder, an archive, a file, a table (pandas, Polars or Arrow), a list or dict of these,
        or a store made by `convert`.
    symbol: needed where there are several, in any usual spelling: 600519, "600519.SH", "sh600519".
    date: chooses among several days, or gives one to files that have none.
    layout: a `Layout`, or a list of them, for in-house files.
    encoding: overrides the layout's.
    prev_close: the previous close in currency, for a feed that gives none. Price limits follow from it.
    on_fault: what to do where the rebuild disagrees with a snapshot: "repair" the book, only "mark" it, or "raise".
    progress: whether a long load shows a bar.

    Bad input raises `DataError`, which names the file, line and column.
    """
    is_number = isinstance(prev_close, Real) and not isinstance(prev_close, bool)
    if prev_close is not None and not (is_number and 0 < prev_close < 1e9):
        raise ValueError(_BAD_CLOSE(prev_close=prev_close))
    if isinstance(source, str | PathLike) and store.is_store(source):
        feed = store.read_feed(source, symbol, date)
    else:
        feed = read_feed(source, symbol=symbol, date=date, layout=layout, encoding=encoding, progress=progress)
    return Day(feed if prev_close is None else _with_prev_close(feed, prev_close), on_fault)


def _with_prev_close(feed: Feed, price: float) -> Feed:
    instrument, stated = feed.instrument, feed.instrument.prev_close
    units = instrument.to_units(float(price))
    if not units or not math.isclose(instrument.to_currency(units), price, rel_tol=1e-6):
        raise ValueError(_TOO_FINE(price=price))
    if units == stated:
        return feed
    note = (_CLOSE_REPLACED if stated else _CLOSE_GIVEN)(price=price, stated=instrument.to_currency(stated or 0))
    return replace(feed, instrument=replace(instrument, prev_close=units), notes=(*feed.notes, note))
