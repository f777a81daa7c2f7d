"""Write a table of results to a file."""

import re
from pathlib import Path

import pandas as pd

from tickscope.files import AnyPath, write_atomically
from tickscope.language import Message
from tickscope.writers.spelling import as_text

_MISREAD = re.compile(r"0\d+|\d{16,}|\d+[eE]\d+")
"""Text that a spreadsheet would turn into a different number, such as the code 000001."""

_BAD_SUFFIX = Message("{name} must end in .csv or .parquet.", "{name} 的扩展名必须是 .csv 或 .parquet。")
_NO_FOLDER = Message("There is no folder {folder}.", "文件夹 {folder} 不存在。")
_EXISTS = Message(
    "{path} already exists. Pass overwrite=True (--overwrite) to replace it.",
    "{path} 已存在。如需覆盖，请传入 overwrite=True（--overwrite）。",
)


def csv_text(table: pd.DataFrame) -> str:
    """CSV whose text stays text in a spreadsheet: an apostrophe goes before what it would run or misread."""
    safe = pd.DataFrame(table).rename(columns=_cell)
    for name, column in safe.items():
        if column.dtype.kind in "OSU":
            safe[name] = column.astype(object).map(_cell)
    return str(safe.to_csv(index=False, lineterminator="\n"))


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return f"'{value}" if _MISREAD.fullmatch(value) else as_text(value)


def check_target(path: AnyPath, overwrite: bool) -> Path:
    """Refuse a file that could not, or should not, be written."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise ValueError(_BAD_SUFFIX(name=path.name))
    if not path.parent.is_dir():
        raise FileNotFoundError(_NO_FOLDER(folder=path.parent))
    if path.exists() and not overwrite:
        raise FileExistsError(_EXISTS(path=path))
    return path


def save(table: pd.DataFrame, path: AnyPath, overwrite: bool = False) -> Path:
    target = check_target(path, overwrite)
    if target.suffix.lower() == ".csv":
        write_atomically(target, "\ufeff" + csv_text(table))  # by this mark Excel knows UTF-8
    else:
        write_atomically(target, pd.DataFrame(table).to_parquet(index=False))
    return target
