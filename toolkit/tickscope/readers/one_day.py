"""The one symbol-day that a load asks for."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tickscope.language import StoredMessage
from tickscope.markets import venue_named
from tickscope.model import DAY, SECOND, DataError, Feed
from tickscope.model.clock import to_wall
from tickscope.readers.decode.split_by_day import PartRows
from tickscope.readers.reading import AnyDate, AnyLayout, Reading, symbol_days
from tickscope.readers.sources.items import AnySource
from tickscope.readers.symbols import ON_DATE, SymbolDay, normal_symbol, split_symbol

MOST_ROWS_LISTED = 2_000_000
"""How much further a load reads, once it is sure to fail, to list what there is to choose from."""

_NO_ROWS = StoredMessage("there are no rows of a book or its trades.", "没有订单簿或成交的记录。")
_TWO_DATES = StoredMessage(
    'The files hold two trading dates, and this one has most rows. date="{date}" loads the other.',
    '文件含两个交易日，这里加载的是记录较多的一天。用 date="{date}" 可加载另一天。',
)

_NOT_FOR_DAY = StoredMessage(
    "There is nothing for {symbol} on {date}. These files hold {held}.",
    "没有 {symbol} 在 {date} 的数据。这些文件包含：{held!t}。",
)
_NOT_FOR_SYMBOL = StoredMessage(
    "There is nothing for {symbol}. These files hold {held}.", "没有 {symbol} 的数据。这些文件包含：{held!t}。"
)
_NOT_ON_DATE = StoredMessage(
    "There is nothing on {date}. These files hold {held}.", "没有 {date} 的数据。这些文件包含：{held!t}。"
)
_SEVERAL = StoredMessage(
    "These files hold {held}. Choose one, such as {example}.", "这些文件包含：{held!t}。请指定其一，如 {example}。"
)
_SEVERAL_AT_ONCE = StoredMessage(
    "The first rows alone hold {held}. Choose one, such as {example}.",
    "仅开头的记录就包含：{held!t}。请指定其一，如 {example}。",
)
_SYMBOLS = StoredMessage("{count:,} symbols ({shown})", "{count:,} 只证券（{shown}）")
_ON_DATES = StoredMessage("{symbol} on {count:,} dates ({shown})", "{symbol!t}，{count:,} 个日期（{shown}）")
_NO_SYMBOL = StoredMessage("rows without a symbol", "没有证券代码的记录")


def read_feed(
    source: AnySource,
    *,
    symbol: str | int | None = None,
    date: AnyDate = None,
    layout: AnyLayout = None,
    encoding: str | None = None,
    progress: bool = True,
) -> Feed:
    """The one symbol-day that a source holds, or that `symbol` and `date` select. Memory follows that day."""
    reading = Reading(source, symbol=symbol, date=date, layout=layout, encoding=encoding, progress=progress)
    rows = _collect(reading)
    found = reading.days()
    if symbol is not None:
        # A bare code may match on several venues. The one that it spells exactly, or that lists it, is meant.
        for meant in (str(symbol).upper(), normal_symbol(symbol)):
            found = {day: keys for day, keys in found.items() if day.symbol == meant} or found
    if not found:
        asked = symbol is not None or date is not None
        present = symbol_days(source, layout=layout, encoding=encoding, progress=progress) if asked else []
        if not present:
            raise DataError(_NO_ROWS(), ", ".join(each.name for each in reading.origins))
        nothing = _NOT_ON_DATE if symbol is None else _NOT_FOR_SYMBOL if date is None else _NOT_FOR_DAY
        raise DataError(nothing(symbol=symbol, date=reading.date, held=_listed(present)))

    by_day = {day: {key: rows[key] for key in keys} for day, keys in found.items()}
    if len(by_day) == 1:
        return reading.feed(*by_day.popitem())
    if _is_one_calendar_day(reading, by_day):
        other, most = sorted(by_day, key=lambda day: sum(part.size for key in by_day[day] for part in rows[key]))
        feed = reading.feed(most, by_day[most])
        note = _TWO_DATES(date=other.date)
        return replace(feed, notes=(*feed.notes, note))
    raise DataError(_choose_one(_SEVERAL, list(found)))


def _collect(reading: Reading) -> dict[SymbolDay, list[PartRows]]:
    """Make the pass. Rows are kept only while the load can still succeed, with one code and at most two dates."""
    rows: dict[SymbolDay, list[PartRows]] = defaultdict(list)
    codes, dates, surplus = set(), set(), 0
    for part in reading.parts():
        codes |= {split_symbol(day.symbol)[0].lstrip("0") for day in part.days if day.symbol}
        dates |= {day.date for day in part.days if day.date}
        if len(codes) <= 1 and len(dates) <= 2:
            for day, some in part.split():
                rows[day].append(some)
        elif (surplus := surplus + part.rows.size) > MOST_ROWS_LISTED:
            days = list(reading.days())
            raise DataError(_choose_one(_SEVERAL_AT_ONCE, days))
    if surplus:
        days = list(reading.days())
        raise DataError(_choose_one(_SEVERAL, days))
    return rows


def _is_one_calendar_day(reading: Reading, by_day: dict[SymbolDay, dict[SymbolDay, list[PartRows]]]) -> bool:
    """Whether these are two trading dates of one symbol, in files that hold one day in UTC or on the venue's clock."""
    if len(by_day) != 2 or len({day.symbol for day in by_day}) > 1 or not all(day.date for day in by_day):
        return False
    time = np.concatenate([part.time for keys in by_day.values() for parts in keys.values() for part in parts])
    venues = {venue for origin in reading.origins for facts in origin.facts.values() for venue in facts.venues}
    # A file is cut by the time of arrival, so its first row can be stamped just before midnight.
    span = np.array([time.min() + SECOND, time.max()])
    if len(venues) > 1:
        return False
    zones = {venue_named(name).zone for name in venues} - {None}
    return any(len(set(to_wall(span, str(zone)) // DAY)) == 1 for zone in ({*zones, "UTC"} if zones else ()))


def _listed(days: list[SymbolDay]) -> str:
    def some(values: set[str]) -> str:
        return ", ".join(sorted(values)[:20]) + (", …" if len(values) > 20 else "")

    symbols, dates = {day.symbol or _NO_SYMBOL() for day in days}, {str(day.date or "no date") for day in days}
    which = some(symbols) if len(symbols) == 1 else _SYMBOLS(count=len(symbols), shown=some(symbols))
    if len(dates) > 1:
        return _ON_DATES(symbol=which, count=len(dates), shown=some(dates))
    return ON_DATE(symbol=which, date=days[0].date) if days[0].date else which


def _choose_one(problem: StoredMessage, days: list[SymbolDay]) -> str:
    last = days[-1]
    options = [
        f'{name}="{getattr(last, name)}"' for name in last._fields if len({getattr(day, name) for day in days}) > 1
    ]
    return problem(held=_listed(days), example=", ".join(options))
