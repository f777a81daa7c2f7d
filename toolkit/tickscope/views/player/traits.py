"""The player's settings as traits, checked as they are set."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import anywidget
import pandas as pd
import traitlets as t
from traitlets import Bunch

from tickscope.analysis import WhatIf
from tickscope.engine import Replay, When, moment_of
from tickscope.language import UNITS, Message
from tickscope.views.arguments import MOST_LEVELS, Followable, TimeRange, followed_trace, number_between, range_of
from tickscope.views.extras import Extras, GivenMarks, GivenPeers, GivenSeries
from tickscope.views.frames.candle_bars import bar_size
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.panels import PanelChoice, chosen_panels
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import PALETTES, THEMES, one_of
from tickscope.views.wording import LANGUAGES

SLOWEST, FASTEST = 0.1, 1000
CHOICES = {"language": LANGUAGES, "units": UNITS, "palette": PALETTES, "theme": ("auto", *THEMES)}
SETTINGS = (*CHOICES, "panels", "levels", "teaching", "overlay", "follow", "ghost", "bars", "_extras")
"""The traits that change what is drawn."""

Held = TypeVar("Held")
Given = TypeVar("Given")
Timestamps = tuple[pd.Timestamp, pd.Timestamp]

_BAD_SPEED = Message(
    "speed must be from {least} to {most}, not {value:g}", "speed 必须在 {least} 到 {most} 之间，不能是 {value:g}"
)


class Checked(t.TraitType[Held, Given]):
    """A trait that holds what its validator makes of a given value. Unlike `traitlets.Any`, it validates None too."""

    default_value = None


class SharedRange(NamedTuple):
    """A linked player's loop, in the model's times. It is taken as it is, even where this day has no data."""

    start: int
    end: int


class PlayerTraits(anywidget.AnyWidget):
    _replay: Replay

    time: Checked[pd.Timestamp, When] = Checked(help="The moment on screen. Set it to a time to seek.")
    position = t.CInt(help="The same moment, exact to the event.")
    speed = t.CFloat(1.0, help="Market time per real time, from 0.1 to 1000.").tag(sync=True)
    playing = t.Bool(False).tag(sync=True)
    window: Checked[Timestamps | None, TimeRange | None] = Checked(None, help="The time axis; None for the whole day.")
    loop: Checked[Timestamps | None, TimeRange | None] = Checked(None, help="A range that plays over and over.")

    panels: Checked[tuple[str | Panel, ...], PanelChoice] = Checked(())
    levels: Checked[int, int] = Checked(10)
    language: Checked[str, str] = Checked("en")
    units: Checked[str, str] = Checked("shares")
    palette: Checked[str, str] = Checked("auto")
    theme: Checked[str, str] = Checked("auto")
    teaching = t.Bool(False, help="Whether the future is hidden.")
    overlay = t.Bool(False, help="Whether the latest snapshot is laid over the rebuilt depth.")
    follow: Checked[int | None, Followable | None] = Checked(None, help="The id of the order that is followed.")
    ghost: Checked[WhatIf | None, WhatIf | None] = Checked(None, help="A result of day.what_if to draw.")
    bars: Checked[str, str] = Checked("auto", help="The size of a candle.")

    series: Checked[GivenSeries | None, GivenSeries | None] = Checked(None, help="Series with panels of their own.")
    over_price: Checked[GivenSeries | None, GivenSeries | None] = Checked(None, help="Series drawn over the price.")
    marks: Checked[GivenMarks | None, GivenMarks | None] = Checked(None, help="Moments to click on and step through.")
    peers: Checked[GivenPeers | None, GivenPeers | None] = Checked(None, help="Other stocks to compare with.")
    _extras = t.Instance(Extras, ())
    """Those four as they are drawn. It is new at each assignment, so a table that was edited in place is read again."""

    _followed: OrderTrace | None = None
    _ghost: OrderTrace | None = None
    _own_panels: Mapping[str, Panel] = {}
    """The user's panels that it has shown, so that the toolbar can bring one back."""

    @t.validate("time")
    def _valid_time(self, proposal: Bunch) -> pd.Timestamp:
        return self._replay.instrument.timestamp(moment_of(self._replay, proposal.value).time)

    @t.validate("position")
    def _valid_position(self, proposal: Bunch) -> int:
        return min(max(int(proposal.value), 0), self._replay.timeline.size)

    @t.validate("speed")
    def _valid_speed(self, proposal: Bunch) -> float:
        if not SLOWEST <= proposal.value <= FASTEST:
            raise ValueError(_BAD_SPEED(least=SLOWEST, most=FASTEST, value=proposal.value))
        return float(proposal.value)

    @t.validate("window", "loop")
    def _valid_range(self, proposal: Bunch) -> tuple[pd.Timestamp, ...] | None:
        span = proposal.value
        if span is not None and not isinstance(span, SharedRange):
            span = range_of(self._replay, span, proposal.trait.name)
        return span and tuple(map(self._replay.instrument.timestamp, span))

    @t.validate("panels")
    def _valid_panels(self, proposal: Bunch) -> tuple[str | Panel, ...]:
        chosen = chosen_panels(self._replay, proposal.value)
        self._own_panels = {**self._own_panels, **{each.name: each for each in chosen if isinstance(each, Panel)}}
        return chosen

    @t.validate("series", "over_price", "marks", "peers")
    def _valid_extra(self, proposal: Bunch) -> object:
        name = proposal.trait.name
        self._extras = replace(self._extras, **{name: getattr(Extras.of(self._replay, **{name: proposal.value}), name)})
        return proposal.value

    @t.validate("bars")
    def _valid_bars(self, proposal: Bunch) -> str:
        return "auto" if proposal.value == "auto" else bar_size(self._replay, proposal.value, self._replay.span)

    @t.validate("levels")
    def _valid_levels(self, proposal: Bunch) -> int:
        return number_between("levels", proposal.value, 1, MOST_LEVELS)

    @t.validate(*CHOICES)
    def _valid_choice(self, proposal: Bunch) -> str:
        return one_of(proposal.trait.name, proposal.value, CHOICES[proposal.trait.name])

    @t.validate("follow")
    def _valid_follow(self, proposal: Bunch) -> int | None:
        self._followed = None if proposal.value is None else followed_trace(self._replay, proposal.value, self.position)
        return self._followed.order_id if self._followed else None

    @t.validate("ghost")
    def _valid_ghost(self, proposal: Bunch) -> object:
        self._ghost = None if proposal.value is None else OrderTrace.of(self._replay, proposal.value)
        return proposal.value
