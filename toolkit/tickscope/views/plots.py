"""`day.plot`: each of the player's panels as a plain Plotly figure."""

from typing import Any, TypedDict, Unpack

import numpy as np
import plotly.graph_objects as go

from tickscope.analysis import end_of
from tickscope.engine import Moment, Replay, When, moment_at, moment_of
from tickscope.model import SECOND, Phase
from tickscope.views import theme
from tickscope.views.columns import rows
from tickscope.views.look import Look
from tickscope.views.panels import depth, figures
from tickscope.views.panels.instants import Instants
from tickscope.views.panels.notes import chapters
from tickscope.views.panels.trail import Trail
from tickscope.views.ranges import followed_trail, range_of
from tickscope.views.scene import Scene, checked_levels

_COLUMNS = 360
_CALLS = (Phase.OPENING_AUCTION, Phase.CLOSING_AUCTION, Phase.HALT)


class Looks(TypedDict, total=False):
    language: str
    units: str
    palette: str
    theme: str


class Plots:
    """Figures for papers and slides: `heatmap`, `tape`, `volume` and `trust` over time; `depth`, `auction`, `ladder`,
    `queue` and `trades` at a moment.

    Each takes `language` ("en", "zh"), `units` ("shares", "lots"), `palette` ("auto", "red-up", "green-up",
    "colorblind") and `theme` ("light", "dark").
    """

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    def heatmap(
        self,
        start: When = None,
        end: When = None,
        *,
        columns: int = _COLUMNS,
        follow: Any = None,
        ghost: Any = None,
        case: Any = None,
        **looks: Unpack[Looks],
    ) -> go.Figure:
        """Resting size by price and time, with trades as bubbles. A short range has a column for each time stamp.

        `start` may be a dive's row, which gives the end too. `columns` is the resolution, from 24 to 4000.
        `follow` is an order id to trace, `ghost` a result of `day.what_if`, and `case` a case whose notes are pinned.
        """
        return self._over_time("heatmap", start, end, looks, columns, follow, ghost, case)

    def tape(
        self,
        start: When = None,
        end: When = None,
        *,
        columns: int = _COLUMNS,
        follow: Any = None,
        ghost: Any = None,
        case: Any = None,
        **looks: Unpack[Looks],
    ) -> go.Figure:
        """The last price, and trades by aggressor side, summed where they are too many to draw. See `heatmap`."""
        return self._over_time("tape", start, end, looks, columns, follow, ghost, case)

    def volume(self, start: When = None, end: When = None, **looks: Unpack[Looks]) -> go.Figure:
        """Cumulative volume over the day, or from `start` to `end`."""
        return self._over_time("volume", start, end, looks)

    def trust(self, **looks: Unpack[Looks]) -> go.Figure:
        """How each stretch of the day checked out against the snapshots, with its findings and dives."""
        look = Look(self._replay, **looks)
        return _finished(figures.trust_figure(look), look, "trust", height=240)

    def depth(self, t: When, levels: int = 10, *, overlay: bool = False, **looks: Unpack[Looks]) -> go.Figure:
        """Cumulative depth at `t`, over at least `levels` a side. `overlay` adds the latest snapshot."""
        return self._curves(self._instant(t, looks, levels), "depth", overlay)

    def auction(self, t: When = None, levels: int = 10, **looks: Unpack[Looks]) -> go.Figure:
        """Demand and supply crossing at a moment of a call auction: by default, the end of the day's first call."""
        return self._curves(self._in_call(t, looks, levels), "auction", False)

    def ladder(self, t: When, levels: int = 10, *, overlay: bool = False, **looks: Unpack[Looks]) -> go.Figure:
        """The best `levels` of each side at `t`, as bars. `overlay` adds the latest snapshot's sizes."""
        now = self._instant(t, looks, levels)
        figure = figures.ladder_figure(now, overlay)
        return _finished(figure, now.look, "ladder", now, height=130 + 40 * levels, size_axis="xaxis")

    def queue(
        self, t: When, levels: int = 5, *, follow: Any = None, ghost: Any = None, **looks: Unpack[Looks]
    ) -> go.Figure:
        """Each order at the best `levels` as a block in its place in line, head at the left."""
        now = self._instant(t, looks, levels)
        figure = figures.queue_figure(now, self._trails(follow, ghost, int(now.position[0])))
        return _finished(figure, now.look, "queue", now, height=130 + 52 * levels, size_axis="xaxis")

    def trades(self, t: When, count: int = 20, **looks: Unpack[Looks]) -> go.Figure:
        """The last `count` trades at `t` as a table, newest first."""
        if not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"count must be a whole number from 1 up, not {count!r}")
        now = self._instant(t, looks)
        height = 142 + figures.ROW_HEIGHT * (min(count, int(now.prints[0])) + 1)
        return _finished(figures.trades_figure(now, count), now.look, "trades", now, height=height)

    def _instant(self, t: When, looks: Looks, levels: int = 1) -> Instants:
        return Instants(Look(self._replay, **looks), [moment_of(self._replay, t)], checked_levels(levels))

    def _trails(self, follow: Any, ghost: Any, near: int) -> tuple[Trail, ...]:
        trails = followed_trail(self._replay, follow, near), None if ghost is None else Trail.of(self._replay, ghost)
        return tuple(trail for trail in trails if trail)

    def _over_time(
        self,
        name: str,
        start: When,
        end: When,
        looks: Looks,
        columns: int = _COLUMNS,
        follow: Any = None,
        ghost: Any = None,
        case: Any = None,
    ) -> go.Figure:
        if not isinstance(columns, int | np.integer) or not 24 <= columns <= 4000:
            raise ValueError(f"columns must be a whole number from 24 to 4000, not {columns!r}")
        replay, look = self._replay, Look(self._replay, **looks)
        span = range_of(replay, start if end is None and end_of(replay, start) else (start, end), "The range")
        notes = () if case is None else chapters(replay, case.notes)
        scene = Scene(look, (name,), notes=notes, trails=self._trails(follow, ghost, int(replay.position_at(span[1]))))
        figure = scene.layers(span, moment_at(replay, 0), columns)[name]
        for trace in figure["data"]:
            trace.setdefault("showlegend", "meta" in trace)
        if name == "volume":
            return _finished(figure, look, "cum_volume", height=320, size_axis="yaxis")
        figure["layout"]["yaxis"]["title"] = {"text": look.say("price")}
        return _finished(figure, look, name, height=460)

    def _curves(self, now: Instants, title: str, overlay: bool) -> go.Figure:
        figure = depth.figure(now, overlay)
        figure["layout"]["xaxis"]["title"] = {"text": now.look.say("price")}
        return _finished(figure, now.look, title, now, height=420, size_axis="yaxis")

    def _in_call(self, t: When, looks: Looks, levels: int) -> Instants:
        """Just after a call has ended, the moment before it uncrossed."""
        replay, (first, last) = self._replay, self._replay.span
        if t is not None and (now := self._instant(t, looks, levels)).in_call[0]:
            return now
        calls = [
            (start, min(end, last + 1))
            for start, end in replay.market.phases.spans(*_CALLS)
            if start <= last and end > first
        ]
        ended = [end for _, end in calls if t is None or 0 <= now.time[0] - end < 5 * SECOND]
        if not ended:
            hours = ", ".join(
                f"{self._replay.instrument.clock_text(start)} to {self._replay.instrument.clock_text(end)}"
                for start, end in calls
            )
            raise ValueError(
                f"There is no call auction then. This day's are: {hours}." if calls else "This day has no call auction."
            )
        return self._instant(Moment(ended[0] - 1, int(replay.position_at(ended[0] - 1))), looks, levels)

    def __repr__(self) -> str:
        return "day.plot has heatmap(), tape(), volume(), trust(), depth(t), auction(t), ladder(t), queue(t), trades(t)"


