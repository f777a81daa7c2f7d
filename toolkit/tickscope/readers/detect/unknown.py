"""What to make of a file of no known layout: pass over it or fail, and what to tell the user.

A README or a table of some other kind may lie among the data. A file that is named as data and holds no table is a
failed download or export, and passing over it would hide the loss.
"""

import re

from tickscope.model import DataError
from tickscope.readers.detect.detect_layout import LayoutMatch, bare, level_name, spellings
from tickscope.readers.detect.header import Header, is_row_of_numbers
from tickscope.readers.vocabulary import FIELDS, LEVEL_FIELDS, SAVED_FACTS

_STREAM = (
    "(order|trade(?!.?(da|cal))|trans|tick(?!er)|snap|entrust|queue|market.?data|event|message|mdl_|mb[op]"
    "|委托|成交|行情|快照)"
)
"""How vendors and people name the files of a feed."""
_TABLE_ENDING = r"\.([ct]sv|parquet|parq|pq)(\.part|\.crdownload)?$"
_DATA_NAME = re.compile(rf"(?!.*(readme|notes|说明))(.*{_TABLE_ENDING}|.*{_STREAM}[^.]*(\.txt|\.dat)?$)", re.I)
_DATA_IN_OTHER_FORMAT = re.compile(rf"{_STREAM}.*\.(rar|xlsx?|pkl|pickle|feather|h5)$", re.I)
_CODE = re.compile(rb'[-\w."/]+')
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_BINARY_FORMATS = {
    b"PK\x03\x04": "a workbook, or a zip archive whose name does not end in .zip. Save it as CSV, or rename it",
    b"\x1f\x8b": "compressed, but its name does not end in .gz. Rename it",
    b"\x28\xb5\x2f\xfd": "compressed, but its name does not end in .zst. Rename it",
    b"7z\xbc\xaf": "an archive, but its name does not end in .7z. Rename it",
    b"PAR1": "Parquet, but its name does not end in .parquet. Rename it",
    b"Rar!": "a RAR archive, which cannot be opened here. Unpack it yourself and load the files",
    b"\x89PNG": "a PNG image, not market data",
    b"%PDF": "a PDF document, not market data",
    b"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV",
    b"\x80": "probably a pickle, which is never opened. Read it yourself and pass the DataFrame",
}
_OTHER_NAMES = {
    "symbol": "code ticker security_id",
    "time": "timestamp datetime ts",
    "seq": "sequence appl_seq_num",
    "kind": "type action",
    "side": "direction bs_flag",
    "price": "px",
    "qty": "volume size quantity",
    "last_price": "last",
    "cum_volume": "volume",
}
"""Only for the first draft of a layout that an error offers."""


class Unrecognised(DataError):
    """A file that is no market data of a known layout, which a folder may hold without harm."""


class NoRows(DataError):
    """A data file that gave not a single row. Whether that does harm shows once the day is whole."""


def is_surely_data(name: str) -> bool:
    """Whether a file is named for a stream, a symbol or a date, and is in a format that data comes in."""
    return bool(_DATA_NAME.match(name) and re.search(rf"{_STREAM}|\d", name, re.I))


def why_no_table(head: bytes, name: str, header: Header | None) -> DataError | None:
    """The error for a file that starts with `head` and has no known header. None if it is some other table."""
    named_as_data = bool(_DATA_NAME.match(name))
    failure: type[DataError] = DataError if named_as_data else Unrecognised
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").strip()
    lines = text.splitlines()
    if not text:
        return (NoRows if named_as_data else Unrecognised)("it is empty. Fetch it again, or move it away.", name)
    known = [advice for start, advice in _BINARY_FORMATS.items() if head.startswith(start)]
    is_utf16 = header is not None and header.encoding.startswith("utf-16")
    if known or (_CONTROL_BYTES.search(text) and not is_utf16):
        failure = NoRows if _DATA_IN_OTHER_FORMAT.search(name) else failure
        return failure(f"it is {known[0] if known else 'a binary file, not a table'}.", name)
    if text.startswith((b"<", b"{", b"[{")):
        return failure("it holds a web page or a server's message, not a table. Fetch it again.", name)
    if header is None:
        is_list_of_codes = len(lines) > 1 and _CODE.fullmatch(lines[1].strip())
        return (Unrecognised if is_list_of_codes else failure)("it holds no table with a header.", name)
    # A message with a comma in it can pass for a header, but not for a wide one with rows to match.
    width, row = len(header.found.header), head.splitlines()[header.lines_above_rows :][:1]
    has_short_row = any(line.strip() and line.count(header.separator.encode()) + 1 < width for line in row)
    if re.search(_STREAM, name, re.I) and (width < 3 or (has_short_row and not is_utf16)):
        return failure("it holds a message or a note, not a table of market data. Fetch it again.", name)
    if len(lines) == 1 and (width < 3 or not head.endswith((b"\n", b"\r"))):
        return failure("it ends within its first line. It may have been cut short; fetch it again.", name)
    if width > 5 and is_row_of_numbers(header.found.header):
        return failure("its rows have no header above them. Fetch it again, or move it away.", name)
    return None


def explain(found: LayoutMatch) -> str:
    """Why a header was not recognised, with a `Layout` to copy and fill in."""
    layout, shown = found.layout, ", ".join(found.header[:60]) + (", …" if len(found.header) > 60 else "")
    lacking = ", ".join(level_name((*spellings(layout.columns.get(name, ())), name)[0], 0) for name in found.lacking)
    if found.is_near:
        fix = "Correct the layout" if found.strict else "Export it again with that column, or pass a Layout of your own"
        return f"it is in the {layout.name} layout, but has no column {lacking}. {fix}.\nHeader: {shown[:1500]}"
    snapshots = len(found.header) > 24 or ("bid_price" in found.places and "bid_qty" in found.places)
    if snapshots:
        fields = ["symbol", "time", "last_price", "cum_volume", "bid_price", "bid_qty", "ask_price", "ask_qty"]
    else:
        fields = ["symbol", "time", "seq", "kind", "side", "price", "qty", "order_id", "buy_order_id", "sell_order_id"]
    names = {bare(name): name for name in found.header}

    def guess(field: str) -> str:
        if field in LEVEL_FIELDS:
            return "?{}"
        likely = [field, *_OTHER_NAMES.get(field, "").split()]
        return next((names[bare(name)] for name in likely if bare(name) in names), "?")

    columns = "".join(f"        {field!r}: {guess(field)!r},\n" for field in fields)
    codes = '    codes={"kind": {"?": "add", "??": "trade", "???": "cancel"}, "side": {"?": "buy", "??": "sell"}},\n'
    others = ", ".join(field for field in FIELDS if field not in (*fields, *SAVED_FACTS, "flags", "after"))
    return (
        f"its header is of no known layout.\nHeader: {shown[:1500]}\n"
        f"The nearest layout is {layout.name!r}, which also needs: {lacking}.\n"
        "To describe the file, fill this in, drop what it lacks, and pass it as layout=:\n\n"
        f'tickscope.Layout(\n    "my files",\n    columns={{\n{columns}    }},\n{"" if snapshots else codes}'
        f'    price_scale=1,\n    encoding="utf-8",\n)\n\nOther fields: {others}.'
    )
