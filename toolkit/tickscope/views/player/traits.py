"""The player's settings as traits, checked as they are set."""

from dataclasses import replace
from typing import Any, NamedTuple

import anywidget
import traitlets as t

from tickscope.engine import Replay, moment_of
from tickscope.views.look import Look
from tickscope.views.panels import chosen_panels
from tickscope.views.panels.trail import Trail
from tickscope.views.ranges import followed_trail, range_of
from tickscope.views.scene import checked_levels
from tickscope.views.theme import THEMES, one_of

SPEEDS = (0.1, 1000)
SETTINGS = ("panels", "levels", "language", "units", "palette", "theme", "teaching", "overlay", "follow", "ghost")
"""The traits that change what is drawn."""


class Checked(t.TraitType[Any, Any]):
    """Any value that its validator accepts. Unlike `traitlets.Any`, it shows the validator None too."""

    default_value = None


class SharedRange(NamedTuple):
    """A linked player's loop, in the model's times. It is taken as it is, even where this day has no data."""

    start: int
    end: int


class PlayerTraits(anywidget.AnyWidget):
    _replay: Replay

    time = Checked(help="The moment on screen, as a timestamp. Set it to a time to seek.")
    position = t.CInt(help="The same moment, exact to the event.")
    speed = t.CFloat(1.0, help="Market time per real time, from 0.1 to 1000.").tag(sync=True)
    playing = t.Bool(False).tag(sync=True)
    window = Checked(None, help="The start and end of the time panels' axis; None for the whole day.")
    loop = Checked(None, help="The start and end of a range that plays over and over, or None.")

    panels = Checked(())
    levels = Checked(10)
    language = Checked("en")
    units = Checked("shares")
    palette = Checked("auto")
    theme = Checked("auto")
    teaching = t.Bool(False, help="Whether the future is hidden.")
    overlay = t.Bool(False, help="Whether the latest snapshot is laid over the rebuilt depth.")
    follow = Checked(None, help="The id of the order that is followed, or None.")
    ghost = Checked(None, help="A result of day.what_if to draw, or None.")

    _followed: Trail | None = None
    _ghost: Trail | None = None

    @t.validate("time")
    def _valid_time(self, proposal: Any) -> Any:
        return self._replay.instrument.timestamp(moment_of(self._replay, proposal.value).time)

    @t.validate("position")
    def _valid_position(self, proposal: Any) -> int:
        return min(max(proposal.value, 0), self._replay.timeline.size)

    @t.validate("speed")
    def _valid_speed(self, proposal: Any) -> float:
        if not SPEEDS[0] <= proposal.value <= SPEEDS[1]:
            raise ValueError(f"speed must be from {SPEEDS[0]} to {SPEEDS[1]}, not {proposal.value:g}")
        return float(proposal.value)

    @t.validate("window", "loop")
    def _valid_range(self, proposal: Any) -> Any:
        if proposal.value is None:
            return None
        span = proposal.value
        if not isinstance(span, SharedRange):
            span = range_of(self._replay, span, proposal.trait.name)
        return tuple(map(self._replay.instrument.timestamp, span))

    @t.validate("panels")
    def _valid_panels(self, proposal: Any) -> tuple[str, ...]:
        return chosen_panels(self._replay, proposal.value)

    @t.validate("levels")
    def _valid_levels(self, proposal: Any) -> int:
        return checked_levels(proposal.value)

    @t.validate("language", "units", "palette")
    def _valid_look(self, proposal: Any) -> str:
        replace(Look(self._replay), **{proposal.trait.name: proposal.value})
        return str(proposal.value)

    @t.validate("theme")
    def _valid_theme(self, proposal: Any) -> str:
        return one_of("theme", proposal.value, ("auto", *THEMES))

    @t.validate("follow")
    def _valid_follow(self, proposal: Any) -> int | None:
        self._followed = followed_trail(self._replay, proposal.value, self.position)
        return self._followed.order_id if self._followed else None

    @t.validate("ghost")
    def _valid_ghost(self, proposal: Any) -> Any:
        self._ghost = None if proposal.value is None else Trail.of(self._replay, proposal.value)
        return proposal.value
