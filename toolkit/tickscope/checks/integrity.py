"""Could each event have happened, and does the book stay uncrossed?"""

import numpy as np
import pandas as pd

from tickscope.checks.crossed import crossed_books
from tickscope.checks.result import Result, Symptom, plural, price_text, some
from tickscope.engine import Outcome, Replay, Start
from tickscope.markets.rules import percent_of
from tickscope.model import ASK, BID, MISSING, Array, Kind, Ordering, flag

UNKNOWN_IDS = (Outcome.ABSORBED, Outcome.UNKNOWN, Outcome.UNPLACED, Outcome.UNKNOWN_AGGRESSOR)


def integrity(replay: Replay) -> Result:
    if not replay.events.size + replay.snapshots.size * replay.snapshots.depth:
        return Result(note="the data has no events")
    faults = _faults(replay)
    symptoms = [_describe(replay, field, i) for field, which in faults.items() for i in some(which)]
    crossed = list(crossed_books(replay))
    symptoms += crossed
    unknown = np.isin(replay.log.outcome, UNKNOWN_IDS) & ~faults["unknown order id"]
    if unknown.any() and replay.alignment.start is not Start.OPEN:
        count, first = int(unknown.sum()), int(np.argmax(unknown))
        message = f"{plural(count, 'event')} named an order from before the start."
        position = int(replay.timeline.position_after(first))
        symptoms.append(
            Symptom("integrity", "earlier order", message, position, 0, count, event=first, severity="info", alone=True)
        )
    anomalous = np.flatnonzero(np.logical_or.reduce(list(faults.values())))
    failed = len(anomalous) + sum(each.severity == "error" for each in crossed)
    note = "events" if replay.events.size else "snapshots; only that none is crossed"
    return Result(replay.events.size or replay.snapshots.size, failed, note, symptoms, events=anomalous)


def _faults(replay: Replay) -> dict[str, Array]:
    events, outcome = replay.events, replay.log.outcome
    trade = events.of(Kind.TRADE)
    priced = (events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST)) | trade
    unknown = (outcome >= int(min(UNKNOWN_IDS))) & (outcome <= int(max(UNKNOWN_IDS)))
    if unknown.any():
        unknown[unknown] = _should_be_known(replay, np.flatnonzero(unknown))
    nothing, off_tick = np.zeros(events.size, bool), replay.log.prices[replay.log.prices % replay.market.tick != 0]
    return {
        "unknown order id": unknown,
        "repeated order id": outcome == int(Outcome.REPEATED_ID),
        "overfill": outcome == int(Outcome.OVERFILL),
        "cancel size": outcome == int(Outcome.SHORT_CANCEL),
        "size": (outcome == int(Outcome.BAD_SIZE)) | (trade & (events.qty <= 0)),
        "fill price": _mispriced(replay),
        "price off the tick": priced & np.isin(events.price, off_tick)
        if replay.market.rules.tick and len(off_tick)
        else nothing,
        "price past the limit": priced & _past_limit(replay, priced) if replay.market.rules.tick else nothing,
    }


def _should_be_known(replay: Replay, rows: Array) -> Array:
    """Which events on unknown ids are faults: all from the open; after a late start, those on an ended order."""
    events, some_events = replay.events, replay.events.take(rows)
    ids = np.where(some_events.of(Kind.TRADE), some_events.passive_id(), some_events.id)
    added = pd.Series(replay.log.order_event, events.id[replay.log.order_event]).groupby(level=0).min()
    met = added.reindex(ids).to_numpy() < rows
    # A repair merges orders into anonymous volume, where a cancel that gives no price or size cannot always be placed.
    merged = met & (replay.log.outcome[rows] == Outcome.UNPLACED) & (len(replay.trust.anonymous.start) > 0)
    if replay.alignment.start is Start.OPEN:
        return ~merged
    return (
        met
        & ~merged
        & (replay.log.outcome[rows] != Outcome.UNKNOWN_AGGRESSOR)
        & (replay.feed.ordering is not Ordering.FILE)
    )


