"""What users add to a day's picture: their own series and marks, and other stocks."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tickscope.engine import Replay
from tickscope.model import Array
from tickscope.views.extras.marks import GivenMarks, Marks
from tickscope.views.extras.peers import GivenPeers, peers_chart
from tickscope.views.extras.series import GivenSeries, Line, LineChart, charts_of, distinctly_labelled
from tickscope.views.frames.row_times import RowTimes

__all__ = ["Extras", "GivenMarks", "GivenPeers", "GivenSeries"]


@dataclass(frozen=True, eq=False)
class Extras:
    """The player's options of these names, read and checked. They are copies, so later edits change nothing."""

    series: tuple[LineChart, ...] = ()
    over_price: tuple[Line, ...] = ()
    marks: Marks | None = None
    peers: tuple[LineChart, ...] = ()

    @classmethod
    def of(
        cls,
        replay: Replay,
        series: GivenSeries | None = None,
        over_price: GivenSeries | None = None,
        marks: GivenMarks | None = None,
        peers: GivenPeers | None = None,
    ) -> "Extras":
        return cls(
            () if series is None else charts_of(replay, series),
            ()
            if over_price is None
            else distinctly_labelled(chain(*(each.lines for each in charts_of(replay, over_price)))),
            None if marks is None else Marks.of(replay, marks),
            () if peers is None else (peers_chart(replay, peers),),
        )

    @cached_property
    def timed(self) -> list[RowTimes]:
        """The moments at which each of them changes."""
        lines = [*self.over_price, *(line for chart in (*self.peers, *self.series) for line in chart.lines)]
        return [each.at for each in (*lines, self.marks) if each]

    def known(self, time: Array, position: Array) -> Array:
        """How many points and marks are known at each moment. Where it stays the same, so does all that they show."""
        return sum((each.known(time, position) for each in self.timed), np.zeros(len(time), np.int64))
