"""A case's notes as chapters, and as numbered pins on the panels."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from tickscope.cases import Note
from tickscope.engine import Moment, Replay, time_of
from tickscope.views import theme
from tickscope.views.formatter import Formatter
from tickscope.views.frames.time_window import TimeWindow, legend_entry
from tickscope.views.theme import Json


class Chapter(NamedTuple):
    number: int
    note: Note
    at: Moment
    end: int | None
    """The time at which a span ends."""
    price: int | None


def chapters(replay: Replay, notes: Iterable[Note]) -> tuple[Chapter, ...]:
    """`cases.Note`s in the model's units, numbered in order of time."""
    return tuple(
        Chapter(
            number,
            note,
            Moment(time_of(replay, note.time), note.position),
            None if note.end is None else time_of(replay, note.end),
            None if note.price is None else replay.instrument.to_units(note.price),
        )
        for number, note in enumerate(sorted(notes, key=lambda note: (note.time, note.position)), 1)
    )


def card(fmt: Formatter, chapter: Chapter) -> Json:
    """What the player shows of a note. Only `html` is markup, and it is safe."""
    note = chapter.note
    label = [
        " – ".join(
            fmt.replay.instrument.clock_text(time) for time in (chapter.at.time, chapter.end) if time is not None
        )
    ]
    label += [] if chapter.price is None else [f"@ {fmt.price(chapter.price)}"]
    label += [] if note.order_id is None else [f"{fmt.say('order')} {note.order_id}"]
    at = {"t": chapter.at.time - fmt.origin, "p": chapter.at.position}
    content = {"text": note.text, "html": note.html, "tags": note.tags, "digest": note.stored.digest}
    return {"id": note.id, "number": chapter.number, "label": " · ".join(label), **at, **content}


def pins(window: TimeWindow, notes: Iterable[Chapter]) -> list[Json]:
    """A pin at each note's price, or else the last price, with a bar along its span."""
    replay, colour = window.replay, window.fmt.colours.note
    x: list[str] = []
    y: list[float] = []
    bars: list[tuple[str | None, float | None]] = []
    shown = [each for each in notes if each.at.position <= window.position and each.at.time <= window.stop]
    shown = [each for each in shown if (each.end or each.at.time) >= window.start]
    for each in shown:
        start, end = window.x([max(each.at.time, window.start), min(each.end or each.at.time, window.stop)])
        x.append(start)
        y.append(replay.instrument.to_currency(each.price or replay.auctions.reference_price(each.at.position)))
        bars += [(start, y[-1]), (end, y[-1]), (None, None)] if each.end else []
    outline = {"width": 1, "color": window.fmt.colours.paper}
    spans = {"x": [time for time, _ in bars], "y": [price for _, price in bars], "hoverinfo": "skip"}
    return [
        {"type": "scatter", **spans, "mode": "lines", "line": {"color": theme.faded(colour, 0.45), "width": 6}},
        {
            **legend_entry(window.fmt.say("notes"), "■", colour),
            "x": x,
            "y": y,
            "mode": "markers+text",
            "text": [str(each.number) for each in shown],
            "textfont": {"color": window.fmt.colours.paper, "size": 10},
            "marker": {"symbol": "square", "size": 15, "color": colour, "line": outline},
            "hovertext": [theme.plain(textwrap.fill(each.note.text[:1000], 48, max_lines=6)) for each in shown],
            "hoverinfo": "text",
        },
    ]
