"""Delimited text as batches of cells, each row with its line number. pyarrow's streaming reader does the parsing."""

import io
import weakref
from collections import defaultdict, deque
from collections.abc import Generator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from tickscope.language import StoredMessage
from tickscope.model import Array, DataError
from tickscope.readers.detect.header import SEPARATORS, Header
from tickscope.readers.sources.archives import Member

BATCH_CELLS = 1 << 21
CHUNK_CHARACTERS = 1 << 20
LONGEST_LINE = 1 << 20
_TAIL_CHARACTERS = 1 << 16
_BLANK = SEPARATORS + ' "\n'

_TOO_FEW_CELLS = StoredMessage(
    'this row, "{row}", has {count} of {named} cells. If the file was cut short, fetch it again; if this is no row '
    "of data, delete it.",
    '这一行（"{row}"）只有 {count} 列，应有 {named} 列。如果文件不完整，请重新获取；如果这行不是数据，请删掉。',
)
_TOO_MANY_CELLS = StoredMessage(
    "this row has more cells than the header's {count}. Look for a stray separator or two rows run together.",
    "这一行的列数多于表头的 {count} 列。请检查是否多了分隔符，或两行连在了一起。",
)
_LONG_LINE = StoredMessage("it has a line longer than {most:,} bytes.", "有一行超过了 {most:,} 字节。")
_OPEN_QUOTE = StoredMessage(
    "a quote opens here and does not close. The file may be cut short.", "这里的引号没有闭合，文件可能不完整。"
)
_ENDS_MID_ROW = StoredMessage(
    "the file ends in the middle of this row. It was cut short; fetch it again.",
    "文件在这一行中途结束，内容不完整。请重新获取。",
)


class Batch(NamedTuple):
    """Consecutive rows of a file."""

    table: pa.Table
    """The columns that the layout uses, named by their positions."""
    line: Array


def text_batches(member: Member, header: Header) -> Generator[Batch, None, None]:
    """The rows below the header, as text."""
    lines = _Lines(member, header)
    if not lines.chunk:
        return
    ragged: deque[csv.InvalidRow] = deque()

    def set_aside(row: csv.InvalidRow) -> str:
        ragged.append(row)
        return "skip"

    # Some vendors end each row, but not the header, with a separator.
    named, first = len(header.found.header), lines.chunk.partition(b"\n")[0].count(header.separator.encode()) + 1
    width = first if named <= first <= header.width + 1 else named
    reader = csv.open_csv(lines, *_options(header, width, set_aside))
    stop_reading = weakref.finalize(lines, _stop, lines, reader)  # also runs at exit, if the caller never finished
    held: list[Batch] = []
    done = 0
    try:
        for rows in reader:
            # The reader parses ahead, so some of the rows set aside may lie beyond these.
            end, among = done + len(rows), []
            while ragged and ragged[0].number <= end + 1:
                among.append(ragged.popleft())
                end += 1
            numbers = np.delete(np.arange(done + 1, end + 1), [row.number - done - 1 for row in among])
            done = end
            held.append(_used_columns(pa.table(rows), numbers + header.lines_above_rows, header, member.name))
            held += _read_ragged(among, header, member.name)
            if sum(len(batch.line) for batch in held) * len(header.found.used) >= BATCH_CELLS // 2:
                yield _joined(held)
                held = []
        held += _read_ragged(list(ragged), header, member.name)
        lines.refuse_cut_cell()
        if held:
            yield _joined(held)
    finally:
        stop_reading()


def _stop(lines: "_Lines", reader: csv.CSVStreamingReader) -> None:
    """pyarrow reads ahead on a thread of its own, which must be done before the file is closed or Python exits."""
    lines.stopped = True
    with suppress(DataError):
        for _ in reader:
            pass


