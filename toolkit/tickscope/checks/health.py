"""A day's health at a glance: three figures and a timeline."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.checks.result import Result
from tickscope.engine import PlayClock, Replay
from tickscope.model import SECOND, Array, Phase

STATES = ["matched", "mismatched", "repaired", "missing", "unchecked"]
_LONGEST_WAIT = 120 * SECOND
"""In continuous trading, a longer stretch of events between two snapshots is not proved by them."""


class Health(NamedTuple):
    passed: float
    """The share of compared snapshots that passed before any repair; NaN if none was compared. 99% is the usual bar."""
    anomalies: dict[str, int]
    """Events that could not have happened as written, by phase."""
    degraded: float
    """The share of trading time next to a snapshot that disagreed."""


def health(replay: Replay, anomalous: Array, compared: Array, failed: Array) -> Health:
    phases = replay.market.phases.at(replay.events.time[anomalous])
    anomalies = {
        Phase(phase).label: int(count) for phase, count in zip(*np.unique(phases, return_counts=True), strict=True)
    }
    clock = PlayClock.of(replay)
    start, end = (clock.played(np.clip(times, clock.start, clock.end)) for times in _degraded_times(replay))
    degraded = float((end - start).sum() / clock.length) if clock.length else float(len(start) > 0)
    return Health(float(1 - failed.sum() / compared.sum()) if compared.any() else np.nan, anomalies, degraded)


def _degraded_times(replay: Replay) -> tuple[Array, Array]:
    timeline, spans = replay.timeline, replay.trust.degraded
    stop = np.where(spans.stop > timeline.size, replay.span[1], timeline.time_at(np.minimum(spans.stop, timeline.size)))
    return timeline.time_at(spans.start), stop


def timeline(replay: Replay, results: dict[str, Result], compared: Array, failed: Array) -> pd.DataFrame:
    """Each stretch takes the verdict of the snapshot that ends it. What a repair touched lasts until one agrees."""
    first, last = replay.span
    rows = np.flatnonzero(compared)
    stamps = np.clip(replay.snapshots.time[rows], first, last)
    gaps = [(s.position, s.until) for s in results["sequence"].symptoms if s.field == "gap"]
    missing = replay.timeline.time_at(np.array(gaps, np.int64).reshape(-1, 2))
    missing[:, 1] = np.maximum(missing[:, 1], missing[:, 0] + 1_000_000)
    edges = np.unique(np.concatenate([[first, max(last, first + 1)], stamps, missing.ravel()]))
    start, end = edges[:-1], edges[1:]

    next_row = np.searchsorted(stamps, end)
    repaired = np.append(False, replay.alignment.mismatched[rows] & replay.alignment.repairs & replay.has_orders)
    clock = PlayClock.of(replay)
    waits = np.diff(clock.played(np.concatenate([[first], stamps, [last]])))
    busy = np.diff(replay.position_at(np.concatenate([[first], stamps, [last]]))) > 0
    unproved = (waits > _LONGEST_WAIT) & busy
    unproved[-1] = True
    in_gap = np.searchsorted(np.sort(missing[:, 0]), start, "right") > np.searchsorted(
        np.sort(missing[:, 1]), start, "right"
    )
    state = np.select(
        [in_gap, np.append(failed[rows], False)[next_row], repaired[next_row], unproved[next_row]], [3, 1, 2, 4], 0
    )
    opens = np.diff(state, prepend=-1) != 0
    start, end = start[opens], end[np.roll(opens, -1)]
    columns = {
        "start": replay.instrument.timestamps(start),
        "end": replay.instrument.timestamps(end),
        "state": pd.Categorical.from_codes(state[opens], STATES),
        "position": replay.position_at(start),
    }
    return pd.DataFrame(columns)
