"""What an export holds, whatever its form: a window of the day, its notes, and the anatomies that touch it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from tickscope import analysis
from tickscope.analysis import Anatomy, LimitAnatomy
from tickscope.cases import Case, Note
from tickscope.engine import Moment, Replay, When, moment_of, time_of
from tickscope.language import Message
from tickscope.rerun import MEANING
from tickscope.views import research
from tickscope.views.export.recording import Recording, record
from tickscope.views.extras import Extras
from tickscope.views.formatter import Formatter
from tickscope.views.panels import PanelChoice
from tickscope.views.research.figures import anatomy_figure
from tickscope.views.research.limit import limit_tables, limit_text
from tickscope.views.research.limit_figure import limit_figure
from tickscope.views.research.summaries import anatomy_tables, anatomy_text

_NO_NOTES = Message(
    "This case has no notes to take a window from. Add one, or pass start and end.",
    "该案例还没有笔记，无法确定导出的时段。请先添加笔记，或传入 start 和 end。",
)
_BACKWARDS = Message("The export's window must end after it starts.", "导出时段的终点必须晚于起点。")


class Study(NamedTuple):
    """The anatomy of a dive or of a limit queue, ready for a page."""

    found: Anatomy | LimitAnatomy
    text: str
    figure: str
    """Plotly's JSON."""
    tables: str
    notes: int
    """How many of the export's notes touch it."""


@dataclass(frozen=True)
class Contents:
    """Nothing in it that a page shows names a file or a folder."""

    case: Case
    fmt: Formatter
    first: Moment
    last: Moment
    dives: pd.DataFrame | pd.Series | None
    """The rows of `dives()` or `limit_queues()` to take apart; None for those that the default rules find."""
    extras: Extras
    bars: str
    panels: PanelChoice
    """These three are the player's."""

    @property
    def replay(self) -> Replay:
        return self.case.replay

    @property
    def start(self) -> pd.Timestamp:
        return self.replay.instrument.timestamp(self.first.time)

    @property
    def end(self) -> pd.Timestamp:
        return self.replay.instrument.timestamp(self.last.time)

    @property
    def title(self) -> str:
        instrument = self.replay.instrument
        return self.case.title or f"{instrument.symbol} {instrument.date or ''}".strip()

    @cached_property
    def notes(self) -> list[Note]:
        return [note for note in self.case.notes if self._touches(note.time, note.end or note.time)]

    @cached_property
    def rows(self) -> list[When]:
        """The dives and limit queues that touch the window."""
        given = [self.dives] if isinstance(self.dives, pd.Series) else self.dives
        return self._usual_rows() if given is None else self._rows_that_touch(pd.DataFrame(given))

    @cached_property
    def studies(self) -> list[Study]:
        """Each is exactly what `day.anatomy` gives, however little of it lies in the window."""
        return [self._study(row) for row in self.rows]

    def recording(self, opening: Moment, usual_panels: PanelChoice = None) -> Recording:
        """The window as a player's frames."""
        panels = usual_panels if self.panels is None else self.panels
        return record(self.fmt, self.first, self.last, opening, self.notes, panels, self.extras, self.bars)

    def notice(self) -> list[str]:
        """Sentences on what market data the file holds, since its owner may not be licensed to share it."""
        fmt, start, end = self.fmt, self.start, self.end
        embeds = "embeds_simulated" if self.replay.feed.simulated else "embeds"
        said = [fmt.say(embeds, symbol=self.replay.instrument.symbol, start=f"{start:%H:%M:%S}", end=f"{end:%H:%M:%S}")]
        drawn = [time for study in self.studies for time in study.found.series["time"].iloc[[0, -1]]]
        if drawn and (min(drawn) < start or max(drawn) > end):
            said.append(fmt.say("embeds_anatomy", start=f"{min(drawn):%H:%M:%S}", end=f"{max(drawn):%H:%M:%S}"))
        return [*said, MEANING.in_language(fmt.language)] if self.replay.feed.rerun else said

    def _touches(self, start: pd.Timestamp, end: pd.Timestamp | None) -> bool:
        """Whether a span meets the window. A queue that held has no end."""
        return bool(start <= self.end and (pd.isna(end) or end >= self.start))

    def _rows_that_touch(self, table: pd.DataFrame) -> list[When]:
        ends = "trough" if "trough" in table else "end"
        return [row for row in table.itertuples() if self._touches(row.start, getattr(row, ends))]

    def _usual_rows(self) -> list[When]:
        """The limit queues and the dives; if no dive lies wholly in the window, the notes that span a move too."""
        replay, dives = self.replay, analysis.find_dives(self.replay)
        rows, taken = self._rows_that_touch(dives), set(zip(dives["position"], dives["trough_position"], strict=True))
        if len(replay.log.effects) and replay.market.limits:
            queues = analysis.limit_queues(replay, None)
            rows = self._rows_that_touch(queues) + rows
            taken |= set(zip(queues["position"], queues["end_position"], strict=True))
        if not ((dives["start"] >= self.start) & (dives["trough"] <= self.end)).any():
            moves = (note for note in self.notes if _spans_a_move(replay, note))
            rows += [note for note in moves if (note.position, note.end_position) not in taken]
        return rows

    def _study(self, row: When) -> Study:
        replay, look = self.replay, (self.fmt.palette, self.fmt.theme)
        if analysis.is_limit_queue(row):
            queue = analysis.limit_anatomy(replay, row)
            parts = limit_text(replay, queue), limit_figure(replay, queue, *look).to_json(), limit_tables(replay, queue)
            return Study(queue, *parts, self._notes_between(queue.start, queue.end or self.end))
        dive = research.Anatomy(**vars(analysis.anatomy(replay, row)), _replay=replay)
        parts = anatomy_text(replay, dive), anatomy_figure(replay, dive, *look).to_json(), anatomy_tables(replay, dive)
        return Study(dive, *parts, self._notes_between(dive.start, dive.trough))

    def _notes_between(self, start: pd.Timestamp, end: pd.Timestamp) -> int:
        return sum(note.time <= end and (note.end or note.time) >= start for note in self.notes)


def window(case: Case, start: When | None, end: When | None, margin: int) -> tuple[Moment, Moment]:
    """The first and last moment to export. One that is not given is `margin` beyond the notes, as far as data goes."""
    replay = case.replay
    times = [time_of(replay, time) for note in case.notes for time in (note.time, note.end) if time is not None]
    if not times and (start is None or end is None):
        raise ValueError(_NO_NOTES())
    opens, closes = replay.span
    if start is None:
        time = max(min(times) - margin, min(opens, *times))
        start = Moment(time, int(replay.position_at(time - 1)))
    if end is None:
        time = min(max(times) + margin, max(closes, *times))
        end = Moment(time, int(replay.position_at(time)))
    first, last = moment_of(replay, start), moment_of(replay, end)
    if last.time <= first.time:
        raise ValueError(_BACKWARDS())
    return first, last


def _spans_a_move(replay: Replay, note: Note) -> bool:
    if note.end_position is None:
        return False
    before, after = replay.tape.count_at(note.position), replay.tape.count_at(note.end_position)
    return bool(after > before and replay.tape.price[after - 1] != replay.tape.price[max(before - 1, 0)])