def _mispriced(replay: Replay) -> Array:
    """Trades at another price than their resting order's.

    Shenzhen does not mark the auction that ends a halt, so there only a price past the order's own is sure to be wrong.
    """
    prints, orders, premium = replay.resting_fills
    tape, wrong = replay.tape, np.zeros(replay.events.size, bool)
    differs = np.flatnonzero((premium < 0) | ((premium > 0) & replay.feed.remainders))
    guessed = flag.OWN_BEST * (replay.alignment.start is not Start.OPEN)
    wrong[tape.event[prints[differs]]] = replay.events.flags[replay.log.order_event[orders[differs]]] & guessed == 0
    return wrong


def _past_limit(replay: Replay, priced: Array) -> Array:
    """Where the data states no limit, the board's widest applies, unless many orders show that today has none."""
    instrument, price = replay.instrument, replay.events.price
    if instrument.limit_up and instrument.limit_down:
        return (price < instrument.limit_down) | (price > instrument.limit_up)
    if not (instrument.prev_close and replay.market.limits):
        return price <= 0
    widest = max(replay.market.rules.limits)
    low, high = (percent_of(instrument.prev_close, 100 + sign * widest, replay.market.tick) for sign in (-1, 1))
    past = priced & ((price < low) | (price > high))
    nearby = past & (price > low // 2) & (price < 2 * high)
    return price <= 0 if nearby.sum() > 3 else past


def _describe(replay: Replay, field: str, i: int) -> Symptom:
    events, timeline = replay.events, replay.timeline
    kind, qty, price = Kind(events.kind[i]).name.lower(), int(events.qty[i]), int(events.price[i])
    position = int(timeline.position_after(i))
    effects = replay.log.effects[timeline.effect_end[position - 1] : timeline.effect_end[position]]
    order_id, side = _order_named(replay, i, effects, field == "unknown order id")
    level = replay.log.level_at(BID if side > 0 else ASK, price) if price else MISSING
    expected: object = None
    actual: object = qty
    if field == "unknown order id":
        actual = order_id or None
        subject = (
            f"names order {order_id}, which is not in the book" if order_id else "finds no such volume in the book"
        )
        message = f"A {kind} of {qty:,} {subject}."
    elif field == "repeated order id":
        actual, message = order_id, f"Order {order_id} is added while it is still in the book."
    elif field in ("overfill", "cancel size"):
        expected = int(-effects["change"].max()) if len(effects) else None
        message = f"A {kind} of {qty:,} meets an order that has {'less' if expected is None else f'{expected:,}'} left."
    elif field == "fill price":
        rests = int(replay.log.levels["price"][effects["level"][-1]])
        expected, actual = (replay.instrument.to_currency(each) for each in (rests, price))
        message = f"A trade at {price_text(replay, price)} fills an order that rests at {price_text(replay, rests)}."
    elif field == "size":
        message = f"{'An' if kind == 'add' else 'A'} {kind} has a size of {qty:,}."
    else:
        actual = replay.instrument.to_currency(price)
        message = (
            f"{'An' if kind == 'add' else 'A'} {kind} at {price_text(replay, price)} is {field.removeprefix('price ')}."
        )
    return Symptom("integrity", field, message, position, expected, actual, event=i, level=level, order_id=order_id)


def _order_named(replay: Replay, i: int, effects: Array, unknown: bool) -> tuple[int, int]:
    """The id and side of the order that an event's fault concerns."""
    events = replay.events
    if events.kind[i] != Kind.TRADE:
        return int(events.id[i]), int(events.side[i])
    side = -int(events.side[i]) or 1
    if unknown:
        filled = events.id[replay.log.order_event[effects["order"][effects["order"] >= 0]]]
        aggressor = replay.log.outcome[i] == Outcome.UNKNOWN_AGGRESSOR
        side = -side if aggressor or (events.buy_id[i] if side > 0 else events.sell_id[i]) in filled else side
    return int(events.buy_id[i] if side > 0 else events.sell_id[i]), side
