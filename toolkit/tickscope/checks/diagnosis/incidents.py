"""Gather symptoms into incidents, one for each fault, however far apart in the day it shows."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field

import numpy as np

from tickscope.checks.diagnosis.side_totals import Shift
from tickscope.checks.result import Check, Sign, Symptom
from tickscope.engine import Replay
from tickscope.model import ASK, BID, MISSING, Array, Phase


@dataclass
class Incident:
    symptoms: list[Symptom] = field(default_factory=list)
    """In order of position."""
    shifts: list[Shift] = field(default_factory=list)

    @classmethod
    def joined(cls, incidents: list["Incident"]) -> "Incident":
        symptoms = sorted((symptom for each in incidents for symptom in each.symptoms), key=Symptom.sort_key)
        return cls(symptoms, [shift for each in incidents for shift in each.shifts])

    def of(self, *kinds: Check | Sign) -> list[Symptom]:
        """The symptoms of these checks or signs."""
        return [symptom for symptom in self.symptoms if symptom.sign in kinds or symptom.check in kinds]

    def split(self, replay: Replay, positions: range) -> tuple["Incident", "Incident"]:
        """The part at these positions, and the rest."""
        inside, outside = Incident(), Incident()
        for symptom in self.symptoms:
            (inside if int(symptom.position) in positions else outside).symptoms.append(symptom)
        for shift in self.shifts:
            (inside if int(replay.snapshot_position[shift.first]) in positions else outside).shifts.append(shift)
        return inside, outside

    @property
    def snapshots(self) -> list[int]:
        return sorted({symptom.snapshot for symptom in self.symptoms} - {MISSING})


class _Groups:
    """A union-find: keys that have been linked, directly or not, have one root."""

    def __init__(self) -> None:
        self._parent: dict[Hashable, Hashable] = {}

    def root(self, key: Hashable) -> Hashable:
        while (parent := self._parent.get(key, key)) != key:
            self._parent[key] = self._parent.get(parent, parent)
            key = parent
        return key

    def link(self, one: Hashable, other: Hashable) -> None:
        self._parent[self.root(one)] = self.root(other)


def gather(replay: Replay, everything: Incident) -> list[Incident]:
    """Symptoms share an incident if they fall between the same two snapshots, or one explains the other."""
    symptoms, shifts, groups = everything.symptoms, everything.shifts, _Groups()
    if symptoms or shifts:
        for one, other in _Links(replay, symptoms, shifts).all():
            groups.link(one, other)
    incidents: dict[Hashable, Incident] = defaultdict(Incident)
    for i, symptom in enumerate(symptoms):
        incidents[groups.root(i)].symptoms.append(symptom)
    for shift in shifts:
        incidents[groups.root(shift)].shifts.append(shift)
    return list(incidents.values())


def in_view(replay: Replay, level: int | Array, rows: Array) -> Array:
    """Whether each of these snapshots reaches as deep as a level, or as its own one of an array of levels."""
    side, price = replay.log.levels["side"][level], replay.log.levels["price"][level]
    if not replay.snapshots.depth:
        return np.zeros(len(rows), bool)
    deepest, full = replay.snapshots.price[rows, side, -1], replay.snapshots.qty[rows, side, -1] > 0
    return ~full | np.where(side == BID, deepest <= price, deepest >= price)


Link = tuple[Hashable, Hashable]
_REACH = {Sign.TIME_BACKWARDS: 2, Sign.GAP: 1}
"""How many intervals away from such a symptom the snapshot that it spoils can be."""


class _Links:
    """Pairs of keys that belong together. A symptom's key is its number, and a shift is its own key."""

    def __init__(self, replay: Replay, symptoms: list[Symptom], shifts: list[Shift]) -> None:
        self.replay, self.symptoms, self.shifts = replay, symptoms, shifts
        self.compared = np.flatnonzero(replay.alignment.compared)
        # An interval is numbered by the compared snapshot that ends it.
        by_event = np.searchsorted(replay.snapshot_position[self.compared], [s.position for s in symptoms])
        by_snapshot = np.searchsorted(self.compared, [s.snapshot for s in symptoms])
        self.interval: list[int] = np.where([s.snapshot != MISSING for s in symptoms], by_snapshot, by_event).tolist()
        self.levels = [(i, s) for i, s in enumerate(symptoms) if s.check is Check.BOOK]

    def all(self) -> Iterator[Link]:
        yield from self._unrepaired()
        yield from self._by_interval()
        yield from self._by_order()
        yield from self._resurfaced()
        yield from self._by_totals()

    def _unrepaired(self) -> Iterator[Link]:
        """A level or a queue that nothing repaired stays wrong, and fails again whenever it is in view."""
        for i, symptom in enumerate(self.symptoms):
            unrepaired = not self.replay.alignment.repairs and symptom.check in (Check.BOOK, Check.PRIORITY)
            if symptom.check is Check.QUEUE or unrepaired:
                yield i, ("level", symptom.level)

    def _by_interval(self) -> Iterator[Link]:
        """A failed snapshot joins what led up to it and, since a repair can miss, a failure of the next."""
        placed = [(i, s, self.interval[i]) for i, s in enumerate(self.symptoms)]
        failed = {interval for _, s, interval in placed if s.snapshot != MISSING or s.check is Check.AUCTION}
        for interval in failed & {interval + 1 for interval in failed}:
            yield ("interval", interval), ("interval", interval - 1)
        for i, symptom, interval in placed:
            if interval < len(self.compared) or symptom.snapshot != MISSING:
                yield i, ("interval", interval)
            if interval == len(self.compared):
                # With no snapshot to end an interval, only events of one stamp are taken together.
                yield i, ("stamp", int(self.replay.timeline.time_at(symptom.position)))
            reach = _REACH.get(symptom.sign, 0)
            yield from ((i, ("interval", k)) for k in range(interval - reach, interval + reach + 1) if k in failed)

    def _by_order(self) -> Iterator[Link]:
        """Symptoms that concern one order, and those of an unknown order with the snapshot that showed it."""
        # The failed levels, by level and whether it was short, and by side and how much it was short.
        by_level: dict[tuple[int, bool], list[int]] = defaultdict(list)
        by_size: dict[tuple[int, int], list[int]] = defaultdict(list)
        for i, symptom in self.levels:
            by_level[symptom.level, symptom.shortfall > 0].append(i)
            by_size[int(self.replay.log.levels["side"][symptom.level]), symptom.shortfall].append(i)
        gap_of = {symptom.expected: i for i, symptom in enumerate(self.symptoms) if symptom.sign is Sign.GAP}
        events, crossed = self.replay.events, None
        for i, symptom in enumerate(self.symptoms):
            if symptom.order_id:
                yield i, ("order", symptom.order_id)
            if symptom.sign is Sign.CROSSED:
                crossed = i, symptom
            elif crossed and self._comes_of(symptom, crossed[1]):
                yield i, crossed[0]
            if symptom.sign is Sign.UNKNOWN_ID:
                if symptom.order_id in gap_of:
                    yield i, gap_of[symptom.order_id]
                size = (ASK if events.side[symptom.event] < 0 else BID, int(events.qty[symptom.event]))
                showed = by_size[size] if symptom.level == MISSING else by_level[symptom.level, True]
                earlier = bisect_right(showed, self.interval[i], key=self.interval.__getitem__)
                if earlier:
                    yield i, showed[earlier - 1]
            elif symptom.sign in (Sign.SKIPPED_ORDER, Sign.CANCEL_SIZE):
                showed = by_level[symptom.level, False]
                later = bisect_left(showed, self.interval[i], key=self.interval.__getitem__)
                if later < len(showed):
                    yield i, showed[later]

    def _comes_of(self, symptom: Symptom, crossed: Symptom) -> bool:
        """A crossed book makes trades skip the queue while it lasts, and spoils the call if it lasts until one."""
        if symptom.check is Check.AUCTION:
            return self.replay.market.phases.at(self.replay.timeline.time_at(crossed.until)) != Phase.CONTINUOUS
        return symptom.check is Check.PRIORITY and symptom.position <= crossed.until

    def _resurfaced(self) -> Iterator[Link]:
        """A level that left the snapshots' view straight after a repair may come back still wrong."""
        latest: dict[int, int] = {}
        for i, symptom in self.levels:
            before, latest[symptom.level] = latest.get(symptom.level), i
            if before is not None:
                between = self.compared[self.interval[before] + 1 : self.interval[i]]
                if not (len(between) and in_view(self.replay, symptom.level, between).any()):
                    yield i, before

    def _by_totals(self) -> Iterator[Link]:
        """Shares that went missing out of sight join whatever happened then, and the moment when they turn up."""
        waiting: dict[tuple[int, int], list[Shift]] = defaultdict(list)
        troubled = set(self.interval)
        for shift in self.shifts:
            first, settled = np.searchsorted(self.compared, [shift.first, shift.settled]).tolist()
            yield from ((shift, ("interval", k)) for k in range(first, min(settled, first + 2) + 1) if k in troubled)
            if opposite := waiting[shift.side, -shift.change]:
                yield shift, opposite.pop()
            else:
                waiting[shift.side, shift.change].append(shift)
