"""Put a user's Plotly figure on the player's time axis."""

import json
from itertools import cycle

import numpy as np
import pandas as pd

from tickscope.language import Message
from tickscope.model import Array
from tickscope.views import theme
from tickscope.views.frames.row_times import instants
from tickscope.views.frames.time_window import TimeFigure, TimeWindow, legend_entry
from tickscope.views.theme import Json

_NOT_A_FIGURE = Message(
    "over_time must give a Plotly figure, not a {kind}.", "over_time 必须返回 Plotly 图形，不能是 {kind}。"
)
_NEEDS_TIMES = Message("Each trace needs times as its x values.", "每条曲线的 x 值都必须是时间。")


def on_time_axis(figure: object, window: TimeWindow) -> TimeFigure:
    """Its traces without the points that are out of view or in the future, so that those set no axis either."""
    import plotly.graph_objects as go  # only a user's panel needs it, and it is slow to import
    from plotly.io.json import to_json_plotly

    if not isinstance(figure, go.Figure | dict):
        raise TypeError(_NOT_A_FIGURE(kind=type(figure).__name__))
    given, traces = go.Figure(figure), []
    for each, colour in zip(given.data, cycle(window.fmt.colours.lines), strict=False):
        trace = each.to_plotly_json()
        if "x" not in trace:
            raise ValueError(_NEEDS_TIMES())
        time = instants(window.replay, pd.Index(trace["x"]), "A trace's x")
        kept = _in_view(time, window, joined=trace["type"].startswith("scatter"))
        trace = json.loads(to_json_plotly(_points(trace, kept, len(time))))
        traces.append(_styled(trace, colour) | {"x": window.x(time[kept])})

    drawn, theirs = window.figure(traces, 0, 1), given.layout.to_plotly_json()
    layout = drawn["layout"]
    # Plotly fits the axis to the points that are left. Hatching for degraded spans would stretch it.
    drawn["data"] = traces
    layout["yaxis"] = theme.axis(window.fmt.colours, nticks=5, **(theirs.get("yaxis", {}) | {"title": None}))
    layout["barmode"] = theirs.get("barmode", "relative")
    layout["shapes"] = [shape for shape in theirs.get("shapes", ()) if shape.get("xref") in ("paper", "x domain")]
    layout.update(json.loads(to_json_plotly({name: layout[name] for name in ("yaxis", "shapes")})))
    return drawn


def _in_view(time: Array, window: TimeWindow, joined: bool) -> Array:
    """Which points to draw. A line also keeps the last one before the axis, from which it comes in."""
    earlier = time[time < window.start]
    first = earlier.max() if joined and len(earlier) else window.start
    return np.flatnonzero((time >= first) & (time <= window.stop))


def _points(part: Json, kept: Array, count: int) -> Json:
    """A trace, or its marker or line, with only the `kept` items of each list that has one for each point."""
    cut = {}
    for name, value in part.items():
        if isinstance(value, dict):
            value = _points(value, kept, count)
        elif name == "z":
            value = np.asarray(value)[:, kept]
        elif isinstance(value, list | tuple | np.ndarray) and len(value) == count and name != "colorscale":
            value = value[kept] if isinstance(value, np.ndarray) else [value[index] for index in kept]
        cut[name] = value
    return cut


def _styled(trace: Json, colour: str) -> Json:
    """With a colour if it has none, and an entry in the legend if it has a name."""
    trace["type"] = trace["type"].removesuffix("gl")  # a page has few WebGL contexts
    if trace["type"] in ("scatter", "bar"):
        own = trace.get("line", {}).get("color") or trace.get("marker", {}).get("color")
        colour = own if isinstance(own, str) else colour
        trace["marker"] = {"color": colour, **trace.get("marker", {})}
    if name := trace.get("name"):
        return trace | legend_entry(name, "━", colour) | {"type": trace["type"]}
    return trace
