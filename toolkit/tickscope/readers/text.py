"""Delimited text as batches of cells, each row with its line number."""

import codecs
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tickscope.model import Array, DataError
from tickscope.readers.dialect import HEAD_BYTES, SEPARATORS, Dialect
from tickscope.readers.sources import Member

BLOCK_BYTES = 8 << 20
LONGEST_LINE = 1 << 20
_WHOLE_FIELDS = ("seq", "channel", "qty", "order_id", "trade_id", "buy_order_id", "sell_order_id")
_BLANKS = ["", "NaN", "nan", "NA", "NULL", "null", "None", "\\N", "<NA>", "NaT"]


def text_batches(member: Member, head: bytes, dialect: Dialect, code: str = "") -> Iterator[tuple[pa.Table, Array]]:
    """The columns that the layout uses, as text, and each row's line.

    Where only the symbol with this six-digit `code` is wanted, lines that do not hold those digits may be left out.
    """
    line, symbol, sieves = 1 + dialect.skip, dialect.found.places.get("symbol"), False
    try:
        for block, ended in _blocks(member, head, dialect):
            if not block or block.isspace():
                line += block.count(b"\n")
                continue
            if not (sieves and (batch := _sieved(block, code.encode(), dialect))):
                table = _parse(block, dialect, member.name, line)
                dialect = dialect._replace(whole=_whole_columns(table, dialect))
                batch = table, np.arange(len(table))
                if code and symbol and not sieves:
                    # Only a file that has kept other codes' leading zeros is sure to have kept this one's.
                    spelled = table[str(symbol[0])].unique()
                    sieves = code[0] != "0" or pc.any(pc.match_substring_regex(spelled, r"^\D*0\d{5}")).as_py()
            last = line + int(batch[1][-1])
            if not ended:
                _refuse_cut_cell(block, dialect, member.name, last)
            yield batch[0], line + batch[1]
            line = last + 1
    except DataError as error:
        raise DataError(error.message, error.file, error.line or line, error.column) from error.__cause__


def _whole_columns(table: pa.Table, dialect: Dialect) -> tuple[int, ...]:
    """The ids and sizes that this block spells as plain whole numbers. Later blocks are parsed straight to those."""
    places = dialect.found.places
    others = {place for field, at in places.items() if field not in _WHOLE_FIELDS for place in at}

    def plain(column: pa.ChunkedArray) -> bool:
        return bool(column.type == pa.int64() or pc.all(pc.ascii_is_decimal(column.take(sample))).as_py())

    sample = np.arange(0, len(table), len(table) // 256 + 1)
    return tuple(place for place in dialect.found.used if place not in others and plain(table[str(place)]))


def _sieved(block: bytes, code: bytes, dialect: Dialect) -> tuple[pa.Table, Array] | None:
    """The lines that hold a code, and the last, where a cut would show. None if the whole block must be parsed."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n")) + 1
    # Comparing the code's last four digits as one integer, at each alignment, is the quickest search.
    words = (np.frombuffer(block, "<u4", (len(block) - shift) // 4, shift) for shift in range(min(4, len(block))))
    tail = int.from_bytes(code[2:], "little")
    places = np.concatenate([4 * np.flatnonzero(each == tail) + shift for shift, each in enumerate(words)])
    places = places[(data[places - 2] == code[0]) & (data[places - 1] == code[1])]
    if len(places) > len(ends) // 8:
        return None
    rows = np.unique(np.append(np.searchsorted(ends, places, "right"), len(ends) - 1))
    with suppress(DataError):
        spans = zip(np.append(0, ends)[rows].tolist(), ends[rows].tolist(), strict=True)
        return _parse(b"".join(block[start:stop] for start, stop in spans), dialect, "", 0), rows
    return None


def _blocks(member: Member, head: bytes, dialect: Dialect) -> Iterator[tuple[bytes, bool]]:
    """Whole lines below the header, in UTF-8, and whether the last of them had an end of its own."""
    decoder = codecs.getincrementaldecoder(dialect.encoding)("replace")
    is_utf8, extends_ascii = codecs.lookup(dialect.encoding).name == "utf-8", "a".encode(dialect.encoding) == b"a"
    old_mac = b"\r" in head and b"\n" not in head

    def recoded(data: bytes) -> bytes:
        if not (is_utf8 or (extends_ascii and data.isascii() and not decoder.getstate()[0])):
            data = decoder.decode(data).encode()
        return data.replace(b"\r", b"\n") if old_mac else data

    *above, held = recoded(head).removeprefix(codecs.BOM_UTF8).split(b"\n", dialect.skip)
    if len(above) < dialect.skip:
        if member.read(1):
            raise DataError(f"its header does not end within the first {HEAD_BYTES:,} bytes.", member.name)
        return
    data = member.read(BLOCK_BYTES)
    while data or held:
        fresh, data = recoded(data), member.read(BLOCK_BYTES)
        if data and b"\n" not in fresh:
            fresh, held = held + fresh, b""
        cut = fresh.rfind(b"\n") + 1 if data else len(fresh)
        block, held = b"".join([held, memoryview(fresh)[:cut]]), fresh[cut:]
        _refuse_long_lines(member.name, block, held)
        if b"\0" in block:
            block = block.replace(b"\0", b"")
        if b"\r\r" in block[:HEAD_BYTES]:
            block = block.replace(b"\r\r", b"\r")
        block = block.rstrip(b"\x1a")
        ended = block.endswith(b"\n")
        *some, last = _portions(block if ended or not block else block + b"\n", dialect.width)
        yield from ((portion, True) for portion in some)
        yield last, ended


def _refuse_long_lines(name: str, *blocks: bytes) -> None:
    for block in blocks:
        start = 0
        while len(block) - start > LONGEST_LINE:
            if not (start := block.rfind(b"\n", start, start + LONGEST_LINE + 1) + 1):
                raise DataError(f"a line from here on is longer than {LONGEST_LINE:,} bytes.", name)


def _count_lines(block: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    data, step = np.frombuffer(block, np.uint8), 1 << 18
    return sum(int(np.count_nonzero(data[start : start + step] == ord("\n"))) for start in range(0, len(data), step))


def _portions(block: bytes, width: int) -> list[bytes]:
    """A block that is mostly empty lines comes in small pieces, since each line becomes a whole row of cells."""
    lines = _count_lines(block)
    middle = block.find(b"\n", len(block) // 2, -1) + 1
    if lines * width <= max(len(block), BLOCK_BYTES) or not middle or block.isspace():
        return [block]
    return _portions(block[:middle], width) + _portions(block[middle:], width)


def _parse(block: bytes, dialect: Dialect, name: str, line: int) -> pa.Table:
    named, first = len(dialect.found.header), block[: block.index(b"\n")].count(dialect.separator.encode()) + 1
    with suppress(pa.ArrowInvalid):
        table = _read(block, dialect, first if named <= first <= dialect.width + 1 else named, name, line)
        if b'"' not in block or len(table) == _count_lines(block):  # else a stray quote has swallowed rows
            return table
    if dialect.whole:
        return _parse(block, dialect._replace(whole=()), name, line)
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
        pyarrow.csv.ParseOptions(
            delimiter=dialect.separator, quote_char='"' if b'"' in block else False, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            include_columns=wanted,
            column_types=dict.fromkeys(wanted, pa.string()) | {str(place): pa.int64() for place in dialect.whole},
            null_values=_BLANKS,
            strings_can_be_null=True,
            check_utf8=not block.isascii(),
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
