"""The code and data that go to a browser."""

import base64
import json
import posixpath
import re
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

_PLAYER = files("tickscope.views") / "player"
_IMPORT = re.compile(r'^import \{[^}]*\} from "(.+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export (?!default)", re.MULTILINE)


@cache
def script(entry: str) -> str:
    """One of the modules in player/js with all that it imports, as a single module.

    A browser cannot resolve relative imports in code that came as text. The modules' top-level names are all
    different, so it is enough to join them.
    """
    joined: dict[str, str] = {}

    def include(name: str) -> None:
        if name not in joined:
            source = (_PLAYER / "js" / name).read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                include(posixpath.normpath(posixpath.join(posixpath.dirname(name), imported)))
            joined[name] = _EXPORT.sub("", _IMPORT.sub("", source))

    include(entry)
    return "\n".join(joined.values())


@cache
def stylesheet(*names: str) -> str:
    """The named sheets in player/css as one text; without names, all of them."""
    folder = _PLAYER / "css"
    chosen = names or sorted(sheet.name for sheet in folder.iterdir())
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in chosen)


def plotly_js() -> bytes:
    """The plotly.js inside the Python package."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_bytes()


def encode(value: Any) -> bytes:
    """JSON, with arrays as Plotly reads them."""
    return json.dumps(value, default=_plain, ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode()


def _plain(value: Any) -> Any:
    if np.ndim(value) == 2:
        cells = np.ascontiguousarray(value, "<f4")
        return {"dtype": "f4", "shape": "{},{}".format(*cells.shape), "bdata": base64.b64encode(cells.data).decode()}
    return np.ma.masked_invalid(value).tolist()
