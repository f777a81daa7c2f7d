"""The day's card: what was read, and what it can and cannot show."""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import plural, price_text
from tickscope.engine import Precision, Replay, Start
from tickscope.markets.limits import LimitSource
from tickscope.model import DAY, Kind, Unit, flag
from tickscope.views.pages import render

_SINGULAR = {"modifies": "modify"}
_LIMIT_SOURCES = {
    LimitSource.STATED: "",
    LimitSource.BOARD: " (the board's)",
    LimitSource.PRICES: " (judged from the day's prices)",
    LimitSource.USUAL: " (the board's usual; the files do not say)",
}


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
    instrument, board = replay.instrument, replay.market.rules.board
    venue = f"{instrument.venue} {'main board' if board == 'main' else board}".strip()
    return [venue or "unknown venue", str(instrument.date or "no date")]


def _counts(replay: Replay) -> list[tuple[str, int]]:
    events = replay.events
    published = ~events.has(flag.INFERRED | flag.EXECUTED)
    kinds = {"orders": Kind.ADD, "trades": Kind.TRADE, "cancels": Kind.CANCEL, "modifies": Kind.MODIFY}
    kinds["level updates"] = Kind.LEVEL
    counts = [(name, int(np.count_nonzero(events.of(kind) & published))) for name, kind in kinds.items()]
    counts = [(name, count) for name, count in counts if count or name in ("orders", "trades")]
    counts.append(("snapshots", replay.snapshots.size))
    return [(_SINGULAR.get(name, name[:-1]) if count == 1 else name, count) for name, count in counts]


def _rows(replay: Replay) -> list[tuple[str, list[str]]]:
    feed, instrument = replay.feed, replay.instrument
    names = list(dict.fromkeys(source.name for source in feed.sources))
    files = ", ".join(names[:6]) + (f" and {len(names) - 6} more" if len(names) > 6 else "")
    rows = [
        ("Time", [f"{_span(replay)}, {instrument.zone}"]),
        ("Layout", [f"{feed.layout} ({files})" if files else feed.layout] if feed.layout else []),
        ("Units", [_units(replay)]),
        ("Prices", _prices(replay)),
        ("Precision", [_precision(replay)]),
        ("Cannot show", list(_cannot_show(replay))),
        ("Notes", _notes(replay)),
    ]
    return [(name, texts) for name, texts in rows if texts]


def _units(replay: Replay) -> str:
    instrument, board = replay.instrument, replay.market.rules.board
    currency = " yuan" if board not in ("", "B share") else ""
    # Shares are only the default, which a venue without rules does not confirm.
    known = instrument.unit is not Unit.SHARES or board not in ("", "convertible")
    unit = instrument.unit if known else "the feed's own units"
    multiplier = "" if instrument.multiplier == 1 else f", with a multiplier of {instrument.multiplier:,g}"
    return f"prices in steps of {price_text(replay, replay.market.tick)}{currency}; quantities in {unit}{multiplier}"


def _prices(replay: Replay) -> list[str]:
    """The day's range comes first: it is where a wrong price unit shows."""
    known, traded, quoted = [], replay.tape.price, replay.log.prices[replay.log.prices > 0]
    if len(prices := traded if len(traded) else quoted):
        low, high = price_text(replay, prices.min()), price_text(replay, prices.max())
        span = f"at {low}" if low == high else f"from {low} to {high}"
        known.append(f"{'traded' if len(traded) else 'quoted'} {span}")
    if close := replay.instrument.prev_close:
        known.append(f"previous close {price_text(replay, close)}")
    if limits := replay.market.limits:
        low, high = (price_text(replay, price) for price in limits)
        known.append(f"limits {low} and {high}{_LIMIT_SOURCES[replay.market.limits_source]}")
    elif replay.instrument.no_limit:
        known.append("no price limit")
    return ["; ".join(known)] if known else []


def _span(replay: Replay) -> str:
    overnight = any(not 0 <= time - replay.instrument.midnight < DAY for time in replay.span)
    start, end = (replay.instrument.timestamp(time) for time in replay.span)
    form = "%Y-%m-%d %H:%M:%S.%f" if overnight else "%H:%M:%S.%f"
    return f"{start.strftime(form)[:-3]} to {end.strftime(form)[:-3]}"


def _precision(replay: Replay) -> str:
    if not replay.rebuilt:
        depth = replay.snapshots.depth
        levels = f", {depth} {'level' if depth == 1 else 'levels'} a side" if depth else ""
        trades = "; every trade" if replay.snapshots.size and replay.events.of(Kind.TRADE).any() else ""
        return f"{replay.trust.precision(0)}{levels}{trades}"
    starts = {Start.OPEN: "from the open", Start.SNAPSHOT: "from a snapshot", Start.PARTIAL: "from part-way"}
    start = starts[replay.alignment.start]
    if replay.alignment.start is Start.PARTIAL and replay.snapshots.tied:
        start = "from the first snapshot"
    if not replay.has_orders:
        return f"{Precision.LEVELS}, {start}"
    mixed = f"; {Precision.LEVELS} where volume has no order id" if len(replay.trust.anonymous.start) else ""
    return f"{Precision.ORDERS}, {start}{mixed}"


def _cannot_show(replay: Replay) -> Iterator[str]:
    feed, snapshots = replay.feed, replay.snapshots
    if not replay.rebuilt:
        if snapshots.depth:
            yield "Single orders, queues, or the book between snapshots: there are no orders."
        else:
            yield "A book: there are neither orders nor levels."
        if snapshots.size and not replay.events.of(Kind.TRADE).any():
            yield "Single trades or who began them: only the snapshots' running totals."
        return
    if not replay.has_orders:
        yield "Single orders or queues: the feed gives each level's total."
    if not snapshots.size:
        yield "Whether the rebuild equals the exchange's book: there are no snapshots."
    if feed.depth_limited:
        yield "Orders beyond the snapshots' depth. Each step is checked alone; this is no independent rebuild."
    elif replay.alignment.start is Start.PARTIAL:
        yield "Orders from before the first event, until they trade or a snapshot shows them."
    if feed.remainders:
        yield "The limit price of an order that filled on arrival: such orders are inferred from their fills."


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
    if mismatched := int(np.count_nonzero(replay.alignment.mismatched)):
        notes.append(f"The rebuild disagrees with {plural(mismatched, 'snapshot')}; see day.check().")
    return [*notes, *replay.feed.notes]
