"""What to make of a file of no known layout: pass over it or fail, and what to tell the user.

A README or a table of some other kind may lie among the data. A file that is named as data and holds no table is a
failed download or export, and passing over it would hide the loss.
"""

import re

from tickscope.language import StoredMessage
from tickscope.model import DataError
from tickscope.readers.detect.detect_layout import LayoutMatch, bare, level_name, spellings
from tickscope.readers.detect.draft import draft_layout
from tickscope.readers.detect.header import Header, is_row_of_numbers
from tickscope.readers.vocabulary import FIELDS, SAVED_FACTS

_STREAM = (
    "(order|trade(?!.?(da|cal))|trans|tick(?!er)|snap|entrust|queue|market.?data|event|message|mdl_|mb[op]"
    "|委托|成交|行情|快照)"
)
"""How vendors and people name the files of a feed."""
_TABLE_ENDING = r"\.([ct]sv|parquet|parq|pq|feather)(\.part|\.crdownload)?$"
_DATA_NAME = re.compile(rf"(?!.*(readme|notes|说明))(.*{_TABLE_ENDING}|.*{_STREAM}[^.]*(\.txt|\.dat)?$)", re.I)
_DATA_IN_OTHER_FORMAT = re.compile(rf"{_STREAM}.*\.(rar|xlsx?|pkl|pickle|h5)$", re.I)
_NAMES_OF_BARS = ({"open", "high", "low", "close"}, {"开盘", "最高", "最低", "收盘"})
_CODE = re.compile(rb'[-\w."/]+')
_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x19]")
_BINARY_FORMATS = {
    b"PK\x03\x04": StoredMessage(
        "a damaged workbook, or a zip archive whose name does not end in .zip. Save it as CSV or rename it",
        "已损坏的工作簿，或扩展名不是 .zip 的压缩包。请另存为 CSV 或改名",
    )(),
    b"\x1f\x8b": StoredMessage(
        "compressed, but its name does not end in .gz. Rename it", "压缩文件，但扩展名不是 .gz。请改名"
    )(),
    b"\x28\xb5\x2f\xfd": StoredMessage(
        "compressed, but its name does not end in .zst. Rename it", "压缩文件，但扩展名不是 .zst。请改名"
    )(),
    b"7z\xbc\xaf": StoredMessage(
        "an archive, but its name does not end in .7z. Rename it", "压缩包，但扩展名不是 .7z。请改名"
    )(),
    b"PAR1": StoredMessage(
        "Parquet, but its name does not end in .parquet. Rename it", "Parquet 文件，但扩展名不是 .parquet。请改名"
    )(),
    b"ARROW1": StoredMessage(
        "Feather, but its name does not end in .feather. Rename it", "Feather 文件，但扩展名不是 .feather。请改名"
    )(),
    b"Rar!": StoredMessage(
        "a RAR archive, which cannot be opened here. Unpack it yourself and load the files",
        "RAR 压缩包，无法直接打开。请先解压再加载",
    )(),
    b"\x89PNG": StoredMessage("a PNG image, not market data", "PNG 图片，不是行情数据")(),
    b"%PDF": StoredMessage("a PDF document, not market data", "PDF 文档，不是行情数据")(),
    b"\xd0\xcf\x11\xe0": StoredMessage("an Office document. Save it as CSV", "Office 文档。请另存为 CSV")(),
    b"\x80": StoredMessage(
        "probably a pickle, which is never opened. Read it yourself and pass the DataFrame",
        "疑似 pickle 的文件，出于安全不会打开。请自行读取后传入 DataFrame",
    )(),
}
_UNKNOWN = StoredMessage(
    "its header is of no known layout.\nHeader: {header}\n"
    'This is what its names suggest. Check it, fill in any "?", and pass it as layout=:\n\n{draft}\n\n'
    "Other fields: {others}.",
    "表头不属于任何已知格式。\n表头：{header}\n以下是按列名推测的格式。"
    "请核对并补全其中的“?”，再作为 layout= 传入：\n\n{draft}\n\n"
    "其他字段：{others}。",
)
_BARS = StoredMessage(
    "it holds bars (open, high, low, close), from which neither trades nor a book can be told.\nHeader: {header}",
    "这是 K 线（开、高、低、收），无法从中得到成交或订单簿。\n表头：{header}",
)

