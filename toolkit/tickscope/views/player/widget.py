"""The widget: one position in a day, shared by Python and the browser."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import anywidget
import numpy as np
import pandas as pd
import traitlets as t
from IPython.display import display

from tickscope.engine import Book, By, Moment, Replay, When, moment_at, moment_of, moved, tables
from tickscope.model import Phase
from tickscope.views import assets
from tickscope.views.look import Look
from tickscope.views.player.channel import LOCK, Channel
from tickscope.views.player.notes import PlayerNotes
from tickscope.views.player.still import still_html
from tickscope.views.player.traits import SETTINGS, Traits
from tickscope.views.ranges import range_of
from tickscope.views.scene import Scene

_WATCH_IT_ALL = 500
"""A day of no more steps than this is a scenario, and opens after its first step."""


class Player(Traits, anywidget.AnyWidget):
    """Plays a day in a notebook. It is an ordinary ipywidget: `time`, `speed` and `playing` link to other widgets.

    `at` is where it opens: by default, the start of continuous trading. `panels` names any of "heatmap", "tape",
    "volume", "depth", "ladder", "queue" and "trades", or is "all". `language` is "en" or "zh"; `units` "shares" or
    "lots"; `palette` "auto", "red-up", "green-up" or "colorblind"; `theme` "auto" (the notebook's), "light" or "dark".
    `teaching` hides the future. `overlay` lays the latest snapshot over the depth. `window` zooms to a start and an
    end, and `loop` repeats them. `follow` is an order id, `ghost` a result of `day.what_if`, and `case` a `day.case`
    whose notes are shown and edited. All but `at` and `case` are traits, and can be set later.
    """

    _esm = assets.script("widget.js")
    _css = assets.stylesheet()
    _driven = t.Bool(False).tag(sync=True)
    """Whether a linked player keeps the clock."""

    def __init__(
        self,
        replay: Replay,
        at: When = None,
        *,
        panels: str | Iterable[str] | None = None,
        speed: float = 1.0,
        playing: bool = False,
        levels: int = 10,
        language: str = "en",
        units: str = "shares",
        palette: str = "auto",
        theme: str = "auto",
        teaching: bool = False,
        overlay: bool = False,
        window: tuple[When, When] | None = None,
        loop: tuple[When, When] | None = None,
        follow: Any = None,
        ghost: Any = None,
        case: Any = None,
    ) -> None:
        self._replay, self._group = replay, [self]
        self._channel, self._by, self._dark = Channel(self), "step", False
        self._moment = self._opening(loop if window is None else window) if at is None else moment_of(replay, at)
        self._notes = PlayerNotes(replay, case, self._restage)
        super().__init__()
        self._go(self._moment)
        self.panels, self.levels, self.teaching, self.overlay = panels, levels, teaching, overlay
        self.language, self.units, self.palette, self.theme = language, units, palette, theme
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

    def seek(self, t: When) -> None:
        """Jump to a time such as "10:31:05.120", or to a row of any of the day's tables, exact to the event."""
        self._go(moment_of(self._replay, t))

    def step(self, count: int = 1, by: By = "step") -> None:
        """Pause and go on by "step", "event", "trade", "snapshot", the followed "order", or a time such as "1s"."""
        with LOCK:
            self.playing = False
            if by != "order":
                self._go(moved(self._replay, self._moment, count, by), "step" if by == "trade" else by)
            elif trail := self._followed or self._ghost:
                stops = np.unique(self._replay.steps[np.searchsorted(self._replay.steps, trail.stops)])
                ahead = (
                    stops[stops > self.position][:count] if count >= 0 else stops[stops < self.position][::-1][:-count]
                )
                self._go(moment_at(self._replay, int(ahead[-1])) if len(ahead) else self._moment)
            else:
                raise ValueError('Stepping by "order" needs one to follow. Set player.follow to its id.')

    def back(self, count: int = 1, by: By = "step") -> None:
        """Go back, as `step` goes forward."""
        self.step(-count, by)

    def link(self, *others: "Player") -> None:
        """Put other players on this one's clock. Players of different dates keep the same time of day."""
        if not all(isinstance(other, Player) for other in others):
            raise TypeError("link takes other players. For any other widget, use ipywidgets.link.")
        with LOCK:
            group = list(dict.fromkeys(member for player in (self, *others) for member in player._group))
            for member in group:
                member.playing, member.speed = False, self.speed
            for member in group:
                member._group = group
            self._go(self._moment)

    def unlink(self) -> None:
        """Give this player its own clock again."""
        with LOCK:
            self.playing = False
            self._group.remove(self)
            self._group = [self]

    def close(self) -> None:
        """Remove the player from the notebook."""
        if hasattr(self, "_notes"):
            self._notes.close()
        if len(getattr(self, "_group", ())) > 1:
            self.unlink()
        super().close()

    def _opening(self, window: Any) -> Moment:
        replay = self._replay
        if window is None and len(replay.steps) <= _WATCH_IT_ALL:
            return moment_at(replay, int(replay.steps[:2][-1]), replay.span[0])
        time, last = replay.span if window is None else range_of(replay, window, "window")
        if window is None:
            trading = (
                start for start, end in replay.market.phases.spans(Phase.CONTINUOUS) if end > time and start < last
            )
            time = max(next(trading, time), time)
        return Moment(time, int(replay.position_at(time)))

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return (tables.events_table if self._replay.events.size else tables.snapshots_table)(self._replay)

    @cached_property
    def _scene(self) -> Scene:
        theme = self.theme if self.theme != "auto" else "dark" if self._dark else "light"
        look = Look(self._replay, self.language, self.units, self.palette, theme)
        trails = tuple(trail for trail in (self._followed, self._ghost) if trail)
        return Scene(look, self.panels, self.levels, self.overlay, self._notes.chapters(), trails, self.teaching)

    def _matching(self, other: "Player", moment: Moment) -> Moment:
        """This player's moment when a linked one is at `moment`."""
        if other._replay is self._replay:
            return moment
        (first, last), (their_first, their_last) = self._replay.span, other._replay.span
        apart = first > their_last or their_first > last
        time = moment.time + (self._scene.look.origin - other._scene.look.origin) * apart
        return Moment(time, int(self._replay.position_at(time)))

    def _go(self, moment: Moment, by: By = "step", painted: bool = False) -> None:
        """Move the group. Every member has moved before any observer hears of it."""
        with LOCK:
            for member in self._group:
                member._moment = member._matching(self, moment)
                member._by = by if member._replay is self._replay else "step"
            for member in self._group:
                if not painted:
                    member._channel.show_frame()
                member._publish()

    def _publish(self) -> None:
        with self.hold_trait_notifications():
            self.position, self.time = self._moment.position, self._replay.instrument.timestamp(self._moment.time)

    @t.observe("time", "position")
    def _moved(self, change: Any) -> None:
        if change.name == "position" and self.position != self._moment.position:
            self._go(moment_at(self._replay, self.position))
        elif change.name == "time" and self.time != self._replay.instrument.timestamp(self._moment.time):
            self.seek(self.time)

    @t.observe("speed")
    def _paced(self, change: Any) -> None:
        for member in self._group:
            member.speed = change.new

    @t.observe("playing")
    def _toggled(self, change: Any) -> None:
        with LOCK:
            others = [member for member in self._group if member.playing != change.new]
            if len(others) < len(self._group) - 1:
                return  # another member started this
            driver = next((member for member in (self, *others) if member._channel.watched), self)
            for member in (self, *others):
                with member.hold_sync():
                    member._driven, member.playing = change.new and member is not driver, change.new
            if not change.new:
                # The browser may be a few frames further on. Bring it back, so that `book` is what is on screen.
                self._go(self._moment)

    @t.observe(*SETTINGS)
    def _restage(self, change: Any = None) -> None:
        with LOCK:
            self.__dict__.pop("_scene", None)
            self._channel.show_scene()

    @t.observe("window", "loop")
    def _ranged(self, change: Any) -> None:
        self._channel.show_ranges()

    def _ipython_display_(self) -> None:
        """A widget shows nothing without its kernel, so a still picture goes before it, in an output of its own."""
        html, name = still_html(self._scene, self._moment, self._channel.span("window"))
        self._channel.stills.append(name)
        display({"text/html": html, "text/plain": f"A still picture of {self!r}"}, raw=True)
        data, metadata = self._repr_mimebundle_()  # type: ignore[misc]
        display(data, metadata=metadata, raw=True)
        self._channel.show_scene()

    def __repr__(self) -> str:
        return f"Player({self._replay.instrument.symbol!r})"
