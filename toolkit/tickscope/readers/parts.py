"""Split each batch of a file into symbol-days."""

import datetime as dt
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.model import DAY, MISSING, Array, Events, Snapshots
from tickscope.readers import names
from tickscope.readers.cells import Cells, bytes_of, spread
from tickscope.readers.decode import decode_events, decode_queues, decode_snapshots
from tickscope.readers.layout import Layout
from tickscope.readers.names import SymbolDay
from tickscope.readers.numbers import integers, prices
from tickscope.readers.times import midnight_of, times
from tickscope.readers.vocabulary import PRICE_FACTS, SAVED_FACTS, SKIP

Rows = Events | Snapshots
_EPOCH = dt.date(1970, 1, 1)
_FINE_TIME = re.compile(r":\d\d:\d\d[.,: ]\d\d|^\W*(\d{8,9}|\d{16,17})\W*$")


@dataclass
class Origin:
    """A file that was read."""

    path: str
    layout: Layout
    fields: frozenset[str]
    """The layout's fields that this file has."""
    checksum: str = ""
    spells_fractions: bool = False
    """Whether its times are written to a hundredth of a second or finer, even where those digits are zeros."""
    facts: dict[SymbolDay, dict[str, Any]] = field(default_factory=dict)
    """For each symbol-day in it: the code as written, the venue, the previous close and the like."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Part(NamedTuple):
    """Consecutive rows of one file. Prices are in `PART_SCALE`, and `rows.source` is the file's number."""

    rows: Rows
    """Events, snapshots, or queue rows, which are snapshots that hold one side's queue and nothing else."""
    days: tuple[SymbolDay, ...]
    day: Array
    """For each row, its index into `days`."""
    channel: Array
    """For each row, the exchange's channel, or MISSING."""

    def split(self) -> Iterator[tuple[SymbolDay, Rows]]:
        """Each symbol-day's rows, in file order."""
        if len(self.days) == 1:
            yield self.days[0], self.rows
            return
        order = np.argsort(self.day, kind="stable")
        edges = np.searchsorted(self.day[order], np.arange(len(self.days) + 1))
        for day, start, stop in zip(self.days, edges, edges[1:], strict=False):
            if stop > start:
                yield day, self.rows.take(order[start:stop])


class Selection(NamedTuple):
    """Which rows to keep. Those without a symbol or a date always are."""

    symbol: Callable[[str], bool]
    date: dt.date | None


def parts_of(cells: Cells, origin: Origin, number: int, selection: Selection, decoded: bool) -> Iterator[Part]:
    """The selected rows of a batch. Their symbol-days and facts are noted in `origin`, whether or not `decoded`."""
    _drop_non_rows(cells)
    if len(cells) and cells.layout.adapt:
        cells.layout.adapt(cells)
    spelled, symbol = _symbols(cells, origin.path)
    symbol = symbol[cells.keep(spread([not name or selection.symbol(name) for name, _, _ in spelled], symbol, bool))]
    if not len(cells):
        return
    time, date, wanted = _dates(cells, origin.path, selection.date)
    kept = cells.keep(wanted)
    if not len(cells):
        return
    time, keys = time[kept], (date * len(spelled) + symbol)[kept]
    pair, pairs = pd.factorize(keys) if (keys != keys[0]).any() else (np.zeros(len(keys), np.int32), keys[:1])
    days: dict[SymbolDay, int] = {}
    renumbered = []
    for days_since, index in zip(*np.divmod(pairs, len(spelled)), strict=True):
        name, code, venue = spelled[index]
        day = SymbolDay(name, _EPOCH + dt.timedelta(int(days_since)) if days_since else None)
        renumbered.append(days.setdefault(day, len(days)))
        facts = origin.facts.setdefault(day, {"code": code, "venues": ()})
        if venue and venue not in facts["venues"]:
            facts["venues"] += (venue,)
    if not decoded:
        return
    if "time" in cells and _FINE_TIME.search(str(cells.table[str(cells.places["time"][0])][0].as_py())):
        origin.spells_fractions = True
    which = spread(renumbered, pair, np.int32)
    _note_facts(cells, [origin.facts[day] for day in days], which)
    layout, channel = cells.layout, integers(cells, "channel", MISSING)
    if layout.has_events:
        events = decode_events(cells, time, number)
        used = events.kind != SKIP
        rows = slice(None) if used.all() else used
        yield Part(events.take(rows), tuple(days), which[rows], channel[rows])
    if layout.has_snapshots or layout.has_queues:
        snapshots = (decode_queues if layout.has_queues else decode_snapshots)(cells, time, number)
        yield Part(snapshots, tuple(days), which, channel)


