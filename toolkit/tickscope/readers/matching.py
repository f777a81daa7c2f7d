"""Tell a file's layout from its header."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from tickscope.readers.layout import Column, Layout
from tickscope.readers.names import plain
from tickscope.readers.vocabulary import FIELDS, LEVEL_FIELDS, SAVED_FACTS

_CHINESE = "一二三四五六七八九十"
_PLACEHOLDER = re.compile(r"\{(|0|00|一)\}")
MOST_LEVELS = 1000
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


class Tiers(NamedTuple):
    """The layouts to try."""

    own: Sequence[Layout]
    built_in: Sequence[Layout]


class Match(NamedTuple):
    """Where a layout's fields stand in one header."""

    layout: Layout
    header: tuple[str, ...]
    places: dict[str, tuple[int, ...]]
    """One position for a field, or one for each level."""
    lists: frozenset[str]
    """The fields whose levels share one cell."""
    strict: bool = False
    """Whether every column is needed, so that a slip in a user's own layout does not pass for an absent column."""

    @property
    def lacking(self) -> list[str]:
        """The fields that a replay cannot do without and the header does not have."""
        needed = list(self.layout.columns if self.strict else self.layout.required)
        if self.layout.has_snapshots and not self.strict:
            levels = ("bid_price", "bid_qty", "ask_price", "ask_qty")
            with_levels = any(name in self.places for name in levels) or "last_price" not in self.layout.columns
            needed += levels if with_levels else ["last_price"]
        return [name for name in needed if name not in self.places]

    @property
    def is_near(self) -> bool:
        """Whether the file is evidently of this layout, though it lacks a column."""
        usual = min(len(self.layout.columns), 12)
        return len(self.lacking) == 1 and len(self.places) >= max(4, 0.6 * usual)

    @property
    def used(self) -> list[int]:
        return sorted({place for places in self.places.values() for place in places})


def spellings(column: Column) -> tuple[str, ...]:
    """The header names that a column may have."""
    return (column,) if isinstance(column, str) else column if isinstance(column, tuple) else ()


def level_name(name: str, level: int) -> str:
    """The header name of a level, counted from 0."""
    numbers = {"": str(level + 1), "0": str(level), "00": f"{level:02}", "一": _CHINESE[level : level + 1] or "?"}
    return _PLACEHOLDER.sub(lambda found: numbers[found[1]], name)


@lru_cache(maxsize=8192)
def bare(name: str) -> str:
    """A header name without what varies between copies of one file."""
    return re.sub(r"[\s_\-\ufeff\"]|\(.*\)", "", plain(name)).casefold()


@lru_cache(maxsize=1024)
def match(layout: Layout, header: tuple[str, ...]) -> Match:
    """Find each of a layout's fields in a header."""
    exact = {name: place for place, name in reversed(list(enumerate(header)))}
    loose = {bare(name): place for name, place in exact.items()}
    places = {}
    lists: set[str] = set()

    def find(name: str) -> int | None:
        return exact.get(name, loose.get(bare(name)))

    for field, column in layout.columns.items():
        found = []
        if isinstance(column, int | range):
            found = [place for place in ([column] if isinstance(column, int) else column) if place < len(header)]
        for name in spellings(column):
            numbered = bool(_PLACEHOLDER.search(name))
            for level in range(MOST_LEVELS if numbered else 1):
                if (place := find(level_name(name, level) if numbered else name)) is None:
                    break
                found.append(place)
            if found:
                if field in LEVEL_FIELDS and not numbered:
                    found = [place for place, other in enumerate(header) if other == header[found[0]]]
                    lists |= {field} if len(found) == 1 else set()
                break
        if found:
            places[field] = tuple(found)
    excluded = any(find(name) is not None for name in layout.unless)
    return Match(layout, header, {} if excluded else places, frozenset(lists))


def best_match(tiers: Tiers, header: tuple[str, ...]) -> Match | None:
    """The layout that explains most of a header, whether or not it finds all that it needs. A user's own come first."""
    own = [match(layout, header)._replace(strict=True) for layout in tiers.own if not layout.filename]
    if whole := [found for found in own if not found.lacking]:
        return max(whole, key=rank)
    if near := [found for found in own if found.is_near]:
        return max(near, key=rank)
    return max([*own, *(match(one, header) for one in tiers.built_in if not one.filename)], key=rank, default=None)


def rank(found: Match) -> tuple[bool, int, bool, float]:
    """Higher is better. A layout that finds all it needs yields only to one that the file more evidently has."""
    whole = not found.lacking
    return whole or found.is_near, len(found.places), whole, len(found.places) / len(found.layout.columns)


def explain(found: Match) -> str:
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
