"""One pass over any source, in bounded memory."""

import codecs
import datetime as dt
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from tickscope.markets import venue_of
from tickscope.model import DataError, Feed
from tickscope.readers import names
from tickscope.readers.assemble import assemble
from tickscope.readers.cells import Cells
from tickscope.readers.layout import Layout
from tickscope.readers.layouts import layouts_for
from tickscope.readers.names import SymbolDay
from tickscope.readers.parts import Origin, Part, Rows, Selection, parts_of
from tickscope.readers.sources import files_in, members_of
from tickscope.readers.tables import Table, Unrecognised, open_frame, open_member

Item: TypeAlias = str | PathLike[str] | pd.DataFrame
AnySource: TypeAlias = Item | Sequence[Item] | Mapping[str, Item]
"""A folder, archive, file or DataFrame, or several of them."""
AnyLayout = Layout | str | Sequence[Layout | str] | None
AnyDate = dt.date | str | int | None
QUIET_SECONDS = 2


class Reading:
    """A source being read: `parts()` makes the pass, and `feed()` then finishes any symbol-day from its rows.

    `symbol` (one or several) and `date` select rows. After the pass, a reading of files can be pickled.
    """

    def __init__(
        self,
        source: AnySource,
        *,
        symbol: str | int | Iterable[str | int] | None = None,
        date: AnyDate = None,
        layout: AnyLayout = None,
        encoding: str | None = None,
        progress: bool = True,
        keep_going: bool = False,
    ) -> None:
        self.items = _items(source)
        self.symbols = [] if symbol is None else list(symbol) if isinstance(symbol, list | tuple | set) else [symbol]
        try:
            self.date = None if date is None else names.normal_date(date)
        except ValueError as error:
            raise ValueError(f"date is {date!r}, {error}") from None
        try:
            self.encoding = encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f'encoding is {encoding!r}, not a name such as "utf-8" or "gb18030"') from None
        self.layouts, self.progress = layouts_for(layout), progress
        self.origins: list[Origin] = []
        """The files read so far. A row's `source` is an index into this."""
        self.passed_over: list[DataError] = []
        """The files of no known layout, each with the reason."""
        self.damaged: list[tuple[str, DataError]] = []
        """With `keep_going`: the path of each file or archive that broke off, and why. Its first rows may be out."""
        self.keep_going = keep_going

    def parts(self) -> Iterator[Part]:
        """Read everything once, a few megabytes at a time."""
        return self._read(decoded=True)

    def survey(self) -> list[SymbolDay]:
        """List the symbol-days, reading only symbols and times."""
        for _ in self._read(decoded=False):
            pass
        return list(self.days())

    def days(self) -> dict[SymbolDay, list[SymbolDay]]:
        """After the pass: each symbol-day, with the keys in `Part.days` whose rows belong to it.

        Rows without a date or a symbol join the one symbol-day that they can belong to, or take the one asked for.
        """
        keys = list(dict.fromkeys(day for origin in self.origins for day in origin.facts))
        symbols = {key.symbol for key in keys if key.symbol} or {names.normal_symbol(name) for name in self.symbols}
        dates = defaultdict(set)
        for key in keys:
            dates[key.symbol].add(key.date)
        days = defaultdict(list)
        for key in keys:
            symbol = key.symbol or (next(iter(symbols)) if len(symbols) == 1 else "")
            known = (dates[symbol] | dates[key.symbol]) - {None}
            days[SymbolDay(symbol, key.date or (known.pop() if len(known) == 1 else self.date))].append(key)
        return dict(sorted(days.items(), key=lambda item: (item[0].date or dt.date.min, item[0].symbol)))

    def feed(self, day: SymbolDay, rows: Mapping[SymbolDay, Sequence[Rows]]) -> Feed:
        """After the pass: finish one symbol-day. `rows` holds, for each of its keys, the rows in the order read."""
        return assemble(day, rows, self.origins, [error.file or "" for error in self.passed_over])

    def _read(self, decoded: bool) -> Iterator[Part]:
        self.origins, self.passed_over, self.damaged = [], [], []
        selection = Selection(cache(self._wants), self.date)
        with closing(self._tables()) as tables:
            for path, table, checksum in tables:
                origin = Origin(path, table.found.layout, frozenset(table.found.places))
                self.origins.append(origin)
                with self._guard(path), closing(_ahead(table.batches)) as batches:
                    for batch, line in batches:
                        cells = Cells(origin.name, table.found, batch, line)
                        yield from parts_of(cells, origin, len(self.origins) - 1, selection, decoded)
                    origin.checksum = checksum()
        if not self.origins and not self.keep_going:
            raise self.nothing_known()

    def _wants(self, symbol: str) -> bool:
        return not self.symbols or any(names.same_symbol(wanted, symbol) for wanted in self.symbols)

    def _choose(self, paths: list[str]) -> list[str]:
        """Where files are named by symbol or date, and some for the one asked for, the others need not be opened."""
        if self.symbols:
            symbols = {path: names.normal_symbol(names.symbol_in_path(path)) for path in paths}
            if any(symbol and self._wants(symbol) for symbol in symbols.values()):
                paths = [path for path, symbol in symbols.items() if not symbol or self._wants(symbol)]
        dates = {path: names.date_in_path(path) for path in paths if self.date}
        if self.date and self.date in dates.values():
            spills = {path: names.named_date(path) is None for path in paths}
            paths = [path for path, date in dates.items() if not date or 0 <= (date - self.date).days <= spills[path]]
        return paths

    @cached_property
    def files(self) -> list[tuple[str, Path, bool]]:
        """The files on disk that a pass opens: each one's place, its path, and whether it was asked for by name."""
        found: dict[str, tuple[str, Path, bool]] = {}
        for _, item in self.items:
            if isinstance(item, Path):
                for place, file in files_in(item).items():
                    found[f"{len(found)}/{place}"] = place, file, not item.is_dir()
        return [found[key] for key in self._choose(list(found))]

    @contextmanager
    def _guard(self, path: str) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            if not self.keep_going:
                raise
            self.damaged.append((path, DataError(*error.args)))

    def _tables(self) -> Any:
        for name, item in self.items:
            if isinstance(item, pd.DataFrame):
                with self._guard(name):
                    yield name, open_frame(item, name, self.layouts), str
        with closing(_Progress(sum(file.stat().st_size for _, file, _ in self.files), self.progress)) as progress:
            for place, file, asked_for in self.files:
                with self._guard(place), closing(members_of(place, file, self._choose, progress.advance)) as members:
                    for member in members:
                        with self._guard(member.path):
                            if table := self._open(member, asked_for and member.path.count("/") == 1):
                                yield member.path, table, _checksum(member)

    def _open(self, member: Any, asked_for: bool) -> Table | None:
        code = names.normal_symbol(self.symbols[0]).partition(".")[0] if len(self.symbols) == 1 else ""
        try:
            return open_member(member, self.layouts, self.encoding, code if venue_of(code) else "")
        except Unrecognised as error:
            if asked_for and error.line:
                raise DataError(*error.args) from None
            self.passed_over.append(error)
            return None

    def nothing_known(self) -> DataError:
        """The error for a pass that recognised no file."""
        if not self.passed_over:
            return DataError("there are no files in it.", ", ".join(name for name, _ in self.items))
        return DataError(*max(self.passed_over, key=lambda error: len(error.message)).args)


