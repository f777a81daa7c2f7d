"""Research results as plain HTML, for a notebook in either theme and for the export."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import pandas as pd

from tickscope.analysis import Anatomy, OrderStory, WhatIf
from tickscope.analysis.account import words_for
from tickscope.analysis.common import length_text, price_text, time_text
from tickscope.cases import Note
from tickscope.engine import Replay
from tickscope.views.theme import FONT

Formats = dict[str, Callable[[Any], str]]

_ROWS = 12
_MUTED = "opacity:.68"
_LINE = "1px solid #8884"
_CELL = f"padding:2px 0 2px 16px;border:none;border-bottom:{_LINE};background:none;white-space:nowrap"
_SHARES = "{:,.0f}".format


def card(content: str) -> str:
    """A box that MathJax leaves alone."""
    style = f"font:13px/1.5 {escape(FONT)};max-width:80em;overflow-wrap:anywhere"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{content}</div>'


def heading(title: str, **badges: bool) -> str:
    """A title, and the name of each badge that holds."""
    style = "border:1px solid #d98a1f;color:#d98a1f;border-radius:9px;padding:0 8px;margin-left:10px;font-size:13px"
    marks = "".join(f'<span style="{style}">{name}</span>' for name, holds in badges.items() if holds)
    return f'<div style="margin:4px 0"><b style="font-size:17px">{escape(title)}</b>{marks}</div>'


def anatomy_text(replay: Replay, found: Anatomy) -> str:
    """The heading and the sentences."""
    title = f"{'Dive' if found.direction == 'down' else 'Spike'} from {time_text(found.start)}"
    top = heading(f"{title} to {time_text(found.trough)}", simulated=replay.feed.simulated, degraded=found.degraded)
    return top + _paragraphs(found.sentences) + _paragraphs(found.unknown, _MUTED)


def anatomy_tables(replay: Replay, found: Anatomy) -> str:
    """The sweeps, the signs and the recovery."""
    words, price = words_for(found.direction == "down"), _price(replay)
    sweeps = found.sweeps.assign(
        order=[_order_name(row.order_id, row.inferred) for row in found.sweeps.itertuples()],
        prices=[
            " to ".join(dict.fromkeys(map(price, ends))) for ends in found.sweeps[["first_price", "last_price"]].values
        ],
    )
    signs = found.signs.reset_index()
    signs["from"] = [
        "cannot be shown" if pd.isna(row.seen) else time_text(row.time) if row.seen else "no burst"
        for row in signs.itertuples()
    ]
    recovery = found.recovery[found.recovery["recovered"].notna()].reset_index()
    for name in ("before", "at_trough", "after"):
        recovery[name] = [
            "" if pd.isna(value) else _SHARES(value) if measure == "depth" else price(value)
            for measure, value in zip(recovery["measure"], recovery[name], strict=True)
        ]
    recovery["back_in"] = ["not yet" if pd.isna(took) else length_text(took) for took in recovery["took"]]
    largest: Formats = {"time": _clock, "order": str, "qty": _SHARES, "share": "{:.1%}".format, "levels": str}
    bursts: Formats = {"sign": str, "from": str, "end": time_text, "qty": _SHARES, "times_usual": "{:.1f}×".format}
    left = _table(f"Largest {words.sell} orders", sweeps, {**largest, "prices": str})
    right = _table("What came first", signs, bursts)
    right += _table("Recovery", recovery, dict.fromkeys(("measure", "before", "at_trough", "after", "back_in"), str))
    return _side_by_side(left, right)


def order_html(replay: Replay, story: OrderStory) -> str:
    """An order's story and its events."""
    badges = {"simulated": replay.feed.simulated, "inferred": story.inferred, "degraded": story.degraded}
    events = story.events.assign(event=story.events["event"].mask(story.events["aggressive"], "fill, as aggressor"))
    formats: Formats = {"time": _clock, "event": str, "price": _price(replay), "qty": _SHARES, "against": str}
    tables = _side_by_side(_table("Events", events, formats), _queue(story.queue))
    return heading(f"Order {story.order_id}", **badges) + _paragraphs(story.sentences) + tables


