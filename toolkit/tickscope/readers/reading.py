"""One pass over any source, in bounded memory."""

import codecs
import datetime as dt
import os
from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from tickscope.language import Message, StoredMessage
from tickscope.markets import venue_named
from tickscope.model import DataError, Feed
from tickscope.readers.assemble.feed import assemble
from tickscope.readers.assemble.missing_data import RowlessFile, refuse_rowless_files
from tickscope.readers.dates import date_in_path, named_date, normal_date
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.split_by_day import Origin, Part, PartRows, Splitter
from tickscope.readers.detect.unknown import NoRows, Unrecognised
from tickscope.readers.layout import Layout
from tickscope.readers.layouts import layouts_for
from tickscope.readers.progress import Progress
from tickscope.readers.sources.archives import Member, members_of
from tickscope.readers.sources.folders import backups_among, files_in
from tickscope.readers.sources.items import AnySource, items_of
from tickscope.readers.sources.tables import OpenTable, open_frame, open_member
from tickscope.readers.symbols import SymbolDay, normal_symbol, same_symbol, symbol_in_path

AnyLayout = Layout | str | Sequence[Layout | str] | None
AnyDate = dt.date | str | int | None

_BAD_ENCODING = Message(
    'encoding is {encoding!r}, not a name such as "utf-8" or "gb18030"',
    'encoding 是 {encoding!r}，不是 "utf-8" 或 "gb18030" 这样的编码名',
)
_UNKNOWN_LAYOUT = StoredMessage("of no known layout", "格式未知")
_PASSED_OVER = StoredMessage("Passed over, as {why}: {names}.", "已跳过（{why!t}）：{names!t}。")
_NO_FILES = StoredMessage("there are no files in it.", "其中没有文件。")
_ONLY_A_HEADER = StoredMessage(
    "there are no rows under its header. Fetch it again, or move it away.", "表头下没有数据。请重新获取，或把它移走。"
)

_BACKUP = StoredMessage("a backup", "备份文件")
_ROWLESS = StoredMessage("without rows", "没有数据")

