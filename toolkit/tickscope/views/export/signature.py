"""Sign an export, so that a later one can tell it from a file that must not be replaced."""

import os
import zlib
from pathlib import Path

_SIGNATURE = b"tickscope case export"
_TAIL = 100
"""The signature lies within this many bytes of the end. A program that edits the file drops it, or writes past it."""


def signed(content: bytes, form: str) -> bytes:
    """A PDF, PNG, GIF or MP4 with the signature as a comment, in the last place that its format has for one."""
    match form:
        case "pdf":
            at, comment = content.rindex(b"startxref"), b"%" + _SIGNATURE + b"\n"
        case "png":
            text = b"Software\0" + _SIGNATURE
            chunk = len(text).to_bytes(4) + b"tEXt" + text + zlib.crc32(b"tEXt" + text).to_bytes(4)
            at, comment = content.rindex(b"IEND") - 4, chunk
        case "gif":
            at, comment = len(content) - 1, b"\x21\xfe" + len(_SIGNATURE).to_bytes(1) + _SIGNATURE + b"\0"
        case _:
            at, comment = len(content), (8 + len(_SIGNATURE)).to_bytes(4) + b"free" + _SIGNATURE
    return content[:at] + comment + content[at:]


def is_export(path: Path, form: str) -> bool:
    """Whether this or an earlier release exported a file."""
    with path.open("rb") as file:
        if form == "html":
            head = file.read(1_000_000)
            return b'</head>\n<body class="ts-page">' in head and b'<div id="player"></div>' in head
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
        return _SIGNATURE in file.read()