def _starts_with_digits(text: pa.Array) -> bool:
    data, edges = bytes_of(text)
    return bool((edges[1:] > edges[:-1]).all() and (data.take(edges[:-1]) - np.uint8(ord("0")) < 10).all())


def _drop_non_rows(cells: Cells) -> None:
    """Drop empty rows, and the header where it comes again in files that were joined."""
    place = cells.places[next(name for name in ("time", "qty", "bid_qty", "last_price") if name in cells)][0]
    column = cells.table[str(place)]
    if pa.types.is_string(column.type):
        if not column.null_count and all(map(_starts_with_digits, column.chunks)):
            return
        trimmed = pc.utf8_trim(column, ' \t\ufeff"').fill_null("")
        header = np.asarray(pc.equal(trimmed, cells.found.header[place]))
        empty = np.asarray(pc.equal(trimmed, ""))
    else:
        header, empty = np.zeros(len(cells), bool), np.asarray(column.is_null(nan_is_null=True))
    if empty.any():
        rows, empty = np.flatnonzero(empty), empty.copy()
        for other in cells.table.take(rows).columns:
            if other.null_count < len(other):
                nested = pa.types.is_nested(other.type)
                text = other.is_null() if nested else pc.equal(pc.utf8_trim_whitespace(other.cast(pa.string())), "")
                empty[rows] &= np.asarray(text.fill_null(True))
    cells.keep(~(header | empty))


@lru_cache(maxsize=1 << 15)
def _spelled(symbol: str, market: str, usual: str) -> tuple[str, str, str]:
    code, venue = names.split_symbol(symbol)
    venue = venue or names.normal_venue(market) or usual
    return names.normal_symbol(code, venue), code, venue


def _symbols(cells: Cells, path: str) -> tuple[list[tuple[str, str, str]], Array]:
    """Each spelling as its normal symbol, code and venue, and which of them each row has."""
    layout = cells.layout
    (symbols, symbol), (markets, market) = cells.distinct("symbol"), cells.distinct("market")
    if "" in symbols and any(symbols):
        cells.refuse("symbol", np.array([not text for text in symbols])[symbol], "though other rows name theirs")
    if not any(symbols):
        found = re.search(layout.filename, path.rpartition("/")[2])
        symbols = [(found and found.groupdict().get("symbol")) or names.symbol_in_path(path)] * len(symbols)
    if len(markets) == 1:
        return [_spelled(text, markets[0], layout.venue) for text in symbols], symbol
    index, pairs = pd.factorize(symbol.astype(np.int64) * len(markets) + market)
    return [
        _spelled(symbols[pair // len(markets)], markets[pair % len(markets)], layout.venue) for pair in pairs
    ], index


def _dates(cells: Cells, path: str, wanted: dt.date | None) -> tuple[Array, Array, Array]:
    """Each row's time, its date in days since 1970 (0 for none), and whether it is wanted."""
    named = names.date_in_path(path)
    time = times(cells, "time", wanted or named) if "time" in cells else np.zeros(len(cells), np.int64)
    texts, index = cells.distinct("date")
    stated = np.zeros(len(texts), np.int64)
    for number, text in enumerate(texts):
        try:
            if text:
                stated[number] = (
                    MISSING if text == "0" else midnight_of(names.normal_date(text, wanted or named)) // DAY
                )
        except ValueError as error:
            cells.fail("date", np.argmax(index == number), str(error))
    date = spread(stated, index, np.int64)
    kept = date != MISSING  # some vendors pad a file with rows dated 0
    if cells.layout.kind != "resting":
        cells.refuse("time", kept & (time == MISSING), "but every row needs a time")
    time = np.maximum(time, 0)
    dated = time >= DAY
    if dated.any():
        date = np.where(date > 0, date, time // DAY)
    date[date <= 0] = max(stated.max(), 0) if np.count_nonzero(stated > 0) == 1 else midnight_of(named) // DAY
    if wanted:
        kept &= (date == 0) | (date == midnight_of(wanted) // DAY)
    return np.add(time, date * DAY, out=time, where=~dated), date, kept


def _note_facts(cells: Cells, facts: list[dict[str, Any]], day: Array) -> None:
    """Keep each symbol-day's last stated value of what does not change within a day."""
    for name in (*PRICE_FACTS, *SAVED_FACTS):
        if name not in cells:
            continue
        if name in PRICE_FACTS:
            values = prices(cells, name)
            rows = np.flatnonzero(values > 0)
        else:
            values = cells[name]
            rows = np.flatnonzero(np.asarray(values.is_valid()))
        last, rows = np.full(len(facts), MISSING), rows[-1:] if len(facts) == 1 else rows
        last[day[rows]] = rows
        for known, row in zip(facts, last.tolist(), strict=True):
            if row != MISSING:
                known[name] = int(values[row]) if name in PRICE_FACTS else names.plain(values[row].as_py())
