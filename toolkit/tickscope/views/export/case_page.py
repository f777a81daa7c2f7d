"""What goes into a case's exported page."""

from dataclasses import replace
from html import escape
from typing import Any

import pandas as pd

from tickscope import analysis
from tickscope.cases import Case, Note
from tickscope.checks import run_checks
from tickscope.engine import Moment, Replay, When, duration_of, moment_of
from tickscope.views.export.player_page import page
from tickscope.views.report import health_html
from tickscope.views.research.figures import anatomy_figure
from tickscope.views.research.tables import anatomy_tables, anatomy_text, notes_html
from tickscope.views.theme import palette_for


def case_page(case: Case, start: When, end: When, margin: Any, dives: pd.DataFrame | None, look: dict[str, Any]) -> str:
    """The page as text. Nothing in it names a file or a folder."""
    replay, notes = case.replay, case.notes
    first, last = _window(replay, notes, start, end, duration_of(margin, "margin"))
    palette = palette_for(replay, look.get("palette", "auto"), look.get("theme", "light"))
    sections: list[Any] = [f"<p><b>{escape(case.mismatch)}</b></p>"] if case.mismatch else []
    inside = [note for note in notes if _wall(note.time) <= last.time and _wall(note.end or note.time) >= first.time]
    sections += [f"<h2>Notes</h2>{notes_html(inside)}"] if inside else []
    found = _anatomies(replay, notes, dives, first, last)
    sections.append("<h2>Anatomy</h2>" + ("" if found else "<p>No whole dive lies in this window.</p>"))
    for each in found:
        sections += [anatomy_text(replay, each), anatomy_figure(replay, each, palette), anatomy_tables(replay, each)]
    sections.append(f"<h2>Health of the whole day's data</h2>{health_html(run_checks(replay))}")
    title = case.title or f"{replay.instrument.symbol} {replay.instrument.date or ''}".strip()
    opening = min((moment_of(replay, each) for each in (*inside, *found)), default=first)
    return page(replay, first, last, title=title, notes=notes, sections=sections, **{"at": opening, **look})


def _window(replay: Replay, notes: list[Note], start: When, end: When, margin: int) -> tuple[Moment, Moment]:
    if not notes and (start is None or end is None):
        raise ValueError("This case has no notes to take a window from. Add one, or pass start and end.")
    times = [_wall(time) for note in notes for time in (note.time, note.end) if time is not None]
    opens, closes = replay.span
    if start is None:
        time = max(min(times) - margin, min(opens, *times))
        start = Moment(time, int(replay.position_at(time - 1)))
    if end is None:
        time = min(max(times) + margin, max(closes, *times))
        end = Moment(time, int(replay.position_at(time)))
    first, last = moment_of(replay, start), moment_of(replay, end)
    if last <= first:
        raise ValueError("The export's window must end after it starts.")
    return first, last


def _anatomies(
    replay: Replay, notes: list[Note], dives: pd.DataFrame | None, first: Moment, last: Moment
) -> list[analysis.Anatomy]:
    """Of the dives inside the window; if the default rule finds none there, of the notes that span a move."""
    table = (
        analysis.dives(replay) if dives is None else pd.DataFrame([dives] if isinstance(dives, pd.Series) else dives)
    )
    inside = table[(table["position"] >= first.position) & (table["trough_position"] <= last.position)]
    spans: list[tuple[Any, pd.Timestamp, pd.Timestamp]] = [(row, row.start, row.trough) for row in inside.itertuples()]
    if dives is None and not spans:
        spans = [(note, note.time, note.end) for note in notes if _spans_a_move(replay, note, first, last)]
    found = []
    for span, begins, ends in spans:
        # What comes before and after a dive stops at the window too.
        room = _wall(begins) - first.time, last.time - _wall(ends)
        lead, horizon = (
            min(pd.Timedelta(max(left, 1)), pd.Timedelta(most))
            for left, most in zip(room, ("1min", "5min"), strict=True)
        )
        whole = analysis.anatomy(replay, span, lead=lead, horizon=horizon)
        within = whole.series["time"].between(*map(replay.instrument.timestamp, (first.time, last.time)))
        found.append(replace(whole, series=whole.series[within]) if within.sum() > 1 else whole)
    return found


def _spans_a_move(replay: Replay, note: Note, first: Moment, last: Moment) -> bool:
    if note.end_position is None or note.position < first.position or note.end_position > last.position:
        return False
    before, after = replay.tape.count_at([note.position, note.end_position])
    return bool(after > before and replay.tape.price[after - 1] != replay.tape.price[max(before - 1, 0)])


def _wall(time: pd.Timestamp) -> int:
    return int(time.tz_localize(None).value)
