"""Several figures over time as one, above each other on one time axis."""

from itertools import count

from tickscope.views.theme import Json

_GAP = 18
"""Pixels between two of them."""


def stacked(figures: list[Json], heights: list[int]) -> Json:
    """The first is on top, and keeps its layout. `heights` are in pixels."""
    layout = {name: value for name, value in figures[0]["layout"].items() if not name.startswith("yaxis")}
    data, numbers, top, whole = [], count(1), 1.0, sum(heights)
    for figure, height in zip(figures, heights, strict=True):
        gap = _GAP / whole if figure is not figures[-1] else 0
        bottom = max(top - height / whole, 0) + gap
        # Plotly calls the axis "yaxis2" of a layout "y2" in a trace, and the first has no number.
        axes = {name.replace("axis", ""): axis for name, axis in figure["layout"].items() if name.startswith("yaxis")}
        renamed = {name: f"y{number}" if number > 1 else "y" for name, number in zip(axes, numbers, strict=False)}
        for name, axis in axes.items():
            if "overlaying" in axis:
                placed: Json = {"overlaying": renamed[axis["overlaying"]], "side": "right"}
            else:
                placed = {"domain": [min(bottom + part * (top - bottom), 1) for part in axis.get("domain", (0, 1))]}
            layout[renamed[name].replace("y", "yaxis")] = axis | placed
        data += [trace | {"yaxis": renamed[trace.get("yaxis", "y")]} for trace in figure["data"]]
        layout["xaxis"] = layout["xaxis"] | {"anchor": renamed[figure["layout"]["xaxis"].get("anchor", "y")]}
        top = bottom - gap
    return {"data": data, "layout": layout}
