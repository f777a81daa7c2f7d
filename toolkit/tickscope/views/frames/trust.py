"""The trust timeline: how each stretch of the day checked out, with marks for findings and dives."""

import numpy as np
import pandas as pd

from tickscope.analysis import find_dives
from tickscope.checks import run_checks
from tickscope.engine import Moment, PlayClock, Replay, moment_at, per_day
from tickscope.language import using
from tickscope.model import SECOND
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.frames.time_window import TimeWindow
from tickscope.views.theme import Json

_COLOURS = {
    "matched": "good",
    "unchecked": "grid",
    "repaired": "warning",
    "mismatched": "error",
    "missing": "text",
    "finding": "error",
    "dive": "text",
}
"""Each kind of mark and its colour in a figure, in the order in which they are drawn, so that the worse lies on top."""

_KINDS = pd.CategoricalDtype(list(_COLOURS), ordered=True)
_BACKDROPS = ("matched", "unchecked")
_SYMBOLS = {"finding": "diamond", "dive": "triangle-down"}
"""The kinds that mark a moment. The others mark a span."""
_SLOTS = 150
"""How many marks of one kind fit side by side."""
_HINDSIGHT = 300 * SECOND
"""How long after a trough it can be known to have been one."""


def trust_marks(fmt: Formatter, span: tuple[int, int], until: Moment | None = None) -> list[Json]:
    """Marks within a span, as known at `until`. Those of one kind that would overlap on screen become one."""
    replay, (first, last) = fmt.replay, span
    marks, stop = _all_marks(replay, fmt.language, fmt.units), last if until is None else min(last, until.time)
    overlapping = (marks["end"] > first) & (marks["time"] < stop)
    shown = np.where(marks["kind"].isin(_SYMBOLS), marks["time"].between(first, stop), overlapping)
    shown &= (marks["kind"] != "dive") | (marks["end"] + (_HINDSIGHT if until else 0) <= stop)
    marks = marks[shown & (until is None or marks["position"] <= until.position)]

    played = PlayClock.of(replay).played(np.append(span, marks["time"].clip(lower=first)))
    slot = (played[2:] - played[0]) // max((played[1] - played[0]) // _SLOTS, 1)
    merged = marks.groupby([marks["kind"], slot], observed=True).agg(
        time=("time", "first"), end=("end", "max"), p=("position", "first"), text=("text", "first"), n=("end", "size")
    )
    found = []
    for (kind, _), time, end, position, text, count in merged.itertuples():
        # The same moment as the mark's row gives to `seek`, unless it began before the span.
        start, position = moment_at(replay, position, time) if time >= first else (first, replay.position_at(first))
        label = f"{replay.instrument.clock_text(max(time, first))} {fmt.say(kind)}" + (f": {text}" if text else "")
        found.append(
            {
                "kind": kind,
                "t": start - fmt.origin,
                "end": (start if kind in _SYMBOLS else min(end, stop)) - fmt.origin,
                "p": int(position),
                "label": label + fmt.say("and_more", count=count - 1) if count > 1 else label,
                "backdrop": kind in _BACKDROPS,
            }
        )
    return found


def trust_figure(fmt: Formatter) -> Json:
    window, traces = TimeWindow(fmt), []
    marks = trust_marks(fmt, (window.start, window.end))
    for kind in dict.fromkeys(mark["kind"] for mark in marks):
        own, colour = [mark for mark in marks if mark["kind"] == kind], getattr(fmt.colours, _COLOURS[kind])
        starts, ends = (window.x([fmt.origin + mark[name] for mark in own]) for name in ("t", "end"))
        trace: Json = {"type": "scatter", "name": fmt.say(kind), "hoverinfo": "text"}
        if kind in _SYMBOLS:
            marker = {"symbol": _SYMBOLS[kind], "size": 11, "color": colour}
            labels = [theme.plain(mark["label"]) for mark in own]
            trace.update(x=starts, y=[1.4] * len(own), hovertext=labels, mode="markers", marker=marker)
        else:
            top = 0.6 if kind in _BACKDROPS else 1
            x = [corner for a, b in zip(starts, ends, strict=True) for corner in (a, a, b, b, a, None)]
            trace.update(x=x, y=[0, top, top, 0, 0, None] * len(own), mode="lines", fill="toself", fillcolor=colour)
            trace.update(line={"color": colour, "width": 1}, text=fmt.say(kind))
        traces.append(trace)
    xaxis, yaxis = theme.axis(fmt.colours, **theme.time_axis(fmt.replay)), {"visible": False, "range": [0, 1.8]}
    return {"data": traces, "layout": theme.layout(fmt.colours, xaxis=xaxis, yaxis=yaxis, showlegend=True)}


@per_day
def _all_marks(replay: Replay, language: str, units: str) -> pd.DataFrame:
    report, falls = run_checks(replay), find_dives(replay)
    with using(language, units):
        spans, errors = report.timeline, report.findings[report.findings["severity"] == "error"]
    parts = [
        spans.assign(time=spans["start"], kind=spans["state"].astype(str), text=""),
        errors.assign(kind="finding", text=errors["message"]),
        falls.assign(time=falls["start"], end=falls["trough"], kind="dive", text=falls["drop"].map("−{:.2%}".format)),
    ]
    whole_numbers = dict.fromkeys(("time", "end", "position"), np.int64)
    marks = pd.concat([part[[*whole_numbers, "kind", "text"]].astype(whole_numbers) for part in parts])
    return marks.astype({"kind": _KINDS}).sort_values("time", kind="stable", ignore_index=True)
