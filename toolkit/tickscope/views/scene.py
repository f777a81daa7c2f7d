"""A scene: all that a player draws, under one choice of settings, as data for the browser.

The browser's times, always named `t`, are nanoseconds since `Formatter.origin`; its positions are named `p`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from tickscope.engine import By, Moment, PlayClock
from tickscope.model import SECOND
from tickscope.views.formatter import Formatter
from tickscope.views.frames.caption import captions
from tickscope.views.frames.columns import Records, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.header import headers
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.time_window import TimeWindow, whole_span
from tickscope.views.panels import PANELS
from tickscope.views.panels.notes import Chapter, card, pins
from tickscope.views.theme import FONT, Json, axis_offset
from tickscope.views.wording import LABELS

_QUARTER_HOUR = 900 * SECOND


@dataclass(frozen=True)
class Scene:
    fmt: Formatter
    panels: tuple[str, ...] = tuple(PANELS)
    levels: int = 10
    overlay: bool = False
    notes: tuple[Chapter, ...] = ()
    followed: tuple[OrderTrace, ...] = ()
    teaching: bool = False
    excerpt: tuple[Moment, Moment] | None = None
    """The only part of the day that may be shown."""

    @cached_property
    def clock(self) -> PlayClock:
        return PlayClock.of(self.fmt.replay)

    @cached_property
    def span(self) -> tuple[int, int]:
        return (self.excerpt[0].time, self.excerpt[1].time) if self.excerpt else whole_span(self.fmt.replay)

    def setup(self) -> Json:
        """What stays the same from frame to frame."""
        fmt, replay, (start, end) = self.fmt, self.fmt.replay, self.span
        breaks = np.column_stack([self.clock.break_start, self.clock.break_end]).clip(start, end) - fmt.origin
        return {
            "symbol": replay.instrument.symbol,
            "name": fmt.name,
            "simulated": replay.feed.simulated,
            "language": fmt.language,
            "theme": fmt.theme,
            # The choice of units that is called "shares" means contracts or coins where those are what is traded.
            "words": {**{key: fmt.say(key) for key in LABELS}, "shares": fmt.say(replay.instrument.unit)},
            "unit": fmt.unit,
            "style": {**fmt.colours._asdict(), "font": FONT},
            "origin": (fmt.origin + axis_offset(replay)) // 1_000_000,
            "clockChange": self._clock_change(),
            "span": [start - fmt.origin, end - fmt.origin],
            "breaks": breaks[breaks[:, 0] < breaks[:, 1]].tolist(),
            "panels": [PANELS[name].described(fmt) for name in self.panels],
            "overlay": self.overlay,
            "teaching": self.teaching,
            "notes": [card(fmt, chapter) for chapter in self.notes],
        }

    def frames(self, moments: Iterable[Moment], by: By = "step") -> list[Json]:
        """A frame for each of the ascending moments. One that looks like the frame before it has no `body`."""
        frames: list[Json] = []
        changed, previous = {}, None
        for moment in moments:
            if (state := (moment.position, self.fmt.replay.market.phases.index_at(moment.time))) != previous:
                changed[len(frames)], previous = moment, state
            frames.append({"t": moment.time - self.fmt.origin, "p": moment.position})
        for _, group in groupby(changed, lambda index: len(self._notes_known_at(changed[index]))):
            batch = list(group)
            for index, body in zip(batch, rows(self.bodies([changed[index] for index in batch], by)), strict=True):
                frames[index]["body"] = body
        return frames

    def bodies(self, moments: Sequence[Moment], by: By = "step") -> Records:
        """What the header and each panel show at each of the ascending moments, with the notes known at the first."""
        floor = self.excerpt[0].position if self.excerpt else 0
        notes = self._notes_known_at(moments[0])
        prices = {chapter.price for chapter in notes if chapter.price}
        orders = {chapter.note.order_id for chapter in notes if chapter.note.order_id is not None}
        batch = FrameBatch(self.fmt, moments, self.levels, by, floor, self.overlay, self.followed, prices, orders)
        # What led to an excerpt's first moment lies outside it.
        uncaptioned = int(batch.position.searchsorted(floor, "right")) if floor else 0
        return Records(
            dict,
            header=headers(batch),
            caption=[""] * uncaptioned + captions(batch)[uncaptioned:],
            followed=[[trace.status(self.fmt, position) for trace in self.followed] for _, position in moments],
            **{name: frames(batch) for name in self.panels if (frames := PANELS[name].frames)},
        )

    def layers(self, span: tuple[int, int] | None, now: Moment, columns: int = 480) -> dict[str, Json]:
        """The figure of each panel over time, for a span of the day or all of it."""
        until = now if self.teaching else self.excerpt[1] if self.excerpt else None
        window = TimeWindow(self.fmt, span or self.span, until, columns)
        marks = [trace for order in self.followed for trace in order.over_time(window)] + pins(window, self.notes)
        figures = {name: draw(window) for name in self.panels if (draw := PANELS[name].over_time)}
        for name, figure in figures.items():
            if PANELS[name].shows_prices:
                figure["data"] += [trace for trace in marks if len(trace["x"])]
        return figures

    def _notes_known_at(self, moment: Moment) -> list[Chapter]:
        return [chapter for chapter in self.notes if not self.teaching or chapter.at.position <= moment.position]

    def _clock_change(self) -> tuple[int, int]:
        """The `t` at which the exchange's clocks change, and how far ahead they were until then; 0 if they do not."""
        replay, (first, last) = self.fmt.replay, self.fmt.replay.span
        times = np.arange(first - first % _QUARTER_HOUR, last + 1, _QUARTER_HOUR)
        ahead = replay.instrument.wall(times) - times - axis_offset(replay)
        return int(times[np.argmax(ahead == 0)]) - self.fmt.origin, int(ahead[0])
