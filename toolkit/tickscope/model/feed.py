"""A feed: all that was published about one instrument on one day, in no vendor's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from tickscope.model.columns import Array
from tickscope.model.events import Events
from tickscope.model.instructions import Instruction
from tickscope.model.instrument import Instrument
from tickscope.model.snapshots import Snapshots


class Ordering(StrEnum):
    """What decides the order of events."""

    SHARED = "shared"
    """One sequence number runs through orders and trades."""
    PER_STREAM = "per_stream"
    """Each stream has its own numbers; the streams merge by time."""
    TIME = "time"
    """No usable numbers; the streams merge by time, each in file order."""
    FILE = "file"
    """One stream in its true order. The reader has marked its steps, and numbers are not unique to a row."""


class Source(NamedTuple):
    """One input file."""

    name: str
    """The file's name, without its folder."""
    checksum: str = ""
    """"algorithm:hex" of its content, or empty for none."""


class Gap(NamedTuple):
    """Sequence numbers `first` to `last` are missing, between the times `start` and `end`."""

    first: int
    last: int
    start: int
    end: int


@dataclass(frozen=True)
class Feed:
    """What readers and the simulated exchange produce, and the engine replays.

    Events may be in any order that keeps each source's own, and may hold repeats: the engine arranges them.
    """

    instrument: Instrument
    events: Events = field(default_factory=Events.build)
    snapshots: Snapshots = field(default_factory=Snapshots.build)
    ordering: Ordering = Ordering.SHARED
    remainders: bool = False
    """Whether an add is only what was left after the order's own fills (Shanghai), not its full size."""
    depth_limited: bool = False
    """Whether events beyond the snapshots' depth are left out, so that only one step at a time can be checked."""
    from_open: bool | None = None
    """Whether the book was empty before the first event. None leaves the engine to judge from the data."""
    simulated: bool = False
    rerun: bool = False
    """Whether a day's orders were matched again to make this one, so that it need not be what happened."""
    layout: str = ""
    sources: tuple[Source, ...] = ()
    gaps: tuple[Gap, ...] = ()
    """Gaps in this symbol's channel, from a reader that saw the whole channel."""
    notes: tuple[str, ...] = ()
    """Sentences for the day's card: units, files passed over, what this data cannot show."""
    instructions: tuple[Instruction, ...] = ()
    """For a scenario played by hand, its orders as they were given and all that was refused."""

    def with_times(self, convert: Callable[[Array], Array]) -> "Feed":
        """The same feed with every time converted, as by `instrument.wall` or `instrument.instant`."""
        received, known = self.events.received.copy(), self.events.received != 0
        received[known] = convert(received[known])
        gaps = (Gap(gap.first, gap.last, *convert(np.array([gap.start, gap.end])).tolist()) for gap in self.gaps)
        return replace(
            self,
            events=self.events.replace(time=convert(self.events.time), received=received),
            snapshots=self.snapshots.replace(time=convert(self.snapshots.time)),
            gaps=tuple(gaps),
        )

    def locate(self, source: int, line: int) -> tuple[str | None, int | None]:
        """The file name and line of a row, where known."""
        return (self.sources[source].name if source < len(self.sources) else None), int(line) or None
