"""Delimited text as batches of cells, each row with its line number."""

import codecs
import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tickscope.model import Array, DataError
from tickscope.readers.layout import Layout
from tickscope.readers.matching import Match, best_match, match, rank
from tickscope.readers.sources import Member

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 8 << 20
LONGEST_LINE = 1 << 20
MOST_TITLE_LINES = 30
_SEPARATORS = ",\t;|"
_BLANKS = ["", "NaN", "nan", "NA", "NULL", "null", "None", "\\N", "<NA>", "NaT"]
_NUMBER_FIRST = re.compile(r'[\s"]*-?\d[\d.,e+]*[\s"]*([,;\t|]|$)', re.IGNORECASE)


class Dialect(NamedTuple):
    """How a text file is written."""

    found: Match
    encoding: str
    separator: str
    skip: int
    """Lines above the first row."""


def find_dialect(head: bytes, name: str, layouts: Sequence[Layout], encoding: str | None) -> Dialect | None:
    """The header among a file's first lines. Its match may lack fields; None means that nothing looks like a table."""
    best = None
    for stated in [encoding] if encoding else dict.fromkeys(layout.encoding for layout in layouts):
        lines = re.split(r"\r\n?|\n", head.decode(stated, "replace").replace("\0", "").lstrip("\ufeff"))
        filled = ((number, line) for number, line in enumerate(lines) if line.strip(_SEPARATORS + ' "'))
        above: list[str] = []
        for number, line in islice(filled, MOST_TITLE_LINES):
            separator = max(_SEPARATORS, key=line.count)
            cells = [cell.strip() for cell in next(csv.reader([line[: HEAD_BYTES - 1]], delimiter=separator))]
            while cells and not cells[-1]:
                cells.pop()
            if _NUMBER_FIRST.match(line) and (found := _by_position(name, layouts, len(cells), above)):
                return Dialect(found, stated, separator, number)
            above = cells
            if len(cells) > 2 and (found := best_match(layouts, tuple(cells))):
                if best is None or rank(found) > rank(best.found):
                    best = Dialect(found, stated, separator, number + 1)
                if not found.lacking:
                    return best
    return best


def _by_position(name: str, layouts: Sequence[Layout], width: int, above: list[str]) -> Match | None:
    """A file without a header goes by its name. A header that was added to it only tells of an index column."""
    indexed = len(above) == width and (not above[0] or above[0].startswith("Unnamed"))
    for layout in layouts:
        if layout.filename and re.search(layout.filename, name):
            found = match(layout, tuple(f"column {place + 1}" for place in range(width - indexed)))
            places = {field: tuple(place + indexed for place in at) for field, at in found.places.items()}
            return found._replace(header=("index",) * indexed + found.header, places=places)
    return None


def text_batches(member: Member, head: bytes, dialect: Dialect) -> Iterator[tuple[pa.Table, Array]]:
    """The columns that the layout uses, as text, and each row's line."""
    line, skip = 1, dialect.skip
    try:
        for block, ended in _blocks(member, head, dialect.encoding):
            while skip and block:
                block, skip, line = block.partition(b"\n")[2], skip - 1, line + 1
            if not block:
                continue
            table = _parse(block, dialect, member.name, line)
            if not ended:
                _refuse_cut_cell(block, dialect, member.name, line + len(table) - 1)
            yield table, np.arange(line, line + len(table))
            line += len(table)
    except DataError as error:
        raise DataError(error.message, error.file, error.line or line, error.column) from error.__cause__


def _blocks(member: Member, data: bytes, encoding: str) -> Iterator[tuple[bytes, bool]]:
    """Whole lines in UTF-8, and whether the last of them had an end of its own."""
    decoder = None if codecs.lookup(encoding).name == "utf-8" else codecs.getincrementaldecoder(encoding)("replace")
    held, data = b"", data + member.read(BLOCK_BYTES)
    line_end = b"\r" if b"\r" in data[:HEAD_BYTES] and b"\n" not in data[:HEAD_BYTES] else b"\n"
    while data:
        block = held + (decoder.decode(data).encode() if decoder else data)
        if line_end == b"\r":
            block = block.replace(b"\r", b"\n")
        start = 0
        while len(block) - start > LONGEST_LINE:
            if not (start := block.rfind(b"\n", start, start + LONGEST_LINE + 1) + 1):
                raise DataError(f"a line from here on is longer than {LONGEST_LINE:,} bytes.", member.name)
        if data := member.read(BLOCK_BYTES):
            cut = block.rfind(b"\n") + 1
            block, held = block[:cut], block[cut:]
        if b"\0" in block:
            block = block.replace(b"\0", b"")
        if b"\r\r" in block[:HEAD_BYTES]:
            block = block.replace(b"\r\r", b"\n\r")
        block = block.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
        ended = block.endswith(b"\n")
        yield (block if ended or not block else block + b"\n"), ended


