"""The trust timeline: how each stretch of the day checked out, with marks for findings and dives."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from tickscope.analysis import find_dives
from tickscope.checks import run_checks
from tickscope.engine import Moment, PlayClock, Replay, moment_at
from tickscope.model import SECOND, Array
from tickscope.views.look import Look

KINDS = ("matched", "unchecked", "repaired", "mismatched", "missing", "finding", "dive")
"""In the order in which they are drawn, so that the worse lies on top."""

_BACKDROPS = KINDS[:2]
_SLOTS = 150
_HINDSIGHT = 300 * SECOND
"""How long after a trough it can be known to have been one."""
_MARKS: WeakKeyDictionary[Replay, pd.DataFrame] = WeakKeyDictionary()


def trust_marks(look: Look, span: tuple[int, int], until: Moment | None = None) -> list[dict[str, Any]]:
    """Marks within a span, as known at `until`. Those of one kind that would overlap on screen become one."""
    replay, (first, last) = look.replay, span
    if replay not in _MARKS:
        _MARKS[replay] = _all_marks(replay)
    marks, clock, stop = _MARKS[replay], PlayClock.of(replay), last if until is None else min(last, until.time)
    point = marks["kind"] >= KINDS.index("finding")
    shown = np.where(point, marks["time"].between(first, stop), (marks["end"] > first) & (marks["time"] < stop))
    dive = marks["kind"] == KINDS.index("dive")
    shown &= ~dive | (marks["end"] + _HINDSIGHT * (until is not None) <= stop)
    marks = marks[shown & (until is None or marks["position"] <= until.position)]
    played = clock.played(np.append(span, marks["time"].clip(lower=first)))
    slot = (played[2:] - played[0]) // max((played[1] - played[0]) // _SLOTS, 1)
    merged = marks.groupby([marks["kind"], slot]).agg(
        time=("time", "first"), end=("end", "max"), p=("position", "first"), text=("text", "first"), n=("end", "size")
    )
    found = []
    for (code, _), time, end, position, text, count in merged.itertuples():
        kind = KINDS[code]
        # The same moment as the mark's row gives to `seek`, unless it began before the span.
        start, position = moment_at(replay, position, time) if time >= first else (first, replay.position_at(first))
        label = f"{replay.instrument.clock_text(max(time, first))} {look.say(kind)}{': ' * bool(text)}{text}"
        found.append(
            {
                "kind": kind,
                "t": start - look.origin,
                "end": (start if kind in ("finding", "dive") else min(end, stop)) - look.origin,
                "p": int(position),
                "label": label + look.say("and_more", count=count - 1) * (count > 1),
                "backdrop": kind in _BACKDROPS,
            }
        )
    return found


def _all_marks(replay: Replay) -> pd.DataFrame:
    report, falls = run_checks(replay), find_dives(replay)
    spans, errors = report.timeline, report.findings[report.findings["severity"] == "error"]

    def rows(table: pd.DataFrame, kind: Any, start: str, end: str, text: Any = "") -> pd.DataFrame:
        columns = {"time": _times(table[start]), "end": _times(table[end]), "position": table["position"].to_numpy()}
        return pd.DataFrame({**columns, "kind": kind, "text": text})

    parts = [
        rows(spans, [KINDS.index(state) for state in spans["state"]], "start", "end"),
        rows(errors, KINDS.index("finding"), "time", "end", errors["message"].to_numpy()),
        rows(falls, KINDS.index("dive"), "start", "trough", [f"−{drop:.2%}" for drop in falls["drop"]]),
    ]
    return pd.concat(parts).sort_values("time", kind="stable", ignore_index=True)


def _times(stamps: pd.Series) -> Array:
    return stamps.dt.tz_localize(None).to_numpy("datetime64[ns]").view(np.int64)
