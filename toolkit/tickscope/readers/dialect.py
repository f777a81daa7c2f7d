"""Find a text file's header, and with it the layout, the separator and the encoding."""

import codecs
import csv
import re
from itertools import islice
from typing import NamedTuple

from tickscope.readers.matching import Match, Tiers, best_match, match, rank

HEAD_BYTES = 1 << 16
MOST_TITLE_LINES = 30
SEPARATORS = ",\t;|"
_NUMBER = re.compile(r"[-+]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)


class Dialect(NamedTuple):
    """How a text file is written."""

    found: Match
    encoding: str
    separator: str
    skip: int
    """Lines above the first row."""
    width: int
    """Cells in the header, with any nameless ones at its end."""
    whole: tuple[int, ...] = ()
    """The columns that have held plain whole numbers so far."""


def find_dialect(head: bytes, name: str, tiers: Tiers, encoding: str | None) -> Dialect | None:
    """The header among a file's first lines. Its match may lack fields; None means that nothing looks like a table."""
    best = None
    encoding = encoding or ("utf-16" if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else None)
    stated = dict.fromkeys(["utf-8", *(layout.encoding for layouts in tiers for layout in layouts)])
    for tried in [encoding] if encoding else stated:
        text = head.decode(tried, "replace").replace("\0", "").lstrip("\ufeff")
        lines = text.split("\n" if "\n" in text else "\r")
        filled = ((number, line) for number, line in enumerate(lines) if line.strip(SEPARATORS + ' "\r'))
        above: list[str] = []
        for number, line in islice(filled, MOST_TITLE_LINES):
            separator = max(SEPARATORS, key=line.count)
            cells = [cell.strip() for cell in next(csv.reader([line.replace("\r", "")], delimiter=separator))]
            width = len(cells)
            while cells and not cells[-1]:
                cells.pop()
            numbers = 3 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) > 2
            if numbers and (found := _by_position(name, tiers, cells, above)):
                return Dialect(found, tried, separator, number, width)
            above = cells
            if len(cells) > 1 and not (numbers and best) and (found := best_match(tiers, tuple(cells))):
                # A header in ASCII reads alike in most encodings, so the layout's own holds for the cells.
                own = line.isascii() and not encoding and not head.startswith(codecs.BOM_UTF8)
                dialect = Dialect(found, found.layout.encoding if own else tried, separator, number + 1, width)
                if not found.lacking:
                    return dialect
                if best is None or (rank(found), len(cells)) > (rank(best.found), 2 * len(best.found.header)):
                    best = dialect
    return best


def _by_position(name: str, tiers: Tiers, cells: list[str], above: list[str]) -> Match | None:
    """A file without a header goes by its name. A header that was added to it only tells of an index column."""
    layouts = (layout for layouts in tiers for layout in layouts)
    layout = next((layout for layout in layouts if layout.filename and re.search(layout.filename, name)), None)
    if layout is None:
        return None
    if cells[-3:] in ([str(last - 3), str(last - 2), str(last - 1)] for last in (len(cells), len(cells) - 1)):
        return None  # the header that pandas gives to columns without names
    indexed = len(above) == len(cells) and (not above[0] or above[0].startswith("Unnamed"))
    found = match(layout, tuple(f"column {place + 1}" for place in range(len(cells) - indexed)))
    places = {field: tuple(place + indexed for place in at) for field, at in found.places.items()}
    return found._replace(header=("index",) * indexed + found.header, places=places)