_EMPTY = StoredMessage("it is empty. Fetch it again, or move it away.", "文件是空的。请重新获取，或把它移走。")
_WEB_PAGE = StoredMessage(
    "it holds a web page or a server's message, not a table. Fetch it again.",
    "文件内容是网页或服务器的提示，不是表格。请重新获取。",
)
_NO_TABLE = StoredMessage("it holds no table with a header.", "文件中没有带表头的表格。")
_ONLY_A_NOTE = StoredMessage(
    "it holds a message or a note, not a table of market data. Fetch it again.",
    "文件内容是提示或说明，不是行情表格。请重新获取。",
)
_CUT_SHORT = StoredMessage(
    "it ends within its first line. It may have been cut short; fetch it again.",
    "文件在第一行就结束了，可能不完整。请重新获取。",
)
_NO_HEADER = StoredMessage(
    "its rows have no header above them. Fetch it again, or move it away.", "数据上方没有表头。请重新获取，或把它移走。"
)
_CORRECT_LAYOUT = StoredMessage("Correct the layout", "请修正 Layout")
_EXPORT_AGAIN = StoredMessage(
    "Export it again with that column, or pass a Layout of your own", "请带上该列重新导出，或传入自定义的 Layout"
)
_LACKS_COLUMN = StoredMessage(
    "it is in the {layout} layout, but has no column {lacking}. {fix}.\nHeader: {header}",
    "文件是 {layout} 格式，但缺少 {lacking} 列。{fix!t}。\n表头：{header}",
)
_BINARY = StoredMessage("a binary file, not a table", "二进制文件，不是表格")
_OTHER_FORMAT = StoredMessage("it is {what}.", "这是{what!t}。")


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
        return (NoRows if named_as_data else Unrecognised)(_EMPTY(), name)
    known = [advice for start, advice in _BINARY_FORMATS.items() if head.startswith(start)]
    is_utf16 = header is not None and header.encoding.startswith("utf-16")
    if known or (_CONTROL_BYTES.search(text) and not is_utf16):
        failure = NoRows if _DATA_IN_OTHER_FORMAT.search(name) else failure
        return failure(_OTHER_FORMAT(what=known[0] if known else _BINARY()), name)
    if text.startswith((b"<", b"{", b"[{")):
        return failure(_WEB_PAGE(), name)
    if header is None:
        is_list_of_codes = len(lines) > 1 and _CODE.fullmatch(lines[1].strip())
        return (Unrecognised if is_list_of_codes else failure)(_NO_TABLE(), name)
    # A message with a comma in it can pass for a header, but not for a wide one with rows to match.
    width, row = len(header.found.header), head.splitlines()[header.lines_above_rows :][:1]
    has_short_row = any(line.strip() and line.count(header.separator.encode()) + 1 < width for line in row)
    if re.search(_STREAM, name, re.I) and (width < 3 or (has_short_row and not is_utf16)):
        return failure(_ONLY_A_NOTE(), name)
    if len(lines) == 1 and (width < 3 or not head.endswith((b"\n", b"\r"))):
        return failure(_CUT_SHORT(), name)
    if width > 5 and is_row_of_numbers(header.found.header):
        return failure(_NO_HEADER(), name)
    return None


def explain(found: LayoutMatch) -> str:
    """Why a header was not recognised, and what to do."""
    if not found.is_near:
        return unknown_header(found.header)
    columns = found.layout.columns
    lacking = ", ".join(level_name((*spellings(columns.get(name, ())), name)[0], 0) for name in found.lacking)
    fix = _CORRECT_LAYOUT() if found.strict else _EXPORT_AGAIN()
    return _LACKS_COLUMN(layout=found.layout.name, lacking=lacking, fix=fix, header=_listed(found.header))


def unknown_header(header: tuple[str, ...]) -> str:
    """The error's text for a table of no known layout, with a `Layout` to copy."""
    draft, names = draft_layout(header), set(map(bare, header))
    if "bid_price" not in draft and any(names >= of_bars for of_bars in _NAMES_OF_BARS):
        return _BARS(header=_listed(header))
    others = (field for field in FIELDS if field not in (*SAVED_FACTS, "flags", "after") and repr(field) not in draft)
    return _UNKNOWN(header=_listed(header), draft=draft, others=", ".join(others))


def _listed(header: tuple[str, ...]) -> str:
    return (", ".join(header[:60]) + (", …" if len(header) > 60 else ""))[:1500]
