"""Find a text file's header, and with it the layout and the separator."""

import codecs
import csv
import re
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from tickscope.readers.detect.detect_layout import Candidates, LayoutMatch, best_match, match, rank

HEAD_BYTES = 1 << 16
MOST_TITLE_LINES = 30
SEPARATORS = ",\t;|"
_NUMBER = re.compile(r"[-+]?\d[\d.,:]*(e[-+]?\d+)?", re.IGNORECASE)


class Header(NamedTuple):
    """What a text file's first lines say about how to read the rest."""

    found: LayoutMatch
    encoding: str
    separator: str
    lines_above_rows: int
    width: int
    """Cells in the header, with any nameless ones at its end."""


def find_header(head: bytes, name: str, layouts: Candidates, encoding: str | None) -> Header | None:
    """The header among a file's first lines. Its match may lack fields; None means that nothing looks like a table."""
    if not encoding and head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)):
        encoding = "utf-8" if head.startswith(codecs.BOM_UTF8) else "utf-16"
    # A line that is not UTF-8 is in the encoding that the layouts declare.
    declared = next((layout.encoding for layout in chain(*layouts) if layout.encoding != "utf-8"), "utf-8")
    lines = head.decode(encoding, "replace").encode().splitlines() if encoding else head.splitlines()
    filled = ((number, line) for number, line in enumerate(lines) if line.strip(SEPARATORS.encode() + b' "\0'))
    best = None
    above: list[str] = []
    for number, raw in islice(filled, MOST_TITLE_LINES):
        own_encoding = "utf-8" if "\ufffd" not in raw.decode(errors="replace") or encoding else declared
        line = raw.decode(own_encoding, "replace").replace("\0", "").lstrip("\ufeff")
        separator = max(SEPARATORS, key=line.count)
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        width = len(cells)
        while cells and not cells[-1]:
            cells.pop()
        numbers = is_row_of_numbers(cells)
        if numbers and (found := _by_position(name, layouts, cells, above)):
            return Header(found, encoding or own_encoding, separator, number, width)
        above = cells
        if len(cells) > 1 and not (numbers and best) and (found := best_match(layouts, tuple(cells))):
            cells_encoding = encoding or (found.layout.encoding if line.isascii() else own_encoding)
            if not encoding and not head.isascii() and "\ufffd" not in head.decode(errors="replace")[:-1]:
                cells_encoding = "utf-8"  # whatever the layout declares, since no other encoding passes for it
            header = Header(found, cells_encoding, separator, number + 1, width)
            if not found.lacking:
                return header
            if best is None or (rank(found), len(cells)) > (rank(best.found), 2 * len(best.found.header)):
                best = header
    return best


def is_row_of_numbers(cells: Sequence[str]) -> bool:
    """Whether over a third of the cells are numbers, which no header's are."""
    return 3 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) > 2


def _by_position(name: str, layouts: Candidates, cells: list[str], above: list[str]) -> LayoutMatch | None:
    """A file without a header goes by its name. A header that was added to it only tells of an index column."""
    layout = next((one for one in chain(*layouts) if one.filename and re.search(one.filename, name)), None)
    if layout is None:
        return None
    if cells[-3:] in ([str(last - 3), str(last - 2), str(last - 1)] for last in (len(cells), len(cells) - 1)):
        return None  # the header that pandas gives to columns without names
    index = ("index",) if len(above) == len(cells) and (not above[0] or above[0].startswith("Unnamed")) else ()
    found = match(layout, tuple(f"column {place + 1}" for place in range(len(cells) - len(index))))
    places = {field: tuple(place + len(index) for place in at) for field, at in found.places.items()}
    return found._replace(header=index + found.header, places=places)
