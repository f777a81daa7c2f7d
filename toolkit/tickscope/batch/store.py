"""Where things lie in a store, and reading a day from it. docs/scans.md describes the format."""

import datetime as dt
import hashlib
import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa

from tickscope.batch import columns
from tickscope.model import DataError, Feed
from tickscope.readers import AnyDate, SymbolDay, normal_date, normal_symbol, same_symbol

FORMAT, VERSION = "tickscope store", 1
MARKER = "tickscope-store.json"
WORK = ".converting"
"""A conversion's own folder in the store. It is there only while one runs, or after one was interrupted."""
UNDATED = "undated"

Entry = dict[str, Any]
"""A row of the `days` table."""


def is_store(path: Any) -> bool:
    """Whether this is the path of a folder that `convert` made."""
    return isinstance(path, str | PathLike) and (Path(path).expanduser() / MARKER).is_file()


def read_feed(path: str | PathLike[str], symbol: str | int | None = None, date: AnyDate = None) -> Feed:
    """The one symbol-day that a store holds, or that `symbol` and `date` select. No other day's rows are read."""
    store = Store.open(path)
    try:
        wanted = None if date is None else normal_date(date)
    except ValueError as error:
        raise ValueError(f"date is {date!r}, {error}") from None
    found = [
        SymbolDay(name, day)
        for day in (store.dates() if wanted is None else [wanted])
        for name in meant_by(symbol, store.symbols(day))
    ]
    if len(found) == 1:
        return store.feed(found[0])
    if found:
        last = found[-1]
        example = f'symbol="{last.symbol}", date="{last.date}"'
        raise DataError(f"there are {listed(found)}. Choose one, such as {example}.", str(store.path))
    asked = "".join([f" for {symbol}"] * (symbol is not None) + [f" on {wanted}"] * (wanted is not None))
    unfinished = " A conversion has not finished: run it again." * store.unfinished
    raise DataError(f"there is nothing{asked}. It holds {listed(store.days())}.{unfinished}", str(store.path))


def meant_by(typed: str | int | None, symbols: list[str]) -> list[str]:
    """The symbols that what a user typed can mean: the one of that very name, if there is one."""
    if typed is None:
        return symbols
    exact = normal_symbol(typed)
    return [exact] if exact in symbols else [symbol for symbol in symbols if same_symbol(typed, symbol)]


def listed(days: list[SymbolDay]) -> str:
    """Such as "2 symbols (600000, 600519) on 3 dates (2024-03-01 to 2024-03-05)"."""
    if not days:
        return "no days"
    symbols, dates = sorted({day.symbol for day in days}), sorted({str(day.date) for day in days})
    shown = ", ".join(symbols[:20]) + ", …" * (len(symbols) > 20)
    when = dates[0] if len(dates) == 1 else f"{len(dates):,} dates ({dates[0]} to {dates[-1]})"
    return f"{shown if len(symbols) == 1 else f'{len(symbols):,} symbols ({shown})'} on {when}"


class Store:
    """A folder of tables, each partitioned by date. A day is in the store once its date's `days` table lists it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def open(cls, path: str | PathLike[str]) -> "Store":
        """An existing store of a version that this release can read."""
        marker = Path(path).expanduser().resolve() / MARKER
        try:
            stated = json.loads(marker.read_text(encoding="utf-8-sig"))
            version = stated["version"] if stated["format"] == FORMAT else None
        except (ValueError, KeyError, TypeError):
            version = None
        if not isinstance(version, int) or version < 1:
            raise DataError(f'it should read {{"format": "{FORMAT}", "version": {VERSION}}}.', str(marker))
        if version > VERSION:
            problem = f"this store has format version {version}, and this tickscope knows only up to {VERSION}"
            raise DataError(f"{problem}. Upgrade tickscope.", str(marker.parent))
        return cls(marker.parent)

    @property
    def unfinished(self) -> bool:
        return (self.path / WORK).exists()

    def folder(self, table: str, date: dt.date | None) -> Path:
        return self.path / table / f"date={date or UNDATED}"

    def file(self, table: str, day: SymbolDay) -> Path:
        """A-share codes name their files. Any other symbol is spelled so that every file system takes it."""
        name = day.symbol
        if not re.fullmatch(r"[0-9]{6}(\.S[HZ])?", name):
            name = f"{hashlib.sha256(name.encode()).hexdigest()[:12]}-{re.sub('[^0-9A-Z]', '_', name)[:24]}"
        return self.folder(table, day.date) / f"{name}.parquet"

    def index(self, date: dt.date | None) -> Path:
        return self.folder("days", date) / "days.parquet"

    def dates(self) -> list[dt.date | None]:
        names = sorted(file.parent.name.removeprefix("date=") for file in self.path.glob("days/date=*/days.parquet"))
        return [None if name == UNDATED else normal_date(name) for name in names]

    def symbols(self, date: dt.date | None) -> list[str]:
        return list(self._listing(date, ["symbol"])["symbol"].to_pylist())

    def days(self) -> list[SymbolDay]:
        return [SymbolDay(symbol, date) for date in self.dates() for symbol in self.symbols(date)]

    def entries(self, date: dt.date | None) -> dict[str, Entry]:
        return {entry["symbol"]: entry for entry in self._listing(date).to_pylist()}

    def feed(self, day: SymbolDay) -> Feed:
        listing = self._listing(day.date)
        [entry] = listing.slice(listing["symbol"].to_pylist().index(day.symbol), 1).to_pylist()
        if entry["error"]:
            raise DataError(f"{day} could not be converted: {entry['error']}")
        tables = {name: self._rows(name, day, entry) for name in columns.TABLES if entry[name]}
        return columns.feed_of(day, entry, tables)

    def _listing(self, date: dt.date | None, names: list[str] | None = None) -> pa.Table:
        return columns.read(self.index(date), names) if self.index(date).exists() else columns.DAYS.empty_table()

    def _rows(self, name: str, day: SymbolDay, entry: Entry) -> pa.Table:
        table = columns.read(self.file(name, day))
        if len(table) != entry[name] or (table.schema.metadata or {}).get(b"checksum") != entry["checksum"].encode():
            remedy = "Run the unfinished conversion again." if self.unfinished else columns.REMEDY
            raise DataError(f"it is not the file that the store lists for {day}. {remedy}", str(self.file(name, day)))
        return table