def _ahead(batches: Iterator[Any]) -> Generator[Any, None, None]:
    """Read and parse the next batch on another thread while this one is decoded."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, batches, None)
        while batch := coming.result():
            coming = pool.submit(next, batches, None)
            yield batch


def _checksum(member: Any) -> Callable[[], str]:
    return lambda: f"crc32:{member.crc:08x}"


def _items(source: Any) -> list[tuple[str, Any]]:
    if isinstance(source, Mapping):
        named = [(str(name), item) for name, item in source.items()]
    elif isinstance(source, str | PathLike | pd.DataFrame) or not isinstance(source, Iterable):
        named = [("DataFrame", source)]
    else:
        named = [(f"DataFrame {number}", item) for number, item in enumerate(source, 1)]
    for _, item in named:
        if not isinstance(item, str | PathLike | pd.DataFrame):
            raise TypeError(f"source must be a path, a pandas DataFrame or a list of them, not {type(item).__name__}")
    if not named:
        raise DataError("The list of files is empty.")
    return [
        (name, item) if isinstance(item, pd.DataFrame) else (str(item), Path(item).expanduser()) for name, item in named
    ]


class _Progress:
    """A bar that appears once a load has taken a while."""

    def __init__(self, total: int, shown: bool) -> None:
        self.total, self.done, self.due = total, 0, time.monotonic() + QUIET_SECONDS if shown else float("inf")
        self.bar: Any = None

    def advance(self, size: int) -> None:
        size = min(size, self.total - self.done)
        self.done += size
        if self.bar is not None:
            self.bar.update(size)
        elif time.monotonic() >= self.due:
            from tqdm.auto import tqdm

            self.bar = tqdm(desc="Reading", total=self.total, initial=self.done, unit="B", unit_scale=True, leave=False)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()


def symbol_days(source: AnySource, **options: Any) -> list[SymbolDay]:
    """The symbol-days in a source, by date and symbol. It takes the options of `Reading`, and one pass."""
    return Reading(source, **options).survey()


def first_data_file(paths: Sequence[Path]) -> str | None:
    """The name of a file of a known layout at or under these paths, if there is one."""
    for path in paths:
        if not path.name.startswith("."):
            with suppress(DataError), closing(Reading(path, progress=False)._tables()) as tables:
                for place, _, _ in tables:
                    return str(place.rpartition("/")[2])
    return None
