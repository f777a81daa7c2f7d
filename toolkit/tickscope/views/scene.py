"""A scene: all that a player draws, under one choice of settings, as data for the browser.

The browser's times, always named `t`, are nanoseconds since `Formatter.origin`; its positions are named `p`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle, groupby

import numpy as np

from tickscope.engine import By, Moment, PlayClock
from tickscope.model import SECOND
from tickscope.views.extras import Extras
from tickscope.views.extras.series import value_range
from tickscope.views.formatter import Formatter
from tickscope.views.frames.caption import captions
from tickscope.views.frames.columns import FrameColumn, Records, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.header import headers
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.time_window import TimeWindow, whole_span
from tickscope.views.frames.trust import trust_marks
from tickscope.views.panels import PANELS, panel_of
from tickscope.views.panels.notes import Chapter, card, pins
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import FONT, Json, axis_offset
from tickscope.views.wording import LABELS

_QUARTER_HOUR = 900 * SECOND


@dataclass(frozen=True)
class Scene:
    fmt: Formatter
    panels: tuple[str | Panel, ...] = tuple(PANELS)
    levels: int = 10
    overlay: bool = False
    notes: tuple[Chapter, ...] = ()
    followed: tuple[OrderTrace, ...] = ()
    teaching: bool = False
    excerpt: tuple[Moment, Moment] | None = None
    """The only part of the day that may be shown."""
    extras: Extras = field(default_factory=Extras)
    bars: str = "1min"
    """The size of a candle."""

    @cached_property
    def drawn(self) -> list[Panel]:
        """The chosen panels in the order in which they are laid out. The user's series go under the first price."""
        chosen = list(map(panel_of, self.panels))
        under = next((index for index, panel in enumerate(chosen, 1) if panel.shows_prices), 0)
        return [
            *chosen[:under],
            *(chart.panel() for chart in (*self.extras.peers, *self.extras.series)),
            *chosen[under:],
        ]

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
            "panels": [panel.described(fmt) for panel in self.drawn],
            "axisWidth": self._axis_width(),
            "overlay": self.overlay,
            "teaching": self.teaching,
            "notes": [card(fmt, chapter) for chapter in self.notes],
        }

    def frames(self, moments: Iterable[Moment], by: By = "step") -> list[Json]:
        """A frame for each of the ascending moments. One that looks like the frame before it has no `body`."""
        listed = list(moments)
        frames: list[Json] = [{"t": moment.time - self.fmt.origin, "p": moment.position} for moment in listed]
        time, position = np.array(listed, np.int64).reshape(-1, 2).T
        states = [position, self.fmt.replay.market.phases.index_at(time), self.extras.known(time, position)]
        changed = {index: listed[index] for index in np.flatnonzero(np.diff(states, prepend=-2).any(axis=0)).tolist()}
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
        replay = self.fmt.replay
        levels = self.levels if replay.rebuilt else min(self.levels, replay.snapshots.depth or self.levels)
        batch = FrameBatch(self.fmt, moments, levels, by, floor, self.overlay, self.followed, prices, orders, self.bars)
        # What led to an excerpt's first moment lies outside it.
        uncaptioned = int(batch.position.searchsorted(floor, "right")) if floor else 0
        return Records(
            dict,
            header=headers(batch),
            caption=[""] * uncaptioned + captions(batch)[uncaptioned:],
            followed=[[trace.status(self.fmt, position) for trace in self.followed] for _, position in moments],
            readouts=self._readouts(batch),
            **{panel.name: panel.shown_at(batch) for panel in self.drawn if panel.frames},
        )

    def layers(self, span: tuple[int, int] | None, now: Moment, columns: int = 480) -> dict[str, Json]:
        """The figure of each panel over time, for a span of the day or all of it."""
        until = now if self.teaching else self.excerpt[1] if self.excerpt else None
        window, own = TimeWindow(self.fmt, span or self.span, until, columns, self.bars), self.extras
        colours = cycle(self.fmt.colours.lines[2:] + self.fmt.colours.lines[:2])  # the first two are the prices' own
        over = [line.trace(window, colour) for line, colour in zip(own.over_price, colours, strict=False)]
        window.other_prices = list(map(self.fmt.replay.instrument.to_units, value_range(over) or ()))
        traced = [trace for order in self.followed for trace in order.over_time(window)] + pins(window, self.notes)
        figures, prices = {}, window.currency(list(window.price_range(2))).tolist()
        for panel in self._over_time:
            figures[panel.name] = figure = panel.figure(window)
            added, leads = [*over] if panel.shows_prices else [], panel in self._marked[:1]
            # A user's figure may leave its axis to Plotly.
            heights = figure["layout"]["yaxis"].get("range") or (prices if panel.shows_prices else [])
            if own.marks and panel in self._marked and heights:
                added.append(own.marks.trace(window, heights, on_prices=panel.shows_prices, labelled=leads))
            if not leads:  # one legend names them
                added = [trace | {"meta": trace["meta"] | {"label": ""}} for trace in added]
            figure["data"] += [trace for trace in added + (traced if panel.shows_prices else []) if len(trace["x"])]
        return figures

    def seek_bar_marks(self, now: Moment) -> list[Json]:
        """The trust timeline, and the user's marks."""
        until = now if self.teaching else None
        own = self.extras.marks.on_seek_bar(TimeWindow(self.fmt, self.span, until)) if self.extras.marks else []
        return trust_marks(self.fmt, self.span, until) + own

    @cached_property
    def _over_time(self) -> list[Panel]:
        return [panel for panel in self.drawn if panel.over_time]

    @cached_property
    def _marked(self) -> list[Panel]:
        """The panels that the user's marks are drawn on."""
        return [panel for panel in self._over_time if panel.shows_prices] or self._over_time[:1]

    def _readouts(self, batch: FrameBatch) -> Records | list[Json]:
        """What the legend of each panel over time says at the cursor. Marks and lines over the price read out once."""
        found: dict[str, dict[str, FrameColumn]] = {panel.name: panel.read_at(batch) for panel in self._over_time}
        for panel in self._marked[:1]:
            if panel.shows_prices:
                found[panel.name] |= {str(line.label): line.readout(batch) for line in self.extras.over_price}
            if self.extras.marks:
                found[panel.name][self.fmt.say("marks")] = self.extras.marks.readout(batch)
        read = {name: Records(dict, **texts) for name, texts in found.items() if texts}
        return Records(dict, **read) if read else [{}] * batch.count

    def _notes_known_at(self, moment: Moment) -> list[Chapter]:
        return [chapter for chapter in self.notes if not self.teaching or chapter.at.position <= moment.position]

    def _axis_width(self) -> int:
        """Pixels beside the panels over time, for prices as long as the day's first."""
        return max([58, *(7 * len(self.fmt.price(int(price))) + 10 for price in self.fmt.replay.tape.price[:1])])

    def _clock_change(self) -> tuple[int, int]:
        """The `t` at which the exchange's clocks change, and how far ahead they were until then; 0 if they do not."""
        replay, (first, last) = self.fmt.replay, self.fmt.replay.span
        times = np.arange(first - first % _QUARTER_HOUR, last + 1, _QUARTER_HOUR)
        ahead = replay.instrument.wall(times) - times - axis_offset(replay)
        return int(times[np.argmax(ahead == 0)]) - self.fmt.origin, int(ahead[0])
