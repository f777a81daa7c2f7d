"""A scene: all that a player draws, under one choice of settings, as data for the browser.

The browser's times, always named `t`, are nanoseconds since `Look.origin`; its positions are named `p`.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from numbers import Integral
from typing import Any

from tickscope.engine import By, Moment, PlayClock
from tickscope.views.columns import Column, Records, rows
from tickscope.views.look import Look
from tickscope.views.panels import PANELS, depth
from tickscope.views.panels.caption import captions
from tickscope.views.panels.header import headers
from tickscope.views.panels.heatmap import heatmap_figure
from tickscope.views.panels.instants import Instants
from tickscope.views.panels.ladder import rungs
from tickscope.views.panels.notes import Chapter, card, pins
from tickscope.views.panels.queue import lines
from tickscope.views.panels.stretch import Stretch, whole_span
from tickscope.views.panels.tape import tape_figure, volume_figure
from tickscope.views.panels.trades import latest_trades
from tickscope.views.panels.trail import Trail
from tickscope.views.theme import FONT
from tickscope.views.wording import LABELS

OVER_TIME = {"heatmap": heatmap_figure, "tape": tape_figure, "volume": volume_figure}
MOST_LEVELS = 50
_QUEUE_LEVELS = 5
_PRINTS = 30


def checked_levels(levels: Any) -> int:
    if not isinstance(levels, Integral) or not 1 <= int(levels) <= MOST_LEVELS:
        raise ValueError(f"levels must be a whole number from 1 to {MOST_LEVELS}, not {levels!r}")
    return int(levels)


@dataclass(frozen=True)
class Scene:
    look: Look
    panels: tuple[str, ...] = PANELS
    levels: int = 10
    overlay: bool = False
    notes: tuple[Chapter, ...] = ()
    trails: tuple[Trail, ...] = ()
    teaching: bool = False
    excerpt: tuple[Moment, Moment] | None = None
    """The only part of the day that may be told."""

    @cached_property
    def clock(self) -> PlayClock:
        return PlayClock.of(self.look.replay)

    @cached_property
    def span(self) -> tuple[int, int]:
        return (self.excerpt[0].time, self.excerpt[1].time) if self.excerpt else whole_span(self.clock)

    def setup(self) -> dict[str, Any]:
        """What stays the same from frame to frame."""
        look, (start, end) = self.look, self.span
        breaks = zip(self.clock.break_start.tolist(), self.clock.break_end.tolist(), strict=True)
        return {
            "symbol": look.replay.instrument.symbol,
            "name": look.name,
            "simulated": look.replay.feed.simulated,
            "language": look.language,
            "theme": look.theme,
            "words": {key: look.say(key) for key in LABELS},
            "unit": look.unit,
            "style": {**look.colours._asdict(), "font": FONT},
            "origin": look.origin // 1_000_000,
            "span": [start - look.origin, end - look.origin],
            "breaks": [
                [max(a, start) - look.origin, min(b, end) - look.origin] for a, b in breaks if b > start and a < end
            ],
            "panels": self.panels,
            "overlay": self.overlay,
            "teaching": self.teaching,
            "depth": depth.skeleton(look),
            "notes": [card(look, chapter) for chapter in self.notes],
        }

    def frames(self, moments: Iterable[Moment], by: By = "step") -> list[dict[str, Any]]:
        """A frame for each of the ascending moments. One that looks like the frame before it has no `body`."""
        frames: list[dict[str, Any]] = []
        fresh, previous = {}, None
        for moment in moments:
            if (state := (moment.position, self.look.replay.market.phases.index_at(moment.time))) != previous:
                fresh[len(frames)], previous = moment, state
            frames.append({"t": moment.time - self.look.origin, "p": moment.position})
        for _, group in groupby(fresh, lambda index: len(self._notes_at(fresh[index]))):
            alike = list(group)
            for index, body in zip(alike, rows(self.bodies([fresh[index] for index in alike], by)), strict=True):
                frames[index]["body"] = body
        return frames

    def bodies(self, moments: Sequence[Moment], by: By = "step") -> Records:
        """What the header and each panel show at each of the ascending moments, with the notes known at the first."""
        floor = self.excerpt[0].position if self.excerpt else 0
        now, notes = Instants(self.look, moments, self.levels, by, floor), self._notes_at(moments[0])
        untold = int(now.position.searchsorted(floor, "right")) if floor else 0
        body: dict[str, Column] = {
            "header": headers(now),
            "caption": [""] * untold + captions(now)[untold:],
            "trails": [[trail.status(self.look, position) for trail in self.trails] for _, position in moments],
        }
        if "depth" in self.panels:
            body["depth"] = depth.patches(now, self.overlay)
        if "ladder" in self.panels:
            noted = {each.price: str(each.number) for each in notes if each.price}
            body["ladder"] = Records(dict, rungs=rungs(now, self.overlay, noted), touch=now.touch)
        if "queue" in self.panels:
            orders = {each.note.order_id for each in notes} - {None}
            body["queue"] = lines(now, min(self.levels, _QUEUE_LEVELS), self.trails, orders)
        if "trades" in self.panels:
            body["trades"] = latest_trades(now, _PRINTS, floor)
        return Records(dict, **body)

    def _notes_at(self, moment: Moment) -> list[Chapter]:
        return [each for each in self.notes if not self.teaching or each.at.position <= moment.position]

    def layers(self, span: tuple[int, int] | None, now: Moment, columns: int = 480) -> dict[str, Any]:
        """The figure of each panel over time, for a span of the day or all of it."""
        until = now if self.teaching else self.excerpt[1] if self.excerpt else None
        view = Stretch(self.look, span or self.span, until, columns)
        figures = {name: draw(view) for name, draw in OVER_TIME.items() if name in self.panels}
        for name in figures.keys() - {"volume"}:
            marks = [trace for trail in self.trails for trace in trail.traces(view)] + pins(view, self.notes)
            figures[name]["data"] += [trace for trace in marks if len(trace["x"])]
        return figures
