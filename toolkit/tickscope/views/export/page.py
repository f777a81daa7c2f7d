"""A case's exported page: its window, the dives that it takes apart, and the HTML that holds them."""

import base64
import gzip
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import pandas as pd

from tickscope import analysis
from tickscope.cases import Case, Note
from tickscope.checks import run_checks
from tickscope.engine import Moment, Replay, When, moment_of, time_of
from tickscope.views import assets
from tickscope.views.export.recording import Recording, record
from tickscope.views.formatter import Formatter
from tickscope.views.pages import render
from tickscope.views.report import health_html
from tickscope.views.research.figures import anatomy_figure
from tickscope.views.research.summaries import anatomy_tables, anatomy_text
from tickscope.views.theme import FONT


def is_export(path: Path) -> bool:
    """Whether a file is a page that this or an earlier release exported."""
    with path.open("rb") as file:
        head = file.read(1_000_000)
    return b'</head>\n<body class="ts-page">' in head and b'<div id="player"></div>' in head


def window(case: Case, start: When | None, end: When | None, margin: int) -> tuple[Moment, Moment]:
    """The first and last moment to export. One that is not given is `margin` beyond the notes, as far as data goes."""
    replay = case.replay
    times = [time_of(replay, time) for note in case.notes for time in (note.time, note.end) if time is not None]
    if not times and (start is None or end is None):
        raise ValueError("This case has no notes to take a window from. Add one, or pass start and end.")
    opens, closes = replay.span
    if start is None:
        time = max(min(times) - margin, min(opens, *times))
        start = Moment(time, int(replay.position_at(time - 1)))
    if end is None:
        time = min(max(times) + margin, max(closes, *times))
        end = Moment(time, int(replay.position_at(time)))
    first, last = moment_of(replay, start), moment_of(replay, end)
    if last.time <= first.time:
        raise ValueError("The export's window must end after it starts.")
    return first, last


def case_page(
    case: Case,
    fmt: Formatter,
    first: Moment,
    last: Moment,
    dives: pd.DataFrame | None,
    panels: str | Iterable[str] | None,
) -> str:
    """The page as text. Nothing in it names a file or a folder."""
    replay, instrument = case.replay, case.replay.instrument
    start, end = instrument.timestamp(first.time), instrument.timestamp(last.time)
    notes = [note for note in case.notes if note.time <= end and (note.end or note.time) >= start]
    anatomies = _anatomies(replay, notes, dives, start, end)
    opening = min((moment_of(replay, each) for each in notes or anatomies), default=first)
    recording = record(fmt, first, last, min(max(opening, first), last), notes, panels)
    figures = [anatomy_figure(replay, each, fmt.palette, fmt.theme).to_json() for each in anatomies]
    return render(
        "export/page.html",
        language=fmt.language,
        theme=fmt.theme,
        style={**fmt.colours._asdict(), "font": FONT},
        css=assets.stylesheet(),
        title=case.title or f"{instrument.symbol} {instrument.date or ''}".strip(),
        notice=_notice(fmt, start, end, recording, anatomies),
        mismatch=case.mismatch,
        notes=notes,
        anatomies=[(anatomy_text(replay, each), anatomy_tables(replay, each)) for each in anatomies],
        health=health_html(run_checks(replay)),
        packed={
            "plotly": _packed_plotly(),
            "data": _packed(assets.encode({**recording.data, "figures": figures})),
            "numbers": _packed(recording.numbers),
        },
        script=assets.script("export/page.js"),
    )


def _anatomies(
    replay: Replay, notes: list[Note], dives: pd.DataFrame | None, start: pd.Timestamp, end: pd.Timestamp
) -> list[analysis.Anatomy]:
    """Of the dives that touch the window; if none of the default rule's lies wholly in it, of spanning notes too.

    Each is exactly what `day.anatomy` gives, however little of it lies in the window.
    """
    given = [dives] if isinstance(dives, pd.Series) else dives
    table = analysis.find_dives(replay) if given is None else pd.DataFrame(given)
    spans = [row for row in table.itertuples() if row.start <= end and row.trough >= start]
    if dives is None and not any(start <= row.start and row.trough <= end for row in spans):
        taken = {(row.position, row.trough_position) for row in spans}
        moves = (note for note in notes if _spans_a_move(replay, note))
        spans += [note for note in moves if (note.position, note.end_position) not in taken]
    return [analysis.anatomy(replay, span) for span in spans]


def _spans_a_move(replay: Replay, note: Note) -> bool:
    if note.end_position is None:
        return False
    before, after = replay.tape.count_at(note.position), replay.tape.count_at(note.end_position)
    return bool(after > before and replay.tape.price[after - 1] != replay.tape.price[max(before - 1, 0)])


def _notice(
    fmt: Formatter, start: pd.Timestamp, end: pd.Timestamp, recording: Recording, anatomies: list[analysis.Anatomy]
) -> str:
    """Says what market data the file holds, since its owner may not be licensed to share it."""
    symbol, embeds = fmt.replay.instrument.symbol, "embeds_simulated" if fmt.replay.feed.simulated else "embeds"
    sentences = [fmt.say(embeds, symbol=symbol, start=f"{start:%H:%M:%S}", end=f"{end:%H:%M:%S}")]
    drawn = [time for each in anatomies for time in each.series["time"].iloc[[0, -1]]]
    if drawn and (min(drawn) < start or max(drawn) > end):
        sentences.append(fmt.say("embeds_anatomy", start=f"{min(drawn):%H:%M:%S}", end=f"{max(drawn):%H:%M:%S}"))
    if recording.thinned:
        kept = len(recording.data["stops"]["step"])
        sentences.append(fmt.say("thinned", kept=f"{kept:,}", count=f"{recording.steps:,}"))
    return fmt.say("space").join(sentences)


@cache
def _packed_plotly() -> str:
    return _packed(assets.plotly_js())


def _packed(content: bytes | bytearray) -> str:
    """Compressed, as text. gzip's usual level, 6, takes twice as long and saves a twentieth."""
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()
