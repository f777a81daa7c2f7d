"""Which stretches of a day can be trusted, and how finely."""

from enum import StrEnum
from typing import Any, NamedTuple

import numpy as np

from tickscope.engine.effects import ANONYMOUS
from tickscope.engine.placement import Verdict
from tickscope.engine.timeline import Timeline
from tickscope.model import Array


class Precision(StrEnum):
    ORDERS = "order by order"
    LEVELS = "level totals"
    SNAPSHOTS = "snapshots only"
    TRADES = "trades only"


class Spans(NamedTuple):
    """Ascending, separate ranges of positions, each from `start` up to but not including `stop`."""

    start: Array
    stop: Array

    @classmethod
    def merged(cls, start: Array, stop: Array) -> "Spans":
        """Join ranges, given by ascending start, where they touch."""
        stop = np.maximum.accumulate(stop)
        opens = np.append(True, start[1:] > stop[:-1])[: len(start)]
        return cls(start[opens], stop[np.roll(opens, -1)])

    def holds(self, position: Any) -> Any:
        """Whether a position, or each of an array of positions, lies in one of the ranges."""
        return np.searchsorted(self.start, position, "right") > np.searchsorted(self.stop, position, "right")

    def overlaps(self, start: Any, stop: Any) -> Any:
        """Whether any position from `start` to `stop`, both included, lies in one of the ranges."""
        return np.searchsorted(self.start, stop, "right") > np.searchsorted(self.stop, start, "right")


def degraded_spans(verdict: Array, position: Array, end: int) -> Spans:
    """From the last snapshot that agreed before each mismatch to the first that agrees after it."""
    compared = verdict != Verdict.SKIPPED
    around = np.concatenate([[-1], position[compared], [end + 1]])
    failed = np.flatnonzero(verdict[compared] == Verdict.MISMATCHED)
    at = around[failed + 1]
    return Spans.merged(np.minimum(around[failed] + 1, at), np.maximum(around[failed + 2], at + 1))


def anonymous_spans(effects: Array, timeline: Timeline) -> Spans:
    """Where some level holds anonymous volume."""
    numbers = np.flatnonzero(effects["order"] == ANONYMOUS)
    holding = np.cumsum(effects["change"][numbers]) > 0
    position = np.append(timeline.position_of_effect(numbers), timeline.size + 1)
    flips = np.diff(holding.astype(np.int8), prepend=0, append=0)
    return Spans.merged(position[flips > 0], position[flips < 0])
