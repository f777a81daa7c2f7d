"""Palettes, and the styling that all figures share. Everything here is plain data, so Plotly need not be imported."""

import html
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from tickscope.engine import PlayClock, Replay
from tickscope.language import Message
from tickscope.model import Array

Json = dict[str, Any]
"""Plain data on its way to or from a browser, such as a Plotly figure, trace or axis."""

FONT = 'system-ui, -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif'
PALETTES = ("auto", "red-up", "green-up", "colorblind")
THEMES = ("light", "dark")

_NOT_A_CHOICE = Message(
    "{parameter} must be one of {choices}, not {value!r}", "{parameter} 必须是 {choices} 之一，不能是 {value!r}"
)


class Palette(NamedTuple):
    """Colours as "#rrggbb". `buy` also means a bid or a rise, and `sell` an offer or a fall."""

    buy: str
    sell: str
    paper: str
    raised: str
    """Behind controls and headings."""
    grid: str
    text: str
    muted: str
    accent: str
    good: str
    """Agreement with a snapshot. It is not green, which means a side."""
    warning: str
    error: str
    note: str
    mark: str
    """A user's marks."""

    @property
    def lines(self) -> list[str]:
        """For lines that have no side."""
        return [self.accent, self.warning, self.note, self.mark, self.error, self.muted]


_LIGHT_AND_DARK = {
    "paper": ("#ffffff", "#12161c"),
    "raised": ("#f5f7fa", "#1a2029"),
    "grid": ("#e4e8ee", "#28303c"),
    "text": ("#1b2430", "#e2e7ee"),
    "muted": ("#616d7e", "#909cad"),
    "accent": ("#2f62d9", "#6c9bff"),
    "good": ("#8fb0e6", "#3d5f99"),
    "warning": ("#b57900", "#e8b339"),
    "error": ("#b0127a", "#ff63c3"),
    "note": ("#7a45d1", "#b692ff"),
    "mark": ("#0a8fa8", "#3fd4ee"),
}
_RED_GREEN_BLUE_ORANGE = {
    "light": ("#d92d3a", "#08875d", "#0072b2", "#c85a00"),
    "dark": ("#ff5d67", "#2bc48a", "#56b4e9", "#f0963a"),
}


def palette_for(replay: Replay, name: str = "auto", theme: str = "light") -> Palette:
    """One of `PALETTES` in one of `THEMES`. "auto" is red-up for A-shares and green-up elsewhere."""
    red, green, blue, orange = _RED_GREEN_BLUE_ORANGE[one_of("theme", theme, THEMES)]
    if one_of("palette", name, PALETTES) == "auto":
        name = "red-up" if replay.market.rules.red_up else "green-up"
    sides = {"red-up": (red, green), "green-up": (green, red), "colorblind": (blue, orange)}[name]
    return Palette(*sides, **{role: pair[THEMES.index(theme)] for role, pair in _LIGHT_AND_DARK.items()})


def one_of(parameter: str, value: object, choices: Collection[str]) -> str:
    """The value, if it is one of the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(_NOT_A_CHOICE(parameter=parameter, choices=", ".join(map(repr, choices)), value=value))
    return value


def faded(colour: str, opacity: float) -> str:
    """A "#rrggbb" colour, partly transparent."""
    return f"rgba({int(colour[1:3], 16)},{int(colour[3:5], 16)},{int(colour[5:7], 16)},{opacity})"


def plain(text: object) -> str:
    """Users' text, safe in any Plotly label: tags, `$TeX$` and `%{templates}` all show as typed."""
    escaped = html.escape(str(text), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "&#37;{").replace("\n", "<br>")


def axis(palette: Palette, **more: object) -> Json:
    """The look of an axis, with any further Plotly settings."""
    lines = {"gridcolor": palette.grid, "linecolor": palette.grid, "zeroline": False, "ticks": ""}
    return {**lines, "tickfont": {"color": palette.muted, "size": 11}, **more}


def layout(palette: Palette, **more: object) -> Json:
    """The look of a figure, with any further Plotly settings: `go.Figure(traces, layout(palette, height=300))`."""
    tooltip = {"bgcolor": palette.raised, "bordercolor": palette.muted, "font": {"color": palette.text, "size": 12}}
    return {
        "template": {"layout": {"xaxis": axis(palette, automargin=True), "yaxis": axis(palette, automargin=True)}},
        "paper_bgcolor": palette.paper,
        "plot_bgcolor": palette.paper,
        "font": {"family": FONT, "size": 12, "color": palette.text},
        "colorway": palette.lines,
        "hoverlabel": {**tooltip, "align": "left"},
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "margin": {"l": 64, "r": 24, "t": 56, "b": 44},
        **more,
    }


def bars_in_rows(palette: Palette, traces: list[Json], labels: list[str]) -> Json:
    """A figure of bars that run across, whose `y` values count rows that are labelled from the top down."""
    bars = [{"type": "bar", "orientation": "h", "textfont": {"color": palette.text}, **trace} for trace in traces]
    rows = {"tickvals": list(range(len(labels))), "ticktext": labels, "range": [len(labels) - 0.5, -0.5]}
    yaxis = axis(palette, showgrid=False, ticklabelstandoff=6, **rows)
    return {
        "data": bars,
        "layout": layout(palette, barmode="overlay", showlegend=False, xaxis=axis(palette), yaxis=yaxis),
    }


def round_up(values: Array, factors: tuple[int, ...]) -> Array:
    """Each of `values`, which are 1 or more, as the next of `factors` times a power of ten."""
    rounds = np.outer(10.0 ** np.arange(19), factors).ravel()
    return rounds[rounds.searchsorted(values)].astype(np.int64)


def axis_offset(replay: Replay) -> int:
    """How far a time axis is ahead of UTC. An axis cannot jump, so it keeps the clock with which the day ends."""
    last = replay.span[1]
    return replay.instrument.wall(last) - last


def axis_times(replay: Replay, times: Array | list[int]) -> list[str]:
    """Instants as a Plotly date axis reads them: on the exchange's clock, in any browser's zone."""
    shown = np.asarray(times, np.int64) + axis_offset(replay)
    return np.datetime_as_string(shown.view("datetime64[ns]"), "us").tolist()


def time_axis(replay: Replay, start: int | None = None, end: int | None = None) -> Json:
    """Settings for a date axis that shows times of day and gives breaks no room: the whole day, or a part of it."""
    clock, instrument = PlayClock.of(replay), replay.instrument
    start, end = clock.start if start is None else start, clock.end if end is None else end
    breaks = np.column_stack([clock.break_start, clock.break_end])
    formats = (([None, 999], "%H:%M:%S.%L"), ([999, 59_999], "%H:%M:%S"), ([59_999, None], "%H:%M"))
    # If the exchange's clocks have yet to change, the axis says which of the two it keeps.
    zone = "" if instrument.wall(start) - start == axis_offset(replay) else f" {instrument.timestamp(clock.end):%Z}"
    return {
        "type": "date",
        "range": axis_times(replay, [start, max(end, start + 1_000_000)]),
        "rangebreaks": [{"bounds": axis_times(replay, pair)} for pair in breaks if pair[1] > start and pair[0] < end],
        "tickformatstops": [{"dtickrange": spacing, "value": text + zone} for spacing, text in formats],
        "hoverformat": "%H:%M:%S.%L" + zone,
    }