def what_if_html(replay: Replay, ghost: WhatIf) -> str:
    """A ghost order's fate, its fills and its markout."""
    top = heading("Ghost order", simulated=replay.feed.simulated, estimate=not ghost.exact, degraded=ghost.degraded)
    fills = ghost.fills.assign(how=ghost.fills["aggressive"].map({True: "sweep", False: "resting"}))
    formats: Formats = {"time": _clock, "how": str, "price": _price(replay), "qty": _SHARES}
    gains: Formats = {
        "horizon": str,
        "per_share": f"{{:+.{replay.market.decimals + 2}f}}".format,
        "bps": "{:+.1f}".format,
    }
    markout = _table("Markout", ghost.markout.reset_index(), gains)
    return (
        top
        + _paragraphs(ghost.sentences)
        + _side_by_side(_table("Fills", fills, formats), _queue(ghost.queue), markout)
    )


def notes_html(notes: list[Note]) -> str:
    """Each note under what it is pinned to."""
    tag = '<span style="border:1px solid #8886;border-radius:9px;padding:0 7px;margin-left:8px">{}</span>'
    return "".join(
        '<div style="border-left:3px solid #8b5cf6;padding:0 0 0 12px;margin:12px 0">'
        f"<div><b>{escape(note.label)}</b>{'' if note.exact else ' (by time: this data lacks its event)'}"
        f"{''.join(tag.format(escape(name)) for name in note.tags)}</div>{note.html}</div>"
        for note in notes
    )


def _queue(queue: pd.DataFrame) -> str:
    moved = queue[~queue.duplicated(["price", "remaining", "ahead"])]
    return _table("Place in the queue", moved, {"time": _clock, "ahead": _SHARES, "remaining": _SHARES})


def _price(replay: Replay) -> Callable[[float], str]:
    return lambda price: price_text(replay, price)


def _clock(time: pd.Timestamp) -> str:
    return time.strftime("%H:%M:%S.%f")[:-3]


def _order_name(order_id: Any, inferred: bool) -> str:
    return " ".join([*([] if pd.isna(order_id) else [str(order_id)]), *["(inferred)"] * inferred])


def _paragraphs(sentences: Iterable[str], style: str = "") -> str:
    return "".join(f'<div style="margin:2px 0;{style}">{escape(sentence)}</div>' for sentence in sentences)


def _side_by_side(*columns: str) -> str:
    cells = "".join(f"<div>{column}</div>" for column in columns if column)
    return f'<div style="display:flex;flex-wrap:wrap;gap:0 44px">{cells}</div>'


def _table(title: str, table: pd.DataFrame, formats: Formats) -> str:
    """The columns that `formats` names, with the middle of a long table left out. Nothing for an empty one."""
    if table.empty:
        return ""

    def line(texts: Iterable[str], style: str = "") -> str:
        sides = ["text-align:left;padding-left:0", *["text-align:right"] * len(formats)]
        cells = (
            f'<td style="{_CELL};{side};{style}">{escape(text)}</td>' for text, side in zip(texts, sides, strict=False)
        )
        return f'<tr style="background:none">{"".join(cells)}</tr>'

    shown = table if len(table) <= _ROWS else pd.concat([table.head(_ROWS - 4), table.tail(3)])
    lines = [
        line("" if pd.isna(value) else write(value) for value, write in zip(row, formats.values(), strict=True))
        for row in shown[list(formats)].itertuples(index=False)
    ]
    if len(shown) < len(table):
        lines.insert(_ROWS - 4, line([f"{len(table) - len(shown):,} more", *[""] * (len(formats) - 1)], _MUTED))
    head = line((name.replace("_", " ") for name in formats), _MUTED)
    style = "border-collapse:collapse;margin:0;width:auto;font-size:13px;font-variant-numeric:tabular-nums"
    caption = f'<div style="font-weight:600;margin:12px 0 2px">{escape(title)}</div>'
    return f'{caption}<table style="{style}">{head}{"".join(lines)}</table>'
