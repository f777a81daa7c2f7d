"""Could each event have happened, and does the book stay uncrossed?"""

from collections.abc import Iterator

import numpy as np

from tickscope.checks.result import Result, Symptom, plural, price_text, some
from tickscope.engine import Replay
from tickscope.engine.effects import Outcome
from tickscope.engine.spans import Spans
from tickscope.engine.start import Start
from tickscope.markets.rules import percent_of
from tickscope.model import ASK, BID, MISSING, SECOND, Array, Kind, Ordering, Phase, flag

UNKNOWN_IDS = (Outcome.ABSORBED, Outcome.UNKNOWN, Outcome.UNPLACED, Outcome.UNKNOWN_AGGRESSOR)
_CHUNK = 1 << 18


def integrity(replay: Replay) -> Result:
    if not replay.events.size:
        return Result(note="the data has no events")
    faults = _faults(replay)
    symptoms = [_describe(replay, field, i) for field, which in faults.items() for i in some(which)]
    crossed = list(_crossed(replay))
    symptoms += crossed
    unknown = np.isin(replay.outcome, UNKNOWN_IDS) & ~faults["unknown order id"]
    if unknown.any() and replay.start is not Start.OPEN:
        count, first = int(unknown.sum()), int(np.argmax(unknown))
        message = f"{plural(count, 'event')} named an order from before the start."
        position = int(replay.timeline.position_after(first))
        symptoms.append(
            Symptom("integrity", "earlier order", message, position, 0, count, event=first, severity="info", alone=True)
        )
    failed = int(np.logical_or.reduce(list(faults.values())).sum()) + sum(each.severity == "error" for each in crossed)
    return Result(replay.events.size, failed, "events", symptoms)


def anomalous(replay: Replay) -> Array:
    """Which events could not have happened as they are written."""
    return np.logical_or.reduce(list(_faults(replay).values()))


def _faults(replay: Replay) -> dict[str, Array]:
    events, outcome = replay.events, replay.outcome
    trade = events.of(Kind.TRADE)
    priced = (events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST)) | trade
    unknown = (outcome >= int(min(UNKNOWN_IDS))) & (outcome <= int(max(UNKNOWN_IDS))) & (replay.start is Start.OPEN)
    if unknown.any():
        # A repair merges orders into anonymous volume, where a cancel that gives no size can no longer be placed.
        rows = np.flatnonzero(outcome == Outcome.UNPLACED)
        unknown[rows[np.isin(events.id[rows], events.id[replay.order_event]) & replay.mismatched.any()]] = False
    nothing = np.zeros(events.size, bool)
    return {
        "unknown order id": unknown,
        "repeated order id": outcome == int(Outcome.REPEATED_ID),
        "overfill": outcome == int(Outcome.OVERFILL),
        "cancel size": outcome == int(Outcome.SHORT_CANCEL),
        "size": (outcome == int(Outcome.BAD_SIZE)) | (trade & (events.qty <= 0)),
        "price off the tick": priced & (events.price % replay.tick != 0) if replay.rules.tick else nothing,
        "price past the limit": priced & _past_limit(replay, priced) if replay.rules.tick else nothing,
    }


def _past_limit(replay: Replay, priced: Array) -> Array:
    """Where the data states no limit, the board's widest applies, unless many orders show that today has none."""
    instrument, price = replay.instrument, replay.events.price
    if instrument.limit_up and instrument.limit_down:
        return (price < instrument.limit_down) | (price > instrument.limit_up)
    if not (instrument.prev_close and replay.limits):
        return price <= 0
    widest = max(replay.rules.limits)
    low, high = (percent_of(instrument.prev_close, 100 + sign * widest, replay.tick) for sign in (-1, 1))
    past = priced & ((price < low) | (price > high))
    nearby = past & (price > low // 2) & (price < 2 * high)
    return price <= 0 if nearby.sum() > 3 else past


def _describe(replay: Replay, field: str, i: int) -> Symptom:
    events, timeline = replay.events, replay.timeline
    kind, qty, price = Kind(events.kind[i]).name.lower(), int(events.qty[i]), int(events.price[i])
    position = int(timeline.position_after(i))
    effects = replay.effects[timeline.effect_end[position - 1] : timeline.effect_end[position]]
    order_id, side = _order_named(replay, i, effects, field == "unknown order id")
    level = replay.level_at(BID if side > 0 else ASK, price) if price else MISSING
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
        filled = events.id[replay.order_event[effects["order"][effects["order"] >= 0]]]
        aggressor = replay.outcome[i] == Outcome.UNKNOWN_AGGRESSOR
        side = -side if aggressor or (events.buy_id[i] if side > 0 else events.sell_id[i]) in filled else side
    return int(events.buy_id[i] if side > 0 else events.sell_id[i]), side


def _crossed(replay: Replay) -> Iterator[Symptom]:
    """Stretches of continuous trading in which a stamp ends with the best bid at or above the best offer."""
    timeline, tape = replay.timeline, replay.tape
    if not replay.has_orders:
        return
    ends = np.flatnonzero(np.append(np.diff(timeline.clock) > 0, True)) + 1
    crossed = np.zeros(len(ends), bool)
    for start in range(0, len(ends), _CHUNK):
        top = replay.depth(ends[start : start + _CHUNK], 1)
        known = (top.orders[:, :, 0] != MISSING).all(axis=1) | (replay.start is Start.OPEN)
        crossed[start : start + _CHUNK] = (top.price[:, BID, 0] >= top.price[:, ASK, 0]) & known
    rows = np.flatnonzero(crossed)
    for lag in (0, replay.lag.seconds + int(np.sign(replay.lag.seconds))):
        rows = rows[replay.phases.at(timeline.clock[ends[rows] - 1] - lag * SECOND) == Phase.CONTINUOUS]
    rows = rows[np.isin(ends[rows], replay.steps)]
    runs = Spans.merged(rows, rows + 1)
    for run in some(runs.stop > 0)[:2000]:
        start, until = int(ends[runs.start[run]]), int(np.append(ends[runs.stop[run] :][:1], timeline.size)[0])
        bid, ask = replay.depth(np.array([start]), 1).price[0, :, 0]
        message = f"The book is crossed in continuous trading: {bid:g} is bid and {ask:g} offered."
        symptom = Symptom(
            "integrity", "crossed book", message, start, ask, bid, event=timeline.event_at(start), until=until
        )
        # A feed without phases may hold a call that nothing announced. It ends in trades with no aggressor.
        cleared = tape.side[tape.count_at(ends[runs.stop[run] - 1]) : tape.count_at(until)]
        unannounced = len(cleared) > 0 and cleared[0] == 0 and tape.side.any()
        if unannounced or (replay.feed.ordering is Ordering.FILE and len(replay.phases.phase) == 1):
            message += " The feed gives no phase here, so this may be an auction."
            symptom = symptom._replace(message=message, severity="info", alone=True)
        yield symptom