def _options(header: Header, width: int, on_ragged: Any = None) -> tuple[Any, Any, Any]:
    """For rows of this many cells. Cells beyond the header's are read too, to see that they are empty."""
    wanted = [str(place) for place in (*header.found.used, *range(header.width, width))]
    names = [str(place) for place in range(width)]
    return (
        csv.ReadOptions(column_names=names, block_size=8 * LONGEST_LINE, use_threads=False),
        csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False, invalid_row_handler=on_ragged),
        csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _read_ragged(rows: list[csv.InvalidRow], header: Header, name: str) -> list[Batch]:
    """Rows with an unusual number of cells. They may have empty ones too many, but none too few."""
    by_width, named = defaultdict(list), len(header.found.header)
    for row in rows:
        if not row.text.strip(_BLANK):
            continue
        if not named <= row.actual_columns <= 2 * named + 64:
            raise DataError(
                _TOO_FEW_CELLS(row=row.text[:80], count=row.actual_columns, named=named),
                name,
                row.number + header.lines_above_rows,
            )
        by_width[row.actual_columns].append(row)
    batches = []
    for width, alike in by_width.items():
        text = "".join(f"{row.text}\n" for row in alike).encode()
        line = np.array([row.number for row in alike]) + header.lines_above_rows
        batches.append(_used_columns(csv.read_csv(pa.py_buffer(text), *_options(header, width)), line, header, name))
    return batches


def _used_columns(table: pa.Table, line: Array, header: Header, name: str) -> Batch:
    used = len(header.found.used)
    for extra in table.columns[used:]:
        for cell in extra.drop_null().unique().to_pylist():
            if cell.strip():
                raise DataError(
                    _TOO_MANY_CELLS(count=header.width),
                    name,
                    int(line[extra.index(cell).as_py()]),
                )
    return Batch(table.select(range(used)), line)


def _joined(batches: list[Batch]) -> Batch:
    table, line = pa.concat_tables(batch.table for batch in batches), np.concatenate([batch.line for batch in batches])
    if (np.diff(line) < 0).any():
        order = np.argsort(line, kind="stable")
        table, line = table.take(order), line[order]
    return Batch(table, line)


class _Lines(io.RawIOBase):
    """The text below a file's header as the CSV reader wants it: whole lines of UTF-8, without NUL bytes."""

    def __init__(self, member: Member, header: Header) -> None:
        self.name, self.separator = member.name, header.separator
        # Decoding GBK is slow, and below the header it is mostly ASCII. So it is read as bytes, and decoded if need be.
        self.put_off = header.encoding if header.encoding.startswith("gb") else None
        self.text = io.TextIOWrapper(member, "latin-1" if self.put_off else header.encoding, "replace")
        self.count = header.lines_above_rows
        for _ in range(self.count):
            self._rest_of_line()
        self.tail, self.stopped = "", False
        self.chunk = self._next_chunk()

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if self.stopped:
            return b""
        chunk, self.chunk = self.chunk or self._next_chunk(), b""
        return chunk

    def _rest_of_line(self) -> str:
        if len(rest := self.text.readline(LONGEST_LINE)) == LONGEST_LINE:
            raise DataError(_LONG_LINE(most=LONGEST_LINE), self.name)
        return rest

    def _next_chunk(self) -> bytes:
        text = self.text.read(CHUNK_CHARACTERS) + self._rest_of_line()
        if not text:
            return b""
        if self.put_off and not text.isascii():
            text = text.encode("latin-1").decode(self.put_off, "replace")
        text = text.replace("\0", "").lstrip("\ufeff").rstrip("\x1a")
        self.tail = (self.tail + text[-_TAIL_CHARACTERS:])[-_TAIL_CHARACTERS:]
        chunk = (text if text.endswith("\n") else text + "\n").encode()
        data = np.frombuffer(chunk, np.uint8)
        if b'"' in chunk:  # the CSV reader would let an open quote swallow the rows after it
            quotes_before = np.searchsorted(np.flatnonzero(data == ord('"')), np.flatnonzero(data == ord("\n")))
            if (unclosed := quotes_before % 2).any():
                line = self.count + 1 + int(np.argmax(unclosed))
                raise DataError(_OPEN_QUOTE(), self.name, line)
        self.count += int(np.count_nonzero(data == ord("\n")))
        return chunk

    def refuse_cut_cell(self) -> None:
        """A file may end without a line break, but not on a stump of a cell that is always filled or always growing."""
        rows = self.tail.split("\n")[1:][-40:]
        if len(rows) <= 20 or not rows[-1].strip(_BLANK):
            return
        *before, last = (row.rpartition(self.separator)[2].strip() for row in rows)
        rising = all(map(str.isdecimal, before)) and all(int(a) < int(b) for a, b in pairwise(before))
        if all(before) and (not last or (rising and len(last) < len(before[-1]))):
            problem = _ENDS_MID_ROW()
            raise DataError(problem, self.name, self.count)
