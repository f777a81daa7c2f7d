"""Which symbol-days a conversion or a scan is about."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass

from tickscope.language import Message
from tickscope.readers import AnyDate, SymbolDay, normal_date, normal_symbol, same_symbol

Symbols = str | int | Iterable[str | int] | None
Dates = AnyDate | Iterable[AnyDate]

_BACKWARDS = Message("start ({first}) is after end ({last}).", "start（{first}）晚于 end（{last}）。")
_EMPTY_LIST = Message("{name} is an empty list. Leave it out to take all.", "{name} 是空列表。不传这个参数即表示全部。")


@dataclass(frozen=True)
class Selection:
    """No symbols, or no dates, means all."""

    symbols: tuple[str, ...] = ()
    dates: tuple[dt.date, ...] = ()
    start: dt.date | None = None
    end: dt.date | None = None

    @classmethod
    def of(cls, symbol: Symbols, date: Dates, start: AnyDate = None, end: AnyDate = None) -> "Selection":
        symbols = tuple(dict.fromkeys(str(each) for each in _several("symbol", symbol)))
        dates = tuple(sorted({_date("date", each) for each in _several("date", date)}))
        first, last = (None if day is None else _date(name, day) for name, day in (("start", start), ("end", end)))
        if first and last and first > last:
            raise ValueError(_BACKWARDS(first=first, last=last))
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
        """Those of a date's symbols that are wanted.

        The symbol "" stands for a failure of the whole date, which may be why a wanted symbol is not there.
        """
        if not self.symbols:
            return symbols
        failed_date = [""] if "" in symbols else []
        return sorted({symbol for typed in self.symbols for symbol in _meant_by(typed, symbols) or failed_date})

    def absent(self, days: Iterable[SymbolDay]) -> list[SymbolDay]:
        """The symbols and dates that were asked for by name and are in none of these days."""
        days = list(days)
        symbols, dates = list({day.symbol for day in days}), {day.date for day in days}
        # Where a whole date failed, under the symbol "", nobody knows which symbols it holds.
        no_symbol = [] if "" in symbols else [typed for typed in self.symbols if not _meant_by(typed, symbols)]
        no_date = [date for date in self.dates if date not in dates and self.wants(date)]
        return [SymbolDay(normal_symbol(typed), None) for typed in no_symbol] + [SymbolDay("", d) for d in no_date]

    def __str__(self) -> str:
        named = {"for": self.symbols, "on": self.dates, "from": [self.start], "up to": [self.end]}
        return "".join(f" {word} {', '.join(map(str, some[:10]))}" for word, some in named.items() if any(some))


def listed(days: list[SymbolDay]) -> str:
    """Such as "2 symbols (600000, 600519) on 3 dates (2024-03-01 to 2024-03-05)"."""
    if not days:
        return "no days"
    symbols, dates = sorted({day.symbol for day in days}), sorted({str(day.date) for day in days})
    shown = ", ".join(symbols if len(symbols) <= 20 else [*symbols[:20], "…"])
    which = shown if len(symbols) == 1 else f"{len(symbols):,} symbols ({shown})"
    when = dates[0] if len(dates) == 1 else f"{len(dates):,} dates ({dates[0]} to {dates[-1]})"
    return f"{which} on {when}"


def _meant_by(typed: str, symbols: list[str]) -> list[str]:
    """The symbols that what a user typed can mean: the one of that very name, if there is one."""
    exact = normal_symbol(typed)
    return [exact] if exact in symbols else [symbol for symbol in symbols if same_symbol(typed, symbol)]


def _several(name: str, value: Dates) -> list[AnyDate]:
    """One symbol or date, several or none, as a list."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [] if value is None else [value]
    if not (values := list(value)):
        raise ValueError(_EMPTY_LIST(name=name))
    return values


def _date(name: str, value: AnyDate) -> dt.date:
    try:
        return normal_date(value)
    except ValueError as error:
        raise ValueError(f"{name} is {value!r}, {error}") from None
