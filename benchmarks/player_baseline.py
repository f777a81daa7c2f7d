"""The usual way to play a book in a notebook: `ipywidgets.Play` driving Plotly `FigureWidget`s.

It gets the player's own figures and frame data, and updates only what a frame changes, so the two differ in how frames
reach the screen and in nothing else.
"""

import itertools

import ipywidgets
import plotly.graph_objects as go

from tickscope.engine import Moment, PlayClock, moment_of
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.panels import PANELS, depth, ladder, trades, volume_by_price
from tickscope.views.panels.queue import lines


def baseline(day, panels, at, speed):
    """A box of widgets that moves on at each tick of its `Play`, and writes each frame's time after its panels."""
    replay, fmt = day.replay, Formatter(day.replay)
    clock = PlayClock.of(replay)
    played = clock.played(moment_of(replay, at).time)
    charts = {}
    for name in panels:
        figure = getattr(day.plot, name)(*(() if PANELS[name].over_time else (at,)))
        if PANELS[name].over_time:
            figure.add_shape(
                type="line", yref="paper", y0=0, y1=1, x0=figure.layout.xaxis.range[0], x1=figure.layout.xaxis.range[0]
            )
        if name == "queue":
            figure.data = figure.data[:1]
        figure.update_layout(width=440, height=220, title=None, showlegend=False, margin={"t": 10, "b": 40})
        charts[name] = go.FigureWidget(figure)

    def update(name, chart, now):
        if PANELS[name].over_time:
            (stamp,) = theme.axis_times(replay, now.time)
            chart.layout.shapes[0].update(x0=stamp, x1=stamp)
        elif name == "depth":
            (patch,) = rows(depth.patches(now))
            for trace, points in zip(chart.data, patch["data"], strict=True):
                trace.update(points)
            chart.layout.xaxis.range, chart.layout.yaxis.range = patch["x"]["range"], patch["y"]["range"]
        elif name == "ladder":
            figure = ladder.figure(now)
            for trace, new in zip(chart.data, figure["data"], strict=True):
                trace.update(x=new["x"], y=new["y"], text=new["text"])
            chart.layout.yaxis.ticktext = figure["layout"]["yaxis"]["ticktext"]
        elif name == "queue":
            (queues,) = rows(lines(now, 5))
            sizes = [[block.qty for block in row.blocks] for row in queues]
            base = [end - size for row in sizes for size, end in zip(row, itertools.accumulate(row), strict=True)]
            y = [index for index, row in enumerate(sizes) for _ in row]
            chart.data[0].update(
                x=[size for row in sizes for size in row], y=y, base=base, text=None, marker_color="tan"
            )
            chart.layout.yaxis.ticktext = [row.price for row in queues]
        elif name == "volume_by_price":
            figure = volume_by_price.figure(now, 20)
            for trace, new in zip(chart.data, figure["data"], strict=True):
                trace.update(x=new["x"], y=new["y"])
            chart.layout.yaxis.update(figure["layout"]["yaxis"])
        else:
            chart.data[0].cells.values = trades.figure(now, 20)["data"][0]["cells"]["values"]

    def show(change):
        nonlocal played
        played = (played + int(play.interval * speed * 1e6)) % clock.length
        time = int(clock.time(played))
        now = FrameBatch(fmt, [Moment(time, int(replay.position_at(time)))], 10)
        for name, chart in charts.items():
            with chart.batch_update():
                update(name, chart, now)
        label.value = replay.instrument.clock_text(time)

    play, label = ipywidgets.Play(max=100_000), ipywidgets.Label("00:00:00.000")
    play.observe(show, "value")
    grid = ipywidgets.HBox(list(charts.values()), layout={"flex_flow": "row wrap"})
    return ipywidgets.VBox([ipywidgets.HBox([play, label.add_class("baseline-clock")]), grid])
