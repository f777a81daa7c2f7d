"""The one symbol-day that a load asks for."""

from collections import defaultdict
from typing import Any

from tickscope.model import DataError, Feed
from tickscope.readers import names
from tickscope.readers.names import SymbolDay
from tickscope.readers.parts import Rows
from tickscope.readers.reading import AnySource, Reading, symbol_days

MOST_ROWS_LISTED = 2_000_000
"""How much further a load reads, once it is sure to fail, to list what there is to choose from."""


def read_feed(source: AnySource, *, symbol: str | int | None = None, **options: Any) -> Feed:
    """The one symbol-day that a source holds, or that `symbol` and `date` select. Memory follows that day."""
    reading = Reading(source, symbol=symbol, **options)
    rows: dict[SymbolDay, list[Rows]] = defaultdict(list)
    symbols, dates, listed = set(), set(), 0
    for part in reading.parts():
        symbols |= {names.split_symbol(day.symbol)[0] for day in part.days if day.symbol}
        dates |= {day.date for day in part.days if day.date}
        if len(symbols) < 2 and len(dates) < 2:
            for day, some in part.split():
                rows[day].append(some)
        elif (listed := listed + part.rows.size) > MOST_ROWS_LISTED:
            days = list(reading.days())
            raise DataError(f"The first rows alone hold {_listed(days)}. {_choose_one(days)}")
    found = reading.days()
    exact = [day for day in found if symbol is not None and day.symbol == names.normal_symbol(symbol)]
    if exact and not listed:
        found = {day: found[day] for day in exact}
    if len(found) == 1:
        [(day, keys)] = found.items()
        return reading.feed(day, {key: rows[key] for key in keys})
    if found:
        raise DataError(f"These files hold {_listed(list(found))}. {_choose_one(list(found))}")
    asked = [f"for {symbol}"] * (symbol is not None) + [f"on {reading.date}"] * (reading.date is not None)
    options.pop("date", None)
    if not asked or not (present := symbol_days(source, **options)):
        raise DataError("there are no rows under the header.", ", ".join(origin.name for origin in reading.origins))
    raise DataError(f"There is nothing {' '.join(asked)}. These files hold {_listed(present)}.")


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