def _parse(block: bytes, dialect: Dialect, name: str, line: int) -> pa.Table:
    width = len(dialect.found.header)
    first = block[: block.index(b"\n")].rstrip()
    trailing = first.endswith(dialect.separator.encode()) and first.count(dialect.separator.encode()) == width
    try:
        return _read(block, dialect, width + trailing, name, line)
    except pa.ArrowInvalid:
        block, width = _squared(block.decode(errors="replace").encode(), dialect, name, line)
    try:
        return _read(block, dialect, width, name, line)
    except pa.ArrowInvalid as error:
        raise DataError(f"the rows from here on are not a table ({str(error)[:200]}).", name, line) from None


def _read(block: bytes, dialect: Dialect, width: int, name: str, line: int) -> pa.Table:
    named = len(dialect.found.header)
    wanted = [str(place) for place in (*dialect.found.used, *range(named, width))]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(column_names=[str(place) for place in range(width)], block_size=len(block) + 1),
        pyarrow.csv.ParseOptions(delimiter=dialect.separator, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=_BLANKS,
            strings_can_be_null=True,
        ),
    )
    for place in range(named, width):
        extra = table[str(place)]
        if extra.null_count < len(extra) and (cells := [cell for cell in extra.unique().to_pylist() if cell]):
            for cell in filter(str.strip, cells):
                raise DataError(
                    f"this row has more cells than the header's {named}. Look for a stray separator or two rows "
                    "run together.",
                    name,
                    line + extra.index(cell).as_py(),
                )
    return table


def _squared(block: bytes, dialect: Dialect, name: str, line: int) -> tuple[bytes, int]:
    """Give every line the same number of cells. One that has text and is short of the header is an error."""
    data = np.frombuffer(block.replace(b"\r", b""), np.uint8)
    ends, separator = np.flatnonzero(data == ord("\n")), ord(dialect.separator)
    starts, splits, quotes = np.append(0, ends[:-1] + 1), data == separator, data == ord('"')
    if quotes.any():
        inside = np.logical_xor.accumulate(quotes)
        if inside[ends].any():
            row = int(np.argmax(inside[ends]))
            raise DataError("a quote opens here and does not close. The file may be cut short.", name, line + row)
        splits &= ~inside
    cells = np.diff(np.searchsorted(np.flatnonzero(splits), ends), prepend=0) + 1
    named = len(dialect.found.header)
    short = (cells < named) & np.logical_or.reduceat((data > ord(" ")) & ~splits & ~quotes, starts)
    wrong = short | (cells > 2 * named + 64)
    if wrong.any():
        row = int(np.argmax(wrong))
        text = data[starts[row] : ends[row]].tobytes().decode(errors="replace")[:80]
        raise DataError(
            f'this row, "{text}", has {cells[row]} of {named} cells. If the file was cut short, fetch it again; '
            "if this is no row of data, delete it.",
            name,
            line + row,
        )
    width = max(int(cells.max()), named)
    return np.insert(data, np.repeat(ends, width - cells), separator).tobytes(), width


def _refuse_cut_cell(block: bytes, dialect: Dialect, name: str, line: int) -> None:
    """A file may end without a line break, but not on a stump of a cell that is always filled, or always growing."""
    lines = block[-HEAD_BYTES:].splitlines()[1:][-40:]
    *before, last = [row.rpartition(dialect.separator.encode())[2].strip() for row in lines] or [b""]
    if len(before) < 20 or not all(before) or not lines[-1].strip(_SEPARATORS.encode() + b" "):
        return
    rising = all(map(bytes.isdigit, before)) and all(int(a) < int(b) for a, b in pairwise(before))
    if not last or (rising and len(last) < len(before[-1])):
        raise DataError("the file ends in the middle of this row. It was cut short; fetch it again.", name, line)