def _finished(
    figure: dict[str, Any], look: Look, title: str, now: Instants | None = None, *, height: int, size_axis: str = ""
) -> go.Figure:
    """Add what the player says around a panel: what it is, of which day and moment, and how far to trust it."""
    replay, layout = look.replay, figure["layout"]
    about = [look.name, look.say("simulated") * replay.feed.simulated]
    if now:
        about += [
            now.replay.instrument.clock_text(now.moments[0].time),
            *rows(now.warnings)[0].values(),
            rows(now.touch)[0] * (title != "trades"),
        ]
    subtitle = {"text": theme.plain(" · ".join(filter(None, about))), "font": {"color": look.colours.muted, "size": 12}}
    text = theme.plain(f"{replay.instrument.symbol} {look.say(title)}")
    layout["title"] = {
        "text": text,
        "subtitle": subtitle,
        "x": 0,
        "xref": "paper",
        "y": 1 - 24 / height,
        "font": {"size": 15},
    }
    layout.update(height=height, margin={**layout["margin"], "t": 84, "b": 56})
    layout["legend"] = {"orientation": "h", "x": 0, "y": 0, "yref": "container", "yanchor": "bottom"}
    if size_axis:
        # Whole numbers read the same in every language, and Plotly can choose new ones as the figure is zoomed.
        layout[size_axis].update(
            title=f"{look.say('size')} ({look.unit})", tickformat=",", tickvals=None, ticktext=None
        )
    return go.Figure(figure)
