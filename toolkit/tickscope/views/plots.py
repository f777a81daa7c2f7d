"""`day.plot`: each of the player's panels as a plain Plotly figure."""

from typing import TypedDict, Unpack

import plotly.graph_objects as go

from tickscope.analysis import WhatIf, end_of
from tickscope.analysis.arguments import whole_number
from tickscope.cases import Case
from tickscope.engine import Moment, Replay, When, moment_at, moment_of
from tickscope.language import Message
from tickscope.model import SECOND, Phase
from tickscope.views import theme
from tickscope.views.arguments import MOST_LEVELS, TO, Followable, followed_trace, number_between, range_of
from tickscope.views.extras import Extras, GivenMarks, GivenPeers, GivenSeries
from tickscope.views.formatter import Formatter
from tickscope.views.frames.candle_bars import bar_size
from tickscope.views.frames.columns import rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.stacking import stacked
from tickscope.views.frames.trust import trust_figure
from tickscope.views.panels import (
    PANELS,
    candles,
    depth,
    heatmap,
    intraday,
    ladder,
    limit_queue,
    queue,
    tape,
    trades,
    volume,
    volume_by_price,
)
from tickscope.views.panels.notes import chapters
from tickscope.views.panels.panel import Panel
from tickscope.views.scene import Scene
from tickscope.views.theme import Json
from tickscope.views.wording import LABELS, Wording

_CALLS = [phase for phase in Phase if phase.is_call]
_ABOVE, _BELOW = 84, 56
"""Pixels for the title, and for the legend."""

_NOT_OVER_TIME = Message(
    "plot.panel takes a tickscope.Panel that has over_time.", "plot.panel 需要带有 over_time 的 tickscope.Panel。"
)
_NO_SERIES = Message("series is empty, so there is nothing to draw.", "series 是空的，没有可画的内容。")
_NO_CALL = Message("This day has no call auction.", "当天没有集合竞价。")
_NO_CALL_THEN = Message(
    "There is no call auction then. This day's are: {hours}.", "该时刻不在集合竞价阶段。当天的集合竞价时段：{hours}。"
)

_OFFERS = Message("day.plot has {names}", "day.plot 提供：{names}")


class Style(TypedDict, total=False):
    language: str
    """"en" or "zh"; by default, as configured."""
    units: str
    """"shares" or "lots"."""
    palette: str
    """"auto", "red-up", "green-up" or "colorblind"."""
    theme: str
    """"light" or "dark"."""


class TimeChartOptions(Style, total=False):
    columns: int
    """The resolution, from 24 to 4000; 360 by default."""
    series: GivenSeries | None
    """Series to draw underneath, as in the player."""
    marks: GivenMarks | None
    peers: GivenPeers | None


class PriceChartOptions(TimeChartOptions, total=False):
    over_price: GivenSeries | None
    follow: Followable | None
    """An order to trace."""
    ghost: WhatIf | None
    """A result of `day.what_if`."""
    case: Case | None
    """A case whose notes are pinned."""


