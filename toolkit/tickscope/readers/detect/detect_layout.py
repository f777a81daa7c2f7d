"""Tell a file's layout from its header."""

import re
from functools import lru_cache
from typing import NamedTuple

from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import LEVEL_FIELDS, plain

_CHINESE = "一二三四五六七八九十"
_PLACEHOLDER = re.compile(r"\{(|0|00|01|一)\}")
MOST_LEVELS = 1000


class Candidates(NamedTuple):
    """The layouts to try: a user's own, and then the built-in ones."""

    own: tuple[Layout, ...]
    built_in: tuple[Layout, ...]
    last_resort: tuple[Layout, ...] = ()
    """For a table with levels that none of the others can read."""


class LayoutMatch(NamedTuple):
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


def spellings(column: ColumnName) -> tuple[str, ...]:
    """The header names that a column may have."""
    return (column,) if isinstance(column, str) else column if isinstance(column, tuple) else ()


@lru_cache(maxsize=8192)
def level_name(name: str, level: int) -> str:
    """The header name of a level, counted from 0."""
    numbers = {"": str(level + 1), "0": str(level), "00": f"{level:02}", "01": f"{level + 1:02}"}
    numbers["一"] = _CHINESE[level : level + 1] or "?"
    return _PLACEHOLDER.sub(lambda found: numbers[found[1]], name)


@lru_cache(maxsize=8192)
def bare(name: str) -> str:
    """A header name without what varies between copies of one file."""
    return re.sub(r"[\s_\-\ufeff\"]|\(.*\)", "", plain(name)).casefold()


@lru_cache(maxsize=1024)
def match(layout: Layout, header: tuple[str, ...]) -> LayoutMatch:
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
                    if len(found) == 1:
                        lists.add(field)
                break
        if found:
            places[field] = tuple(found)
    excluded = any(find(name) is not None for name in layout.unless) or None in map(find, layout.only_with)
    return LayoutMatch(layout, header, {} if excluded else places, frozenset(lists))


@lru_cache(maxsize=256)
def best_match(layouts: Candidates, header: tuple[str, ...]) -> LayoutMatch | None:
    """The layout that explains most of a header, whether or not it finds all that it needs. A user's own come first."""
    own = [match(layout, header)._replace(strict=True) for layout in layouts.own if not layout.filename]
    if whole := [found for found in own if not found.lacking]:
        return max(whole, key=rank)
    if near := [found for found in own if found.is_near]:
        return max(near, key=rank)
    by_header = (one for one in layouts.built_in if not (one.filename or one.recording))
    best = max([*own, *(match(one, header) for one in by_header)], key=rank, default=None)
    if best and not best.lacking and (best.layout.has_events or best.layout.has_queues or "bid_price" in best.places):
        return best
    with_levels = (found for one in layouts.last_resort if "bid_price" in (found := match(one, header)).places)
    return next((found for found in with_levels if not found.lacking), best)


def rank(found: LayoutMatch) -> tuple[bool, int, bool, float]:
    """Higher is better. A layout that finds all it needs yields only to one that the file more evidently has."""
    whole = not found.lacking
    return whole or found.is_near, len(found.places), whole, len(found.places) / len(found.layout.columns)
