"""The one symbol-day that a load asks for."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from tickscope.markets import venue_named
from tickscope.model import DAY, SECOND, DataError, Feed
from tickscope.model.clock import to_wall
from tickscope.readers.decode.split_by_day import PartRows
from tickscope.readers.reading import AnyDate, AnyLayout, Reading, symbol_days
from tickscope.readers.sources.items import AnySource
from tickscope.readers.symbols import SymbolDay, normal_symbol, split_symbol

MOST_ROWS_LISTED = 2_000_000
"""How much further a load reads, once it is sure to fail, to list what there is to choose from."""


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
        asked = [text for text, given in ((f"for {symbol}", symbol), (f"on {reading.date}", date)) if given is not None]
        present = symbol_days(source, layout=layout, encoding=encoding, progress=progress) if asked else []
        if not present:
            raise DataError(
                "there are no rows of a book or its trades.", ", ".join(each.name for each in reading.origins)
            )
        raise DataError(f"There is nothing {' '.join(asked)}. These files hold {_listed(present)}.")

    by_day = {day: {key: rows[key] for key in keys} for day, keys in found.items()}
    if len(by_day) == 1:
        return reading.feed(*by_day.popitem())
    if _is_one_calendar_day(reading, by_day):
        other, most = sorted(by_day, key=lambda day: sum(part.size for key in by_day[day] for part in rows[key]))
        feed = reading.feed(most, by_day[most])
        note = f'The files hold two trading dates, and this one has most rows. date="{other.date}" loads the other.'
        return replace(feed, notes=(*feed.notes, note))
    raise DataError(f"These files hold {_listed(list(found))}. {_choose_one(list(found))}")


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
            raise DataError(f"The first rows alone hold {_listed(days)}. {_choose_one(days)}")
    if surplus:
        days = list(reading.days())
        raise DataError(f"These files hold {_listed(days)}. {_choose_one(days)}")
    return rows


def _is_one_calendar_day(reading: Reading, by_day: dict[SymbolDay, dict[SymbolDay, list[PartRows]]]) -> bool:
    """Whether these are two trading dates of one symbol, in files that hold one day in UTC or on the venue's clock."""
    if len(by_day) != 2 or len({day.symbol for day in by_day}) > 1 or not all(day.date for day in by_day):
        return False
    time = np.concatenate([part.time for keys in by_day.values() for parts in keys.values() for part in parts])
    venues = {venue for origin in reading.origins for facts in origin.facts.values() for venue in facts.venues}
    # A file is cut by the time of arrival, so its first row can be stamped just before midnight.
    span = np.array([time.min() + SECOND, time.max()])
    zones = {venue_named(name).zone for name in venues} - {None}
    return any(len(set(to_wall(span, str(zone)) // DAY)) == 1 for zone in ({*zones, "UTC"} if zones else ()))


def _listed(days: list[SymbolDay]) -> str:
    def some(values: set[str], noun: str) -> str:
        shown = ", ".join(sorted(values)[:20]) + (", …" if len(values) > 20 else "")
        return shown if len(values) == 1 else f"{len(values):,} {noun} ({shown})"

    symbols, dates = (
        {day.symbol or "rows without a symbol" for day in days},
        {str(day.date or "no date") for day in days},
    )
    return some(symbols, "symbols") + ("" if dates == {"no date"} else f" on {some(dates, 'dates')}")


def _choose_one(days: list[SymbolDay]) -> str:
    last = days[-1]
    options = [
        f'{name}="{getattr(last, name)}"' for name in last._fields if len({getattr(day, name) for day in days}) > 1
    ]
    return f"Choose one, such as {', '.join(options)}."
