"""The day's card: what was read, and what it can and cannot show."""

import numpy as np

from tickscope.checks.result import plural, price_text
from tickscope.engine import Replay
from tickscope.engine.spans import Precision
from tickscope.engine.start import Start
from tickscope.model import DAY, Kind, flag
from tickscope.model.instrument import clock_text
from tickscope.views.pages import render

_SINGULAR = {"modifies": "modify"}


def card_text(replay: Replay) -> str:
    """The card as plain text, the same on every run and machine."""
    counts = ", ".join(f"{count:,} {name}" for name, count in _counts(replay))
    rows = [("Rows", [counts]), *_rows(replay)]
    lines = [f"  {'' if i else name:<13}{text}" for name, texts in rows for i, text in enumerate(texts)]
    title = " · ".join([replay.instrument.symbol, *_where(replay)])
    return "\n".join([f"{title} · simulated" if replay.feed.simulated else title, *lines])


def card_html(replay: Replay) -> str:
    """The card for a notebook, in light and dark themes alike."""
    heading = {"symbol": replay.instrument.symbol, "where": _where(replay), "simulated": replay.feed.simulated}
    return str(render("checks/card.html", **heading, counts=_counts(replay), rows=_rows(replay)))


def _where(replay: Replay) -> list[str]:
    instrument, board = replay.instrument, replay.rules.board
    venue = f"{instrument.venue} {'main board' if board == 'main' else board}".strip()
    return [venue or "unknown venue", str(instrument.date or "no date")]


def _counts(replay: Replay) -> list[tuple[str, int]]:
    events = replay.events
    published = ~events.has(flag.INFERRED | flag.EXECUTED)
    kinds = {"orders": Kind.ADD, "trades": Kind.TRADE, "cancels": Kind.CANCEL, "modifies": Kind.MODIFY}
    counts = [(name, int(np.count_nonzero(events.of(kind) & published))) for name, kind in kinds.items()]
    counts = [(name, count) for name, count in counts if count or name in ("orders", "trades")]
    counts.append(("snapshots", replay.snapshots.size))
    return [(_SINGULAR.get(name, name[:-1]) if count == 1 else name, count) for name, count in counts]


def _rows(replay: Replay) -> list[tuple[str, list[str]]]:
    feed, instrument = replay.feed, replay.instrument
    names = list(dict.fromkeys(source.name for source in feed.sources))
    files = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
    tick = f"{instrument.to_currency(replay.tick):.{replay.decimals}f}"
    currency = " yuan" if replay.rules.board not in ("", "B share") else ""
    lots = "shares" if replay.rules.board not in ("", "convertible") else "the feed's own units"
    rows = [
        ("Time", [f"{_span(replay)}, {instrument.zone}"]),
        ("Layout", [f"{feed.layout} ({files})" if files else feed.layout] if feed.layout else []),
        ("Units", [f"prices in steps of {tick}{currency}; quantities in {lots}"]),
        ("Prices", _prices(replay)),
        ("Precision", [_precision(replay)]),
        ("Cannot show", _limits(replay)),
        ("Notes", _notes(replay)),
    ]
    return [(name, texts) for name, texts in rows if texts]


def _prices(replay: Replay) -> list[str]:
    """The day's range comes first: it is where a wrong price unit shows."""
    known, traded, quoted = [], replay.tape.price, replay.prices[replay.prices > 0]
    if len(prices := traded if len(traded) else quoted):
        low, high = price_text(replay, prices.min()), price_text(replay, prices.max())
        span = f"at {low}" if low == high else f"from {low} to {high}"
        known.append(f"{'traded' if len(traded) else 'quoted'} {span}")
    if close := replay.instrument.prev_close:
        known.append(f"previous close {price_text(replay, close)}")
    if limits := replay.limits:
        known.append(f"limits {price_text(replay, limits[0])} and {price_text(replay, limits[1])}")
    return ["; ".join(known)] if known else []


def _span(replay: Replay) -> str:
    overnight = any(time // DAY != replay.instrument.midnight // DAY for time in replay.span)
    dates = [f"{replay.instrument.timestamp(time):%Y-%m-%d} " * overnight for time in replay.span]
    return " to ".join(date + clock_text(time) for date, time in zip(dates, replay.span, strict=True))


def _precision(replay: Replay) -> str:
    if not replay.has_orders:
        depth = replay.snapshots.depth
        levels = f", {depth} {'level' if depth == 1 else 'levels'} a side" if depth else ""
        trades = "; every trade" if replay.snapshots.size and replay.events.of(Kind.TRADE).any() else ""
        return f"{replay.precision(0)}{levels}{trades}"
    starts = {Start.OPEN: "from the open", Start.SNAPSHOT: "from a snapshot", Start.PARTIAL: "from part-way"}
    start = (
        "from the first snapshot" if replay.start is Start.PARTIAL and replay.snapshots.tied else starts[replay.start]
    )
    mixed = f"; {Precision.LEVELS} where volume has no order id" if len(replay.anonymous.start) else ""
    return f"{Precision.ORDERS}, {start}{mixed}"


def _limits(replay: Replay) -> list[str]:
    feed, events, snapshots = replay.feed, replay.events, replay.snapshots
    limits = {
        "Single orders, queues, or the book between snapshots: there are no orders.": not replay.has_orders
        and snapshots.depth,
        "A book: there are neither orders nor levels.": not replay.has_orders and not snapshots.depth,
        "Single trades or who began them: only the snapshots' running totals.": not replay.has_orders
        and not events.of(Kind.TRADE).any()
        and snapshots.size,
        "Whether the rebuild equals the exchange's book: there are no snapshots.": replay.has_orders
        and not snapshots.size,
        "Orders from before the first event, until they trade or a snapshot shows them.": replay.has_orders
        and replay.start is Start.PARTIAL
        and not feed.depth_limited,
        "Orders beyond the snapshots' depth. Each step is checked alone; this is no independent rebuild.": (
            feed.depth_limited
        ),
        "The limit price of an order that filled on arrival: such orders are inferred from their fills.": (
            replay.has_orders and feed.remainders
        ),
    }
    return [text for text, holds in limits.items() if holds]


def _notes(replay: Replay) -> list[str]:
    events, notes = replay.events, []
    if replay.instrument.date is None:
        notes.append('The files give no date, so times lie on 1970-01-01. Pass date="YYYY-MM-DD" to set it.')
    if guessed := len(np.unique(events.time[events.has(flag.GUESSED)])):
        notes.append(
            f"No sequence number spans orders and trades: the order within {plural(guessed, 'stamp')} is inferred."
        )
    if repeats := replay.repeats.events.size + replay.repeats.snapshots.size:
        notes.append(f"Dropped {plural(repeats, 'repeated row')}.")
    if mismatched := int(np.count_nonzero(replay.mismatched)):
        notes.append(f"The rebuild disagrees with {plural(mismatched, 'snapshot')}; see day.check().")
    return [*notes, *replay.feed.notes]
