"""Which symbol-days a conversion or a scan is about."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from tickscope.batch.store import meant_by
from tickscope.readers import AnyDate, SymbolDay, normal_date, normal_symbol

Symbols = str | int | Iterable[str | int] | None
Dates = AnyDate | Iterable[AnyDate]


@dataclass(frozen=True)
class Selection:
    """No symbols, or no dates, means all."""

    symbols: tuple[str, ...] = ()
    dates: tuple[dt.date, ...] = ()
    start: dt.date | None = None
    end: dt.date | None = None

    @classmethod
    def of(cls, symbol: Symbols, date: Dates, start: AnyDate, end: AnyDate) -> "Selection":
        symbols = tuple(dict.fromkeys(str(each) for each in _several("symbol", symbol)))
        dates = tuple(sorted({_date("date", each) for each in _several("date", date)}))
        first, last = (None if day is None else _date(name, day) for name, day in (("start", start), ("end", end)))
        if first and last and first > last:
            raise ValueError(f"start ({first}) is after end ({last}).")
        return cls(symbols, dates, first, last)

    @property
    def only_date(self) -> dt.date | None:
        """A single date is also given to files that have none."""
        return self.dates[0] if len(self.dates) == 1 else None

    def wants(self, date: dt.date | None) -> bool:
        if date is None:
            return not (self.dates or self.start or self.end)
        return (not self.dates or date in self.dates) and (self.start or date) <= date <= (self.end or date)

    def choose(self, symbols: list[str]) -> list[str]:
        """The symbol "" stands for a date that failed as a whole, and so concerns any selection."""
        if not self.symbols:
            return symbols
        return sorted({symbol for typed in self.symbols for symbol in meant_by(typed, symbols)} | ({""} & {*symbols}))

    def absent(self, days: Iterable[SymbolDay]) -> list[SymbolDay]:
        """The symbols and dates that were asked for by name and are in none of these days."""
        days = list(days)
        symbols, dates = list({day.symbol for day in days}), {day.date for day in days}
        return [
            *(SymbolDay(normal_symbol(typed), None) for typed in self.symbols if not meant_by(typed, symbols)),
            *(SymbolDay("", date) for date in self.dates if date not in dates and self.wants(date)),
        ]

    def __str__(self) -> str:
        named = {"for": self.symbols, "on": self.dates, "from": [self.start], "up to": [self.end]}
        return "".join(f" {word} {', '.join(map(str, some[:10]))}" for word, some in named.items() if any(some))


def _several(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [] if value is None else [value]
    if not (values := list(value)):
        raise ValueError(f"{name} is an empty list. Leave it out to take all.")
    return values


def _date(name: str, value: Any) -> dt.date:
    try:
        return normal_date(value)
    except ValueError as error:
        raise ValueError(f"{name} is {value!r}, {error}") from None
