"""A workbook's sheets as CSV, so that titles, empty rows and errors are dealt with as in any text file."""

import io
import zipfile
from collections.abc import Callable
from typing import IO

import pandas as pd

ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""How a workbook begins. Some programs give plain text one of the `ENDINGS`."""


def sheets_of(file: IO[bytes], require_room: Callable[[int], None]) -> dict[str, io.BytesIO]:
    """The sheets that have cells, by name. A workbook that cannot be read has none."""
    from python_calamine import CalamineError

    try:
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as archive:
                require_room(sum(entry.file_size for entry in archive.infolist()))
        file.seek(0)
        sheets = pd.read_excel(file, None, header=None, dtype=object, engine="calamine", na_filter=False)
    except (CalamineError, zipfile.BadZipFile):
        return {}
    texts = {name: cells.to_csv(header=False, index=False) for name, cells in sheets.items() if len(cells)}
    return {name: io.BytesIO(text.encode("utf-8-sig")) for name, text in texts.items()}