class Plots:
    """Figures for papers and slides: `intraday`, `candles`, `heatmap`, `tape`, `limit_queue`, `volume`, `series`,
    `trust` and your own `panel` over time; `depth`, `auction`, `ladder`, `queue`, `volume_by_price` and `trades` at a
    moment.

    Each takes `language` ("en", "zh"), `units` ("shares", "lots"), `palette` ("auto", "red-up", "green-up",
    "colorblind") and `theme` ("light", "dark").
    """

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def intraday(
        self, start: When | None = None, end: When | None = None, **options: Unpack[PriceChartOptions]
    ) -> go.Figure:
        """The price and the day's average price (分时图), with the change from the previous close. See `heatmap`."""
        return self._over_time(intraday.PANEL, start, end, **options)

    def candles(
        self,
        start: When | None = None,
        end: When | None = None,
        *,
        bars: str = "auto",
        **options: Unpack[PriceChartOptions],
    ) -> go.Figure:
        """The candles (K线) of `day.bars(bars)`, such as "5min"; by default, of a size that suits the range."""
        return self._over_time(candles.PANEL, start, end, bars=bars, **options)

    def limit_queue(
        self, start: When | None = None, end: When | None = None, **options: Unpack[TimeChartOptions]
    ) -> go.Figure:
        """The queue at a price limit (封单), under what was executed and cancelled from it.

        `start` may be a row of `day.limit_queues()`, which gives the end too.
        """
        return self._over_time(limit_queue.PANEL, start, end, **options)

    def series(
        self,
        series: GivenSeries,
        start: When | None = None,
        end: When | None = None,
        *,
        marks: GivenMarks | None = None,
        columns: int = 360,
        **style: Unpack[Style],
    ) -> go.Figure:
        """Your own series or metrics by name, alone. To draw them under the price, pass `series=` to `tape`."""
        return self._over_time(None, start, end, columns, series=series, marks=marks, **style)

    def panel(
        self, panel: Panel, start: When | None = None, end: When | None = None, **options: Unpack[PriceChartOptions]
    ) -> go.Figure:
        """Your own `tickscope.Panel` over time."""
        if not isinstance(panel, Panel) or not panel.over_time:
            raise TypeError(_NOT_OVER_TIME())
        return self._over_time(panel, start, end, **options)

    def heatmap(
        self, start: When | None = None, end: When | None = None, **options: Unpack[PriceChartOptions]
    ) -> go.Figure:
        """Resting size by price and time, with trades as bubbles. A short range has a column for each time stamp.

        `start` may be a dive's row, which gives the end too. `columns` is the resolution, from 24 to 4000.
        `follow` is an order id to trace, `ghost` a result of `day.what_if`, and `case` a case whose notes are pinned.
        `series`, `over_price`, `marks` and `peers` are as in `day.player`.
        """
        return self._over_time(heatmap.PANEL, start, end, **options)

    def tape(
        self, start: When | None = None, end: When | None = None, **options: Unpack[PriceChartOptions]
    ) -> go.Figure:
        """The last price, and trades by aggressor side, summed where they are too many to draw. See `heatmap`."""
        return self._over_time(tape.PANEL, start, end, **options)

    def volume(
        self, start: When | None = None, end: When | None = None, **options: Unpack[TimeChartOptions]
    ) -> go.Figure:
        """Cumulative volume over the day, or from `start` to `end`."""
        return self._over_time(volume.PANEL, start, end, **options)

    def trust(self, **style: Unpack[Style]) -> go.Figure:
        """How each stretch of the day checked out against the snapshots, with its findings and dives."""
        fmt = Formatter(self._replay, **style)
        return _finished(trust_figure(fmt), fmt, LABELS["trust"], height=240)

    def depth(self, t: When, levels: int = 10, *, overlay: bool = False, **style: Unpack[Style]) -> go.Figure:
        """Cumulative depth at `t`, over at least `levels` a side. `overlay` adds the latest snapshot."""
        return _curves(self._batch(t, style, levels, overlay), depth.PANEL.title)

    def auction(self, t: When | None = None, levels: int = 10, **style: Unpack[Style]) -> go.Figure:
        """Demand and supply crossing at a moment of a call auction: by default, the end of the day's first call."""
        if t is None or not self._batch(t, style).in_call[0]:
            t = self._end_of_call(t)
        return _curves(self._batch(t, style, levels), LABELS["auction"])

    def ladder(self, t: When, levels: int = 10, *, overlay: bool = False, **style: Unpack[Style]) -> go.Figure:
        """The best `levels` of each side at `t`, as bars. `overlay` adds the latest snapshot's sizes."""
        batch = self._batch(t, style, levels, overlay)
        return _of_book(ladder.figure(batch), batch, ladder.PANEL.title, 130 + 40 * levels, size_axis="xaxis")

    def queue(
        self,
        t: When,
        levels: int = 5,
        *,
        follow: Followable | None = None,
        ghost: WhatIf | None = None,
        **style: Unpack[Style],
    ) -> go.Figure:
        """Each order at the best `levels` as a block in its place in line, head at the left."""
        batch = self._batch(t, style, levels)
        batch.followed = self._traces(follow, ghost, int(batch.position[0]))
        return _of_book(queue.figure(batch), batch, queue.PANEL.title, 130 + 52 * levels, size_axis="xaxis")

    def volume_by_price(self, t: When | None = None, rows: int = 40, **style: Unpack[Style]) -> go.Figure:
        """What had traded at each price (分价表) by `t`, or in the whole day. A row may hold several ticks."""
        batch = self._batch(moment_at(self._replay, self._replay.timeline.size) if t is None else t, style)
        figure = volume_by_price.figure(batch, number_between("rows", rows, 3, 1000))
        figure["layout"]["xaxis"].update(_size_axis(batch.fmt))
        height = max(190 + 16 * len(figure["data"][0]["y"]), 260)
        return _finished(figure, batch.fmt, LABELS["volume_by_price"], _about(batch)[0], height=height)

    def trades(self, t: When, count: int = 20, **style: Unpack[Style]) -> go.Figure:
        """The last `count` trades at `t` as a table, newest first."""
        batch, count = self._batch(t, style), whole_number(count, "count")
        height = _ABOVE + _BELOW + 2 + trades.ROW_HEIGHT * (1 + min(count, int(batch.prints[0])))
        return _finished(trades.figure(batch, count), batch.fmt, trades.PANEL.title, *_about(batch), height=height)

    def _batch(self, t: When, style: Style, levels: int = 1, overlay: bool = False) -> FrameBatch:
        levels = number_between("levels", levels, 1, MOST_LEVELS)
        return FrameBatch(Formatter(self._replay, **style), [moment_of(self._replay, t)], levels, overlay=overlay)

    def _traces(self, follow: Followable | None, ghost: WhatIf | None, near: int) -> tuple[OrderTrace, ...]:
        real = () if follow is None else (followed_trace(self._replay, follow, near),)
        return real if ghost is None else (*real, OrderTrace.of(self._replay, ghost))

    def _over_time(
        self,
        panel: Panel | None,
        start: When | None,
        end: When | None,
        columns: int = 360,
        follow: Followable | None = None,
        ghost: WhatIf | None = None,
        case: Case | None = None,
        series: GivenSeries | None = None,
        over_price: GivenSeries | None = None,
        marks: GivenMarks | None = None,
        peers: GivenPeers | None = None,
        bars: str = "auto",
        **style: Unpack[Style],
    ) -> go.Figure:
        replay, fmt = self._replay, Formatter(self._replay, **style)
        span = range_of(replay, (start, end_of(replay, start) if end is None else end), "The range")
        notes = () if case is None else chapters(replay, case.notes)
        followed = self._traces(follow, ghost, int(replay.position_at(span[1])))
        extras, bars = Extras.of(replay, series, over_price, marks, peers), bar_size(replay, bars, span)
        scene = Scene(fmt, (panel,) if panel else (), notes=notes, followed=followed, extras=extras, bars=bars)
        figures = scene.layers(span, moment_at(replay, 0), number_between("columns", columns, 24, 4000))
        drawn = sorted(scene.drawn, key=lambda each: each is not panel)
        if not drawn:
            raise ValueError(_NO_SERIES())
        for each in drawn:
            for trace in figures[each.name]["data"]:
                trace.setdefault("showlegend", "meta" in trace)
            figures[each.name]["layout"]["yaxis"].update(_y_axis(each, fmt))
        heights = [320 if each.shows_prices else 130 if index else 180 for index, each in enumerate(drawn)]
        meta = figures[drawn[0].name]["layout"].pop("meta", {})
        about = [meta.get("bars", ""), meta.get("idle", "")]
        figure, title = stacked([figures[each.name] for each in drawn], heights), drawn[0].heading or drawn[0].title
        return _finished(figure, fmt, title or drawn[0].name, *about, height=_ABOVE + _BELOW + sum(heights))

    def _end_of_call(self, t: When | None) -> Moment:
        """The last moment of the call that ended just before `t`, or without one, of the day's first call."""
        replay, (first, last) = self._replay, self._replay.span
        spans = replay.market.phases.spans(*_CALLS)
        calls = [(start, min(end, last + 1)) for start, end in spans if start <= last and end > first]
        if not calls:
            raise ValueError(_NO_CALL())
        for _, end in calls:
            if t is None or 0 <= moment_of(replay, t).time - end < 5 * SECOND:
                return Moment(end - 1, int(replay.position_at(end - 1)))
        hours = ", ".join(TO().join(map(replay.instrument.clock_text, call)) for call in calls)
        raise ValueError(_NO_CALL_THEN(hours=hours))

    def __repr__(self) -> str:
        return _OFFERS(names=", ".join(f"{name}()" for name in vars(Plots) if not name.startswith("_")))


