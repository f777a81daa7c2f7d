"""Find the sequence numbers that are missing from whole channels."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np
import pandas as pd

from tickscope.batch.spill import Spill
from tickscope.model import DAY, Events, Feed, Gap, Ordering
from tickscope.readers import Layout, Part, SymbolDay

MOST_GAPS = 1000
"""Losses come in a few bursts. With more holes than this, or than one in `_NUMBERS_PER_GAP`, symbols were left out."""
_FEW_GAPS, _NUMBERS_PER_GAP = 10, 500
_BLOCK_BITS, _BLOCKS = 22, 1024
"""Numbers are sorted a block at a time. No channel counts beyond the last block."""


class Channel(NamedTuple):
    layout: str
    """Shanghai's two feeds number the same channel differently."""
    date: dt.date | None
    number: int


class Channels:
    """Watches the parts of a pass. After `finish`, `marked` gives a feed the gaps of its channel."""

    def __init__(self, scratch: IO[bytes]) -> None:
        self._spill: Spill[tuple[Channel, int]] = Spill(scratch)
        self._members: dict[Channel, set[SymbolDay]] = defaultdict(set)
        self._gaps: dict[SymbolDay, list[tuple[Channel, list[Gap]]]] = defaultdict(list)

    def add(self, part: Part, layout: Layout) -> None:
        events = part.rows
        if not isinstance(events, Events) or layout.ordering not in (None, Ordering.SHARED):
            return
        numbered = (events.seq > 0) & (events.seq < _BLOCKS << _BLOCK_BITS)
        rows = slice(None) if numbered.all() else numbered
        seq, (channel, numbers) = events.seq[rows], pd.factorize(part.channel[rows])
        # Channel, symbol-day and block are packed into one integer, so that one call groups the rows by all three.
        key, codes = pd.factorize((channel * len(part.days) + part.day[rows]) * _BLOCKS + (seq >> _BLOCK_BITS))
        keys = []
        for code in codes.tolist():
            pair, block = divmod(code, _BLOCKS)
            day = part.days[pair % len(part.days)]
            keys.append((Channel(layout.name, day.date, int(numbers[pair // len(part.days)])), block))
            self._members[keys[-1][0]].add(day)
        if keys:
            self._spill.add(keys, key, {"seq": seq, "time": events.time[rows]})

    def finish(self) -> None:
        self._spill.flush()
        blocks = defaultdict(list)
        for channel, block in self._spill.keys():  # noqa: SIM118
            blocks[channel].append(block)
        for channel, members in self._members.items():
            # One symbol's own consecutive numbers show their gaps to the sequence check directly.
            if len(members) > 1 and (gaps := self._gaps_in(channel, sorted(blocks[channel]))):
                for day in members:
                    self._gaps[day].append((channel, gaps))

    def _gaps_in(self, channel: Channel, blocks: list[int]) -> list[Gap]:
        """No gaps unless the numbers are nearly all consecutive, and are not each symbol's or stream's own count."""
        gaps: list[Gap] = []
        rows, present = 0, 0  # a number that repeats is present once
        before = np.empty((2, 0), np.int64)  # the last number of the block before, and its time
        for block in blocks:
            [columns] = self._spill.read((channel, block))
            order = np.argsort(columns["seq"], kind="stable")
            seq, time = np.append(before[0], columns["seq"][order]), np.append(before[1], columns["time"][order])
            steps = np.diff(seq)
            holes = np.flatnonzero(steps > 1)
            if len(gaps) + len(holes) > MOST_GAPS:
                return []
            gaps += [Gap(int(seq[i]) + 1, int(seq[i + 1]) - 1, *sorted(time[i : i + 2].tolist())) for i in holes]
            rows, present = rows + len(order), present + len(order) - int(np.count_nonzero(steps == 0))
            before = np.array([seq[-1:], time[-1:]])
        missing = sum(gap.last - gap.first + 1 for gap in gaps)
        few = len(gaps) <= max(min(_FEW_GAPS, present // 10), present // _NUMBERS_PER_GAP)
        return gaps if few and missing <= present and rows <= 1.02 * present else []

    def marked(self, feed: Feed, keys: Iterable[SymbolDay]) -> Feed:
        """`keys` are those under which the pass gave this feed's rows."""
        found = set()
        for channel, gaps in (each for key in keys for each in self._gaps.get(key, ())):
            if feed.ordering is Ordering.SHARED and channel.layout in feed.layout.split(" + "):
                # Rows without a date lie on 1970-01-01 until their day is assembled.
                shift = feed.instrument.midnight - feed.instrument.instant(0) if gaps[0].start < DAY else 0
                found |= {gap._replace(start=gap.start + shift, end=gap.end + shift) for gap in gaps}
        return replace(feed, gaps=tuple(sorted(found | set(feed.gaps)))) if found else feed
