"""The player as users meet it: its options, what Python can read from it, and its place in a notebook."""

from functools import cached_property

import pandas as pd
from IPython.display import display

from tickscope.analysis import WhatIf
from tickscope.cases import Case
from tickscope.engine import Book, Moment, Replay, When, moment_of, moved, tables
from tickscope.language import Message, settings
from tickscope.model import Phase
from tickscope.views import assets
from tickscope.views.arguments import Followable, TimeRange, range_of
from tickscope.views.extras import GivenMarks, GivenPeers, GivenSeries
from tickscope.views.frames.time_window import whole_span
from tickscope.views.panels import PanelChoice
from tickscope.views.player.channel import BrowserChannel
from tickscope.views.player.state import PlayerState
from tickscope.views.player.still import as_still, still_image

_SCENARIO_STEPS = 500
"""A day of no more steps than this is a scenario, and opens after its first step."""

_STILL = Message("A still picture of {player!r}", "{player!r} 的静态图")


class Player(PlayerState):
    """Plays a day in a notebook. It is an ordinary ipywidget: `time`, `speed` and `playing` link to other widgets.

    `Day.player` describes the options.
    """

    _esm = assets.script("widget.js")
    _css = assets.stylesheet()
    _channel_type = BrowserChannel

    def __init__(
        self,
        replay: Replay,
        at: When | None = None,
        *,
        panels: PanelChoice = None,
        series: GivenSeries | None = None,
        over_price: GivenSeries | None = None,
        marks: GivenMarks | None = None,
        peers: GivenPeers | None = None,
        bars: str = "auto",
        speed: float = 1.0,
        playing: bool = False,
        levels: int = 10,
        language: str | None = None,
        units: str | None = None,
        palette: str = "auto",
        theme: str = "auto",
        teaching: bool = False,
        overlay: bool = False,
        window: TimeRange | None = None,
        loop: TimeRange | None = None,
        follow: Followable | None = None,
        ghost: WhatIf | None = None,
        case: Case | None = None,
    ) -> None:
        moment = opening(replay, loop if window is None else window) if at is None else moment_of(replay, at)
        self._channel = self._channel_type(self)
        super().__init__(replay, moment, case, self._channel.push)
        self.panels, self.levels, self.teaching, self.overlay = panels, levels, teaching, overlay
        (self.language, self.units), self.palette, self.theme = settings(language, units), palette, theme
        self.series, self.over_price, self.marks, self.peers, self.bars = series, over_price, marks, peers, bars
        self.window, self.loop, self.follow, self.ghost = window, loop, follow, ghost
        self.speed, self.playing = speed, playing
        self.on_msg(self._channel.receive)

    @property
    def book(self) -> Book:
        """The book on screen. Its `bids`, `asks` and `queue(price)` are DataFrames."""
        return Book(self._replay, self._moment)

    @property
    def selection(self) -> pd.DataFrame:
        """The rows of `day.events` that the time panels show: zoom to choose them. Without events, the snapshots."""
        rows = self._rows
        if self.window:
            rows = rows[rows["time"].between(*self.window)]
        return rows[rows["position"] <= self.position] if self.teaching else rows.copy(deep=False)

    def reveal(self) -> None:
        """Scroll the notebook to the player and give it the keyboard, as soon as it is on the page."""
        self._channel.reveal()

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return (tables.events_table if self._replay.events.size else tables.snapshots_table)(self._replay)

    def _ipython_display_(self) -> None:
        """A widget shows nothing without its kernel, so a still picture goes before it, in an output of its own."""
        html, name = as_still(still_image(self._scene, self._moment, self._range("window")))
        self._channel.stills.append(name)
        display({"text/html": html, "text/plain": _STILL(player=self)}, raw=True)
        data, metadata = self._repr_mimebundle_()  # type: ignore[misc]
        display(data, metadata=metadata, raw=True)
        self._channel.push("scene")

    def __repr__(self) -> str:
        return f"Player({self._replay.instrument.symbol!r})"


def opening(replay: Replay, window: TimeRange | None) -> Moment:
    """The start of the window, or else of continuous trading. Where no phase says when that is, the first trade."""
    (first, last), phases = whole_span(replay), replay.market.phases
    if window is not None:
        time = range_of(replay, window, "window")[0]
    elif len(replay.steps) <= _SCENARIO_STEPS:
        return moved(replay, Moment(first, int(replay.position_at(first - 1))), 1)
    elif len(phases.start) == 1 and len(replay.tape.time):
        time = int(replay.tape.time[0])
    else:
        trading = (start for start, end in phases.spans(Phase.CONTINUOUS) if end > first and start < last)
        time = max(next(trading, first), first)
    return Moment(time, int(replay.position_at(time)))