_AND_MORE = StoredMessage("{names} and {count:,} more", "{names}，另有 {count:,} 个")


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
        self.items = items_of(source)
        self.symbols = [] if symbol is None else list(symbol) if isinstance(symbol, list | tuple | set) else [symbol]
        try:
            self.date = None if date is None else normal_date(date)
        except ValueError as error:
            raise ValueError(f"date is {date!r}, {error}") from None
        try:
            self.encoding = encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(_BAD_ENCODING(encoding=encoding)) from None
        self.layouts, self.progress = layouts_for(layout), progress
        self.origins: list[Origin] = []
        """The files read so far. A row's `source` is an index into this."""
        self.passed_over: list[DataError] = []
        """The files of no known layout, each with the reason."""
        self.damaged: list[tuple[str, DataError]] = []
        """With `keep_going`: the path of each file or archive that broke off, and why. Its first rows may be out."""
        self.backups: list[str] = []
        """The names of files such as trade.csv.bak, which are passed over for their originals."""
        self.keep_going = keep_going
        self._rowless: list[RowlessFile] = []
        self._night_dates: set[dt.date] = set()
        """Files that are named for these dates are opened too, since vendors cut a night session at midnight."""

    def parts(self) -> Generator[Part, None, None]:
        """Read everything once, a few megabytes at a time."""
        return self._read(decodes=True)

    def survey(self) -> list[SymbolDay]:
        """List the symbol-days, reading only symbols and times."""
        for _ in self._read(decodes=False):
            pass
        return list(self.days())

    def days(self) -> dict[SymbolDay, list[SymbolDay]]:
        """After the pass: each symbol-day, with the keys in `Part.days` whose rows belong to it.

        Rows without a date or a symbol join the one symbol-day that they can belong to, or take the one asked for.
        """
        keys = list(dict.fromkeys(day for origin in self.origins for day in origin.facts))
        symbols = {key.symbol for key in keys if key.symbol} or {normal_symbol(name) for name in self.symbols}
        dates = defaultdict(set)
        for key in keys:
            dates[key.symbol].add(key.date)
        days = defaultdict(list)
        for key in keys:
            symbol = key.symbol or (next(iter(symbols)) if len(symbols) == 1 else "")
            known = (dates[symbol] | dates[key.symbol]) - {None}
            days[SymbolDay(symbol, key.date or (known.pop() if len(known) == 1 else self.date))].append(key)
        return dict(sorted(days.items(), key=lambda item: (item[0].date or dt.date.min, item[0].symbol)))

    def feed(self, day: SymbolDay, rows: Mapping[SymbolDay, Sequence[PartRows]]) -> Feed:
        """After the pass: finish one symbol-day. `rows` holds, for each of its keys, the rows in the order read."""
        rowless = [file for file in self._rowless if file.may_be_of(day)]
        try:
            feed = assemble(day, rows, self.origins)
        except DataError as error:
            # A file without rows is the likelier cause of a day that is not whole.
            raise (rowless[0].error() if rowless and error.line is None else error) from None
        refuse_rowless_files(feed, rowless)
        unknown = [error.file or "" for error in self.passed_over]
        passed_over = {
            _UNKNOWN_LAYOUT(): unknown,
            _BACKUP(): self.backups,
            _ROWLESS(): [f.name for f in rowless],
        }
        notes = [_PASSED_OVER(why=why, names=_some_of(names)) for why, names in passed_over.items() if names]
        return replace(feed, notes=(*feed.notes, *notes))

    @cached_property
    def files(self) -> list[tuple[str, Path, bool]]:
        """The files on disk that a pass opens: each one's place, its path, and whether it was asked for by name."""
        found: dict[str, tuple[str, Path, bool]] = {}
        for number, (_, item) in enumerate(self.items):
            if isinstance(item, Path):
                found |= {
                    f"{number}/{place}": (place, file, not item.is_dir()) for place, file in files_in(item).items()
                }
        return [found[key] for key in self._choose(list(found))]

    def nothing_known(self) -> DataError:
        """The error for a pass that found no rows."""
        if self._rowless:
            return self._rowless[0].error()
        if not self.passed_over:
            return DataError(_NO_FILES(), ", ".join(name for name, _ in self.items))
        return DataError(*max(self.passed_over, key=lambda error: len(error.message)).args)

    def _read(self, decodes: bool) -> Generator[Part, None, None]:
        self.origins, self.passed_over, self.damaged, self._rowless = [], [], [], []
        splitter = Splitter(
            cache(self._wants), self.date, decodes, str(self.symbols[0]) if len(self.symbols) == 1 else ""
        )
        for name, item in self.items:
            if not isinstance(item, Path):
                with self._guard(name):
                    yield from self._parts_of(name, open_frame(item, name, self.layouts), splitter)
        seen: set[str] = set()
        yield from self._read_files(splitter, seen, frozenset())
        if nights := self._dates_of_the_night() - self._night_dates:
            self._night_dates |= nights
            del self.files
            yield from self._read_files(splitter, set(), frozenset(seen))
        self._rowless = [file for file in self._rowless if not file.is_lesser_kind(self.origins)]
        if self.keep_going:
            days = self.days()
            self.damaged += [(file.path, file.error()) for file in self._rowless if not any(map(file.may_be_of, days))]
        elif not any(origin.has_rows for origin in self.origins):
            raise self.nothing_known()

    def _read_files(self, splitter: Splitter, seen: set[str], done: frozenset[str]) -> Iterator[Part]:
        """Read the members that are not `done` already, and add their paths to `seen`."""
        size = sum(file.stat().st_size for _, file, _ in self.files if os.access(file, os.R_OK))
        with closing(Progress(size, self.progress)) as progress:
            for place, file, asked_for in self.files:
                with self._guard(place), closing(members_of(place, file, self._choose, progress.advance)) as members:
                    for member in (member for member in members if member.path not in done):
                        seen.add(member.path)
                        with self._guard(member.path):
                            alone = asked_for and member.path.count("/") == 1
                            yield from self._read_member(member, alone, splitter, progress)

    def _dates_of_the_night(self) -> set[dt.date]:
        """The calendar dates of the wanted day's night session, if the rows read so far are of a venue that has one."""
        names = {venue for origin in self.origins for venue in origin.venues}
        evenings = {venue.evening_before(self.date) for venue in map(venue_named, names) if venue.day_starts}
        return {evening + dt.timedelta(days) for evening in evenings for days in (0, 1)} if self.date else set()

    def _read_member(self, member: Member, asked_for: bool, splitter: Splitter, progress: Progress) -> Iterator[Part]:
        try:
            with open_member(member, self.layouts, self.encoding) as table:
                yield from self._parts_of(member.path, table, splitter, progress)
            self.origins[-1].checksum = f"crc32:{member.crc:08x}"
        except NoRows as error:
            self._rowless.append(RowlessFile(member.path, error.message))
        except Unrecognised as error:
            if asked_for and error.line:
                raise DataError(*error.args) from None
            if self.origins and self.origins[-1].path == member.path and not self.origins[-1].facts:
                self.origins.pop()  # its header fitted a layout, and its first rows did not
            self.passed_over.append(error)

    def _parts_of(
        self, path: str, table: OpenTable, splitter: Splitter, progress: Progress | None = None
    ) -> Iterator[Part]:
        found = table.found
        origin = Origin(path, found.layout, frozenset(found.places), len(found.places.get("bid_price", ())))
        self.origins.append(origin)
        for batch in table.batches:
            cells = Cells(origin.name, found, batch.table, batch.line, origin.settled)
            yield from splitter.parts(cells, origin, len(self.origins) - 1)
            if progress:
                progress.show()
        if not origin.has_rows and origin.layout.kind != "resting":
            problem = _ONLY_A_HEADER()
            self._rowless.append(RowlessFile(path, problem, origin))

    def _wants(self, symbol: str) -> bool:
        return not self.symbols or any(same_symbol(wanted, symbol) for wanted in self.symbols)

    def _choose(self, paths: list[str]) -> list[str]:
        """Where files are named by symbol or date, and some for the one asked for, the others need not be opened."""
        if self.symbols:
            symbols = {path: normal_symbol(symbol_in_path(path)) for path in paths}
            if any(symbol and self._wants(symbol) for symbol in symbols.values()):
                paths = [path for path, symbol in symbols.items() if not symbol or self._wants(symbol)]
        if self.date and self.date in map(date_in_path, paths):
            paths = [path for path in paths if _may_hold(path, self.date) or date_in_path(path) in self._night_dates]
        backups = backups_among(paths)
        self.backups += [path.rpartition("/")[2] for path in backups]
        return [path for path in paths if path not in backups]

    @contextmanager
    def _guard(self, path: str) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            if not self.keep_going:
                raise
            self.damaged.append((path, DataError(*error.args)))


def _may_hold(path: str, date: dt.date) -> bool:
    """A file that is cut at midnight UTC may hold the end of the day before, or the start of the next business day."""
    named = date_in_path(path)
    return named in (None, date) or (named is not None and not named_date(path) and -1 <= (date - named).days <= 4)


def _some_of(names: list[str]) -> str:
    names = sorted(set(names))
    return _AND_MORE(names=", ".join(names[:8]), count=len(names) - 8) if len(names) > 8 else ", ".join(names)


def symbol_days(
    source: AnySource, *, layout: AnyLayout = None, encoding: str | None = None, progress: bool = True
) -> list[SymbolDay]:
    """The symbol-days in a source, by date and symbol. It takes one pass."""
    return Reading(source, layout=layout, encoding=encoding, progress=progress).survey()


def first_data_file(paths: Sequence[Path]) -> str | None:
    """The name of a file of a known layout at or under these paths, if there is one."""
    for path in paths:
        reading = Reading(path, progress=False, keep_going=True)
        with suppress(DataError), closing(reading.parts()) as parts:
            next(parts, None)
        if reading.origins:
            return reading.origins[0].name
    return None
