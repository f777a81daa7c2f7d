"""Finish one symbol-day: choose among its files, join them, and settle its instrument."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import available_timezones

import numpy as np

from tickscope.markets import phases_of, venue_of
from tickscope.model import (
    MISSING,
    SECOND,
    DataError,
    Events,
    Feed,
    Gap,
    Instrument,
    Kind,
    Ordering,
    Phase,
    Side,
    Snapshots,
    Source,
    flag,
)
from tickscope.readers.choosing import Files, by_file, drop_copies, leading_layout
from tickscope.readers.conventions import apply_conventions
from tickscope.readers.joining import concat_snapshots, with_counters, with_queues
from tickscope.readers.layout import Layout
from tickscope.readers.names import A_SHARE_VENUES, SymbolDay
from tickscope.readers.numbers import SPREADSHEET
from tickscope.readers.parts import Origin, Rows
from tickscope.readers.vocabulary import PART_SCALE, PRICE_FACTS, USUAL_CODES

_NO_LIMIT = 10**7 * PART_SCALE


def assemble(
    day: SymbolDay, rows: Mapping[SymbolDay, Sequence[Rows]], origins: list[Origin], others: list[str]
) -> Feed:
    """`others` names the files that were passed over."""
    ticks, shown = by_file(day, rows)
    notes = drop_copies(ticks, shown, origins)
    numbers = sorted({*ticks, *shown}, key=lambda number: origins[number].name)
    if not numbers:
        raise DataError(f"The files hold no orders, trades or snapshots for {day}.")
    used = [origins[number] for number in numbers]
    renumber = np.zeros(len(origins), np.int32)
    renumber[numbers] = range(len(numbers))
    events = Events.concat([part for number in numbers for part in ticks.get(number, ())])
    counts = [sum(part.size for part in ticks.get(number, ())) for number in numbers]
    snapshots = _snapshots({number: shown[number] for number in numbers if number in shown}, origins, notes)
    if not snapshots.size and events.has(flag.RESTING).all() and all("flags" not in origin.fields for origin in used):
        raise DataError("resting orders or queues alone make no day. Load the ticks or snapshots too.", used[0].name)
    events = events.replace(source=np.repeat(renumber[numbers], counts))
    snapshots = snapshots.replace(source=renumber[snapshots.source])

    layout = leading_layout(ticks, shown, origins)
    stated = [origin.facts[key] for origin in used for key in rows if key in origin.facts]
    facts = {name: value for known in stated for name, value in known.items()}
    feed = Feed(
        _instrument(day, stated, facts, layout),
        events,
        snapshots,
        simulated=_yes(facts.get("simulated")) or any(origin.name.lower().startswith("simulated_") for origin in used),
        layout=" + ".join(dict.fromkeys(origin.layout.name for origin in used)),
        sources=tuple(Source(origin.name, origin.checksum) for origin in used),
        notes=(*_units(used), *notes, *_passed_over(others)),
    )
    feed = layout.finish(feed) if layout.finish else feed
    feed = feed.with_times(feed.instrument.instant)
    if facts.get("ordering"):
        feed = _as_saved(feed, facts)
    elif feed.ordering is not Ordering.FILE and feed.events.size:
        feed = apply_conventions(feed, layout)
        _refuse_coarse_stamps(feed, layout, used)
        _refuse_orders_alone(feed, origins)
    return _rescaled(feed, facts)


def _snapshots(shown: Files, origins: list[Origin], notes: list[str]) -> Snapshots:
    tables: dict[str, list[Snapshots]] = defaultdict(list)
    for number, parts in shown.items():
        fields = origins[number].fields
        tables["queues" if "queue" in fields else "levels" if "bid_price" in fields else "counters"] += parts
    levels, counters, queues = (concat_snapshots(tables[name]) for name in ("levels", "counters", "queues"))
    if counters.size and (levels.last_price == MISSING).all():
        levels = with_counters(levels, counters) if levels.size else counters
    if queues.size and not levels.depth:
        notes.append("The best-level queues are not used, since there are no snapshots with levels to pair them with.")
    return with_queues(levels, queues) if queues.size and levels.depth else levels


def _instrument(day: SymbolDay, stated: list[dict[str, Any]], facts: dict[str, Any], layout: Layout) -> Instrument:
    venues = sorted({venue for known in stated for venue in known["venues"]})
    if len(venues) > 1:
        raise DataError(f"{day} is in these files on {' and '.join(venues)}. Load the rows of one market.")
    code = day.symbol.removesuffix(".SH").removesuffix(".SZ") if day.symbol[:6].isdigit() else day.symbol
    unstated = not facts.get("ordering") and layout.zone == "Asia/Shanghai"
    venue = venues[0] if venues else venue_of(code) if unstated else ""
    zone = facts.get("zone") or layout.zone
    if zone != layout.zone and zone not in available_timezones():
        raise DataError(f'zone is "{zone[:60]}", not a time zone such as America/New_York.', column="zone")
    prices = {name: facts[name] for name in PRICE_FACTS if facts.get(name, _NO_LIMIT) < _NO_LIMIT}
    symbol = code if venue in A_SHARE_VENUES else facts["code"] or code
    return Instrument(symbol or "unnamed", venue, day.date, zone, PART_SCALE, **prices)


def _yes(text: str | None) -> bool:
    return (text or "").lower() in ("1", "1.0", "true", "yes")


def _as_saved(feed: Feed, facts: dict[str, Any]) -> Feed:
    try:
        gaps = tuple(Gap(*map(int, gap.split(":"))) for gap in facts.get("gaps", "").split())
        ordering = Ordering(facts["ordering"].lower())
    except (TypeError, ValueError) as error:
        raise DataError(f"ordering or gaps is not as it was saved ({error}).", feed.sources[0].name) from None
    instant = feed.instrument.instant
    return replace(
        feed,
        ordering=ordering,
        gaps=tuple(gap._replace(start=instant(gap.start), end=instant(gap.end)) for gap in gaps),
        remainders=_yes(facts.get("remainders")),
        depth_limited=_yes(facts.get("depth_limited")),
        from_open=_yes(facts["from_open"]) if facts.get("from_open") else None,
    )


def _rescaled(feed: Feed, facts: dict[str, Any]) -> Feed:
    """In units of 1/10,000, or finer where a price needs it; A-share prices never do."""
    instrument, events, snapshots = feed.instrument, feed.events, feed.snapshots
    stated = {name: getattr(instrument, name) for name in PRICE_FACTS if getattr(instrument, name)}
    no_last = snapshots.last_price == MISSING
    step, saved = PART_SCALE // 10_000, facts.get("scale", "").removesuffix(".0")
    if saved.isdigit() and int(saved) and PART_SCALE % int(saved) == 0:
        step = PART_SCALE // int(saved)
    elif instrument.venue not in A_SHARE_VENUES:
        for prices in (events.price, snapshots.price, snapshots.last_price[~no_last], np.array([*stated.values()])):
            while (prices // step * step != prices).any():
                step //= 10

    def scaled(prices: Any) -> Any:
        return (prices + step // 2) // step

    last_price = np.where(no_last, MISSING, scaled(snapshots.last_price))
    return replace(
        feed,
        instrument=replace(
            instrument, price_scale=PART_SCALE // step, **{name: scaled(stated[name]) for name in stated}
        ),
        events=events.replace(price=scaled(events.price)),
        snapshots=snapshots.replace(price=scaled(snapshots.price), last_price=last_price),
    )


def _refuse_coarse_stamps(feed: Feed, layout: Layout, used: list[Origin]) -> None:
    """Round stamps that are written out in full are taken at their word, unless very many must order the ticks."""
    events = feed.events
    for source in range(len(feed.sources) * layout.subsecond):
        time = events.time[events.source == source]
        if (time[:64] % (SECOND // 10)).any() or (time % (SECOND // 10)).any():
            continue
        most = 7 if not used[source].spells_fractions else len(time) if feed.ordering is Ordering.SHARED else 1000
        if len(np.unique(time)) > most:
            raise DataError(
                f"its times have lost their milliseconds, so ticks cannot be put in order. {SPREADSHEET}.",
                feed.sources[source].name,
            )


def _refuse_orders_alone(feed: Feed, origins: list[Origin]) -> None:
    """Without its trades no order ever fills. That is right only within a call, or for a symbol that did not trade."""
    events, snapshots = feed.events, feed.snapshots
    add = events.of(Kind.ADD) & ~events.has(flag.RESTING)
    if events.of(Kind.TRADE).any() or not add.any():
        return
    volume = snapshots.volume[(snapshots.time >= events.time.min()) & (snapshots.time <= events.time.max())]
    traded = np.count_nonzero(np.diff(volume) > 0)
    continuous = (phases_of(feed).at(events.time[add]) == Phase.CONTINUOUS).any()
    lacks_file = not any(_can_trade(origin.layout) for origin in origins)
    bids, asks = (events.price[add & (events.side == side) & (events.price > 0)] for side in (Side.BUY, Side.SELL))
    overlap = len(bids) > 0 and len(asks) > 0 and bids.max() >= asks.min()
    if traded >= 10 or (lacks_file and continuous and (traded if len(volume) else overlap)):
        raise DataError(
            f"there are orders for {feed.instrument.symbol} but no trades, and without them no book can be rebuilt. "
            "Load the trade file with it, or the snapshots alone.",
            feed.sources[events.source[np.argmax(add)]].name,
        )


def _can_trade(layout: Layout) -> bool:
    coded = "kind" in layout.columns and "trade" in layout.codes.get("kind", USUAL_CODES["kind"]).values()
    return layout.kind == "trade" or coded


def _units(used: list[Origin]) -> list[str]:
    notes = []
    for layout in (origin.layout for origin in used):
        if layout.price_scale != 1:
            notes.append(f"The files' prices were divided by {layout.price_scale:,}.")
        if layout.qty_scale != 1:
            notes.append(f"The files' quantities were multiplied by {layout.qty_scale:,}.")
    return list(dict.fromkeys(notes))


def _passed_over(names: list[str]) -> list[str]:
    names = sorted(set(names))
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return [f"Passed over, as of no known layout: {', '.join(names[:8])}{more}."] if names else []
