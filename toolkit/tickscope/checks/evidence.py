"""What the detectors of causes work from, and what they return."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tickscope.checks.incidents import Incident
from tickscope.checks.result import Symptom
from tickscope.engine import ANONYMOUS, Replay
from tickscope.model import MISSING, Array


class Diagnosis(NamedTuple):
    cause: str
    sentence: str
    event: int = MISSING
    """The row to look at, where one is to blame."""


class Evidence:
    """An incident, and what several detectors need to know about it."""

    def __init__(self, replay: Replay, incident: Incident, first_add: Callable[[int], int]) -> None:
        self.replay, self.incident, self.first_add = replay, incident, first_add
        self.events = replay.events
        self.failed = [k for k in incident.snapshots if replay.alignment.compared[k]]

    def before(self, k: int) -> int:
        """The compared snapshot before this one, or MISSING."""
        earlier = np.flatnonzero(
            self.replay.alignment.compared[:k] | (self.replay.alignment.placements["verdict"][:k] > 0)
        )
        return int(earlier[-1]) if len(earlier) else MISSING

    def offsets(self, k: int) -> Array:
        """The trades and shares that the snapshots had counted beyond the data's, as of snapshot `k`."""
        placed = self.replay.alignment.placements[k]
        return np.array([placed["trades_offset"], placed["volume_offset"]]) * (k != MISSING)

    @cached_property
    def run(self) -> list[int]:
        """The first unbroken run of failed snapshots, with the compared ones on either side of it (or MISSING)."""
        compared = np.flatnonzero(self.replay.alignment.compared)
        rank = np.searchsorted(compared, self.failed)
        count = int(np.count_nonzero(rank - rank[0] == np.arange(len(rank))))
        after = int(compared[min(rank[count - 1] + 1, len(compared) - 1)])
        return [self.before(self.failed[0]), *self.failed[:count], after]

    @cached_property
    def uncounted(self) -> tuple[int, int]:
        """The trades and shares that the snapshots gained on the data during the incident."""
        if not self.failed:
            return 0, 0
        trades, volume = self.offsets(self.run[-1]) - self.offsets(self.run[0])
        return int(trades), int(volume)

    @cached_property
    def rows(self) -> Array:
        """The events that the first failed snapshots could newly have seen, and those that were flagged."""
        flagged = [symptom.event for symptom in self.incident.symptoms if symptom.event != MISSING]
        if not self.failed:
            return np.array(flagged, np.int64)
        start = 0 if self.run[0] == MISSING else self.replay.alignment.placements["after"][self.run[0]]
        return np.union1d(np.arange(start, self.replay.alignment.window[self.run[-2], 1]), flagged).astype(np.int64)

    @cached_property
    def net(self) -> dict[int, int]:
        """By level: the shares that the snapshots showed beyond the rebuild, after repairs that undid each other."""
        net: Counter[int] = Counter()
        symptoms = self.incident.of("book")
        for symptom in symptoms:
            if self.replay.alignment.repairs or symptom.snapshot == symptoms[0].snapshot:
                net[symptom.level] += (symptom.expected - symptom.actual) * symptom.field.endswith("qty")
        return {level: change for level, change in net.items() if change}

    def queue_before(self, symptom: Symptom) -> tuple[Array, Array]:
        """The named orders and sizes at a level, just before a snapshot's repair."""
        timeline = self.replay.timeline
        position = timeline.position_after(self.replay.alignment.placements["after"][symptom.snapshot] - 1)
        orders, qty = self.replay.log.queues.queue(symptom.level, timeline.effect_end[position])
        return orders[orders != ANONYMOUS], qty[orders != ANONYMOUS]
