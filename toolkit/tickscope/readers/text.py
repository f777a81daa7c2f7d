"""Delimited text as batches of cells, each row with its line number."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.csv

from tickscope.model import Array, DataError
from tickscope.readers.dialect import HEAD_BYTES, SEPARATORS, Dialect
from tickscope.readers.sources import Member

BLOCK_BYTES = 8 << 20
LONGEST_LINE = 1 << 20
_BLANKS = ["", "NaN", "nan", "NA", "NULL", "null", "None", "\\N", "<NA>", "NaT"]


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
    extends_ascii = "a".encode(encoding) == b"a"
    held, data = b"", data + member.read(BLOCK_BYTES)
    line_end = b"\r" if b"\r" in data[:HEAD_BYTES] and b"\n" not in data[:HEAD_BYTES] else b"\n"
    while data:
        if decoder and not (extends_ascii and data.isascii() and not decoder.getstate()[0]):
            data = decoder.decode(data).encode()
        block = held + data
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
            block = block.replace(b"\r\r", b"\r")
        block = block.removeprefix(codecs.BOM_UTF8).rstrip(b"\x1a")
        ended = block.endswith(b"\n")
        yield (block if ended or not block else block + b"\n"), ended


def _parse(block: bytes, dialect: Dialect, name: str, line: int) -> pa.Table:
    named, first = len(dialect.found.header), block[: block.index(b"\n")].count(dialect.separator.encode()) + 1
    with suppress(pa.ArrowInvalid):
        table = _read(block, dialect, first if named <= first <= dialect.width + 1 else named, name, line)
        if b'"' not in block or len(table) == block.count(b"\n"):  # else a stray quote has swallowed rows
            return table
    block, width = _squared(block.decode(errors="replace").encode(), dialect, name, line)
    try:
        return _read(block, dialect, width, name, line)
    except pa.ArrowInvalid as error:
        raise DataError(f"the rows from here on are not a table ({str(error)[:200]}).", name, line) from None


def _read(block: bytes, dialect: Dialect, width: int, name: str, line: int) -> pa.Table:
    named = dialect.width
    wanted = [str(place) for place in (*dialect.found.used, *range(named, width))]
    table = pyarrow.csv.read_csv(
        pa.py_buffer(block),
        pyarrow.csv.ReadOptions(
            column_names=[str(place) for place in range(width)], block_size=len(block) + 1, use_threads=False
        ),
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
        for cell in extra.drop_null().unique().to_pylist():
            if cell.strip():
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
    if len(before) < 20 or not all(before) or not lines[-1].strip(SEPARATORS.encode() + b" "):
        return
    rising = all(map(bytes.isdigit, before)) and all(int(a) < int(b) for a, b in pairwise(before))
    if not last or (rising and len(last) < len(before[-1])):
        raise DataError("the file ends in the middle of this row. It was cut short; fetch it again.", name, line)