def _curves(batch: FrameBatch, title: str | Wording) -> go.Figure:
    figure = depth.figure(batch)
    figure["layout"]["xaxis"]["title"] = batch.fmt.say("price")
    return _of_book(figure, batch, title, 420, size_axis="yaxis")


def _y_axis(panel: Panel, fmt: Formatter) -> Json:
    if panel.shows_prices:
        return {"title": fmt.say("price")}
    return _size_axis(fmt) if panel.name in PANELS else {"title": theme.plain(fmt.choose(panel.title or panel.name))}


def _size_axis(fmt: Formatter) -> Json:
    """Plain numbers read the same in every language, and Plotly can choose new ones as the figure is zoomed."""
    return {"title": f"{fmt.say('size')} ({fmt.unit})", "tickformat": ",", "tickvals": None, "ticktext": None}


def _about(batch: FrameBatch) -> list[str]:
    """A moment's time, and any reasons to doubt it."""
    return [batch.replay.instrument.clock_text(batch.moments[0].time), *rows(batch.warnings)[0].values()]


def _of_book(figure: Json, batch: FrameBatch, title: str | Wording, height: int, size_axis: str) -> go.Figure:
    figure["layout"][size_axis].update(_size_axis(batch.fmt))
    return _finished(figure, batch.fmt, title, *_about(batch), *rows(batch.touch), height=height)


def _finished(figure: Json, fmt: Formatter, title: str | Wording, *about: str, height: int) -> go.Figure:
    """Add what the player says around a panel: what it is, of which day, and anything more `about` it."""
    layout, details = figure["layout"], " · ".join(filter(None, [fmt.provenance, *about]))
    layout["title"] = {
        "text": theme.plain(f"{fmt.replay.instrument.symbol} {fmt.choose(title)}"),
        "subtitle": {"text": theme.plain(details), "font": {"color": fmt.colours.muted, "size": 12}},
        "x": 0,
        "xref": "paper",
        "y": 1 - 24 / height,
        "font": {"size": 15},
    }
    layout.update(height=height, margin={**layout["margin"], "t": _ABOVE, "b": _BELOW})
    layout["legend"] = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    return go.Figure(figure)
