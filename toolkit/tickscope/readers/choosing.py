"""Sort one symbol-day's rows by file, and choose among files that tell the same thing."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tickscope.model import Events, Kind, flag
from tickscope.readers.layout import Layout
from tickscope.readers.names import SymbolDay
from tickscope.readers.parts import Origin, Rows
from tickscope.readers.times import midnight_of

Files = dict[int, list[Any]]
"""Rows by the number of their file."""


def by_file(day: SymbolDay, rows: Mapping[SymbolDay, Sequence[Rows]]) -> tuple[Files, Files]:
    ticks: Files = defaultdict(list)
    shown: Files = defaultdict(list)
    for key, parts in rows.items():
        shift = 0 if key.date else midnight_of(day.date)
        for part in parts:
            if shift:
                part = part.replace(time=part.time + shift)
                if isinstance(part, Events):
                    part = part.replace(received=part.received + shift * (part.received != 0))
            edges = [0, *(np.flatnonzero(part.source[1:] != part.source[:-1]) + 1), part.size] if part.size else []
            for start, stop in pairwise(edges):
                files = ticks if isinstance(part, Events) else shown
                files[int(part.source[start])].append(part.take(slice(start, stop)))
    return dict(ticks), dict(shown)


def drop_copies(ticks: Files, shown: Files, origins: list[Origin]) -> list[str]:
    """Keep one of identical files, and one layout where several give the whole day, as Shanghai's two feeds do."""
    notes = []
    seen: dict[tuple[str, Layout], int] = {}
    for number in sorted({*ticks, *shown}):
        origin = origins[number]
        if origin.checksum and seen.setdefault((origin.checksum, origin.layout), number) != number:
            ticks.pop(number, None), shown.pop(number, None)
            notes.append(f"Left out a second copy of {origin.name}.")

    def has(files: list[int], kind: Kind) -> bool:
        return any((part.of(kind) & ~part.has(flag.RESTING)).any() for number in files for part in ticks[number])

    def keep_one(table: Files, groups: list[list[int]], whole: list[list[int]]) -> None:
        if whole and len(groups) > 1:
            best = max(whole, key=lambda files: sum(part.size for number in files for part in table[number]))
            dropped = [number for files in groups if files is not best for number in files]
            if lost := [origins[n].name for n in dropped if table is shown or n not in shown]:
                kept = ", ".join(origins[number].name for number in best)
                notes.append(f"Left out {', '.join(lost)}: the same day is read from {kept}.")
            for number in dropped:
                del table[number]

    groups = _by_layout([number for number in ticks if origins[number].layout.kind != "resting"], origins)
    if len(groups) > 1:
        keep_one(ticks, groups, [files for files in groups if has(files, Kind.ADD) and has(files, Kind.TRADE)])
    groups = _by_layout([number for number in shown if "bid_price" in origins[number].fields], origins)
    keep_one(shown, groups, groups)
    return notes


def _by_layout(numbers: list[int], origins: list[Origin]) -> list[list[int]]:
    groups = defaultdict(list)
    for number in numbers:
        groups[origins[number].layout.name].append(number)
    return list(groups.values())


def leading_layout(ticks: Files, shown: Files, origins: list[Origin]) -> Layout:
    """The layout of the orders, or else of the trades, or else of the snapshots."""
    flow = [number for number in ticks if origins[number].layout.kind != "resting"]
    orders = [number for number in flow if any(part.of(Kind.ADD).any() for part in ticks[number])]
    leading = origins[(orders or flow or list(shown) or list(ticks))[0]].layout
    cancel_qty = next(filter(None, (origins[number].layout.cancel_qty for number in flow)), None)
    return leading if cancel_qty == leading.cancel_qty else replace(leading, cancel_qty=cancel_qty)
