"""Cumulative volume over time."""

import math

import numpy as np

from tickscope.views import theme
from tickscope.views.frames.time_window import TimeWindow
from tickscope.views.panels.panel import Panel, always
from tickscope.views.theme import Json

_HEADING = ("Cumulative volume", "累计成交量")


def figure(window: TimeWindow) -> Json:
    fmt, prints = window.fmt, window.prints
    last_of_group = np.append(window.groups(window.columns)[1:], prints.stop - prints.start) - 1
    time, volume = window.held(window.replay.tape.volume, last_of_group[last_of_group >= 0] + prints.start, before=0)
    trace = {
        "type": "scatter",
        "name": fmt.choose(_HEADING),
        "x": time,
        "y": volume / fmt.size_divisor,
        "mode": "lines",
        "line": {"color": fmt.colours.accent, "width": 1.5, "shape": "hv"},
        "fill": "tozeroy",
        "fillcolor": theme.faded(fmt.colours.accent, 0.12),
        "hovertemplate": f"%{{x}}<br>%{{y:,}} {fmt.unit}<extra></extra>",
    }
    low, high = (int(volume[0]), int(volume[-1])) if len(volume) else (0, 0)
    high += max((high - low) // 12, 4)
    step = int(theme.round_up(np.array((high - low) / 3), (1, 2, 3, 4, 6, 8)))
    ticks = fmt.size_ticks(list(range(math.ceil(low / step) * step, high + 1, step)))
    return window.figure([trace], low / fmt.size_divisor, high / fmt.size_divisor, **ticks)


PANEL = Panel(
    "volume",
    ("Volume", "成交量"),
    _HEADING,
    over_time=figure,
    height=1,
    order=80,
    opens=always,
    sets=("replay",),
)
