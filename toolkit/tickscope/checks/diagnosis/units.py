"""Detect numbers that mean something else than the layout took them for: prices or sizes in another unit."""

import numpy as np

from tickscope.checks.diagnosis.evidence import Diagnosis, Evidence, Fault
from tickscope.checks.result import Check, Sign, Symptom
from tickscope.engine import Cause
from tickscope.language import Message
from tickscope.model import MISSING, Array, Kind, flag

_UNITS = np.array([1e-4, 1e-3, 1e-2, 1e-1, 1e1, 1e2, 1e3, 1e4])

_PRICES, _THIS_PRICE = Message("Prices are", "价格"), Message("This price is", "这个价格")
_SIZES = Message("Sizes are", "数量")
_TOO_LARGE = Message("{what} {times:,} times too large: a wrong unit.", "{what}是应有值的 {times:,} 倍：单位有误。")
_TOO_SMALL = Message("{what} {times:,} times too small: a wrong unit.", "{what}只有应有值的 1/{times:,}：单位有误。")
_REMAINDER = Message(
    "Cancels seem to give the size that remains, not the size that went.", "撤单记录给出的似乎是剩余量，而不是撤单量。"
)


def _unit(ratios: Array, tolerance: float = 1e-9) -> Array:
    """The power of ten that each ratio is, or 0."""
    return (np.abs(np.asarray(ratios)[:, None] / _UNITS - 1) <= tolerance) @ _UNITS


def _ratio(ours: Array, true: Array) -> Array:
    return np.divide(ours, true, out=np.zeros(len(ours)), where=true > 0)


def _unit_text(what: Message, factor: float) -> Message:
    return (_TOO_LARGE if factor > 1 else _TOO_SMALL).with_fields(what=what, times=round(max(factor, 1 / factor)))


def wrong_price_unit(evidence: Evidence) -> Diagnosis | None:
    """Prices among the incident's rows are a power of ten from what the market was at."""
    events, rows = evidence.events, evidence.rows
    rows = rows[(events.price[rows] > 0) & (events.flags[rows] & (flag.MARKET | flag.OWN_BEST) == 0)]
    if not len(rows):
        return None
    factors = _unit(events.price[rows] / _usual_price(evidence, int(rows[0])), 0.25)
    scaled, flagged = rows[factors > 0], [symptom.event for symptom in evidence.incident.symptoms]
    # Markets without price limits do see the odd far-off order, so one that nothing flagged proves nothing.
    if not (np.isin(scaled, flagged).any() or len(scaled) > len(rows) / 5):
        return None
    sentence = _unit_text(_PRICES if len(scaled) > 1 else _THIS_PRICE, factors[factors > 0][0])
    return Diagnosis(Fault.PRICE_UNIT, sentence, int(scaled[0]))


def _usual_price(evidence: Evidence, row: int) -> float:
    """A price from the next snapshot, else the previous close, else the median of the events around a row."""
    replay = evidence.replay
    if size := replay.snapshots.size:
        k = min(int(np.searchsorted(replay.snapshot_position, evidence.incident.symptoms[0].position)), size - 1)
        shown = np.append(replay.snapshots.price[k], replay.snapshots.last_price[k])
        if (shown > 0).any():
            return float(shown[shown > 0][0])
    around = replay.events.price[max(row - 1000, 0) : row + 10]
    return replay.instrument.prev_close or float(np.quantile(around[around > 0], 0.5, method="lower"))


def wrong_size_unit(evidence: Evidence) -> Diagnosis | None:
    """Traded volume is off by a power of ten, or else a cancel's size, or the newest orders of a level."""
    found = _scaled_trades(evidence) or _scaled_cancel(evidence) or _scaled_order(evidence)
    return Diagnosis(Fault.SIZE_UNIT, _unit_text(_SIZES, found[0]), int(found[1])) if found else None


def cancel_gives_remainder(evidence: Evidence) -> Diagnosis | None:
    """A cancel of size 0, or one after which the level is off by just what the other reading would change."""
    events, replay, rows, shortfalls = evidence.events, evidence.replay, evidence.rows, evidence.shortfalls
    found = Diagnosis(Fault.CANCEL_REMAINDER, _REMAINDER)
    for symptom in evidence.incident.of(Sign.BAD_SIZE):
        if events.kind[symptom.event] == Kind.CANCEL and symptom.actual == 0:
            return found._replace(event=symptom.event)
    if not shortfalls or evidence.counters_differ:
        return None
    for row in rows[(events.kind[rows] == Kind.CANCEL) & (events.flags[rows] & (flag.WHOLE | flag.REMAINS) == 0)][:200]:
        stop = replay.timeline.effect_end[replay.timeline.position_after(row)]
        effect = replay.log.effects[stop - 1]
        if effect["level"] in shortfalls and effect["cause"] == Cause.CANCEL and effect["count"] == 0:
            orders, qty = replay.log.queues.queue(effect["level"], stop)
            if events.qty[row] - qty[orders == effect["order"]].sum() == shortfalls[effect["level"]]:
                return found._replace(event=int(row))
    return None


def _first(factors: Array, rows: Array) -> tuple[float, int] | None:
    """The first power of ten among the factors, and its row."""
    return next(((factors[i], rows[i]) for i in np.flatnonzero(factors)), None)


def _scaled_trades(evidence: Evidence) -> tuple[float, int] | None:
    """The data's volume between failed snapshots is a power of ten times theirs."""
    snapshots, tape = evidence.replay.snapshots, evidence.replay.tape
    if not evidence.uncounted.volume or not len(tape.qty):
        return None
    rows = np.array([k for k in evidence.run if k != MISSING])
    trades, shown = snapshots.trades[rows], np.diff(snapshots.volume[rows])
    counted = trades.min() >= 0
    if counted:
        count = np.clip(trades - evidence.offsets(evidence.run[0])[0], 0, len(tape.qty))
    else:
        count = tape.count_at(evidence.replay.snapshot_position[rows])
    ours = np.diff(np.append(0, tape.volume)[count])
    factors = _unit(_ratio(ours, shown))
    if np.count_nonzero(factors) > np.count_nonzero(ours != shown) / 2:
        return _first(factors, tape.event.take(count, mode="clip"))
    if not counted or evidence.uncounted.trades:
        return None
    # Every trade is there, so try one of them, the last few and the first few.
    sizes = tape.qty[count[0] : count[-1]]
    tried = (sizes, np.cumsum(sizes[::-1])[::-1], np.cumsum(sizes))
    found = (_first(_unit(_ratio(each, each + (shown - ours).sum())), tape.event[count[0] :]) for each in tried)
    return next(filter(None, found), None)


def _scaled_cancel(evidence: Evidence) -> tuple[float, int] | None:
    """Fills or cancels are a power of ten times what their orders had left."""
    sized = [symptom for symptom in evidence.incident.of(Sign.OVERFILL, Sign.CANCEL_SIZE) if symptom.expected]
    given, left = np.array([(symptom.actual, symptom.expected) for symptom in sized]).reshape(-1, 2).T
    factors = _unit(given / left)
    if np.count_nonzero(factors) <= len(sized) / 3 or (len(sized) == 1 and evidence.uncounted.trades):
        return None
    first = int(np.argmax(factors > 0))
    added = evidence.adds.row_of(sized[first].order_id)
    # A small cancel of a large order leaves nothing wrong in the book, unless it was the order that was too large.
    if factors[first] < 1 and evidence.incident.of(Check.BOOK) and added != MISSING:
        return 1 / factors[first], added
    return factors[first], sized[first].event


def _scaled_order(evidence: Evidence) -> tuple[float, int] | None:
    """Rescaling orders explains most of the levels that differ. Among many levels, one can fit by chance."""
    symptoms = evidence.incident.of(Check.BOOK)
    if len(symptoms) > 20 or evidence.counters_differ:
        return None
    fits = [found for symptom in symptoms[:8] if (found := _scaled_newest(evidence, symptom))]
    return fits[0] if fits and len(fits) >= len(symptoms[:8]) / 2 else None


def _scaled_newest(evidence: Evidence, symptom: Symptom) -> tuple[float, int] | None:
    """A level has the right number of orders, and would have the right size if its newest ones were rescaled."""
    differences = evidence.replay.alignment.differences
    row = differences[(differences["snapshot"] == symptom.snapshot) & (differences["level"] == symptom.level)][0]
    orders, qty = (values[::-1] for values in evidence.queue_before(symptom))
    change, added = row["expected"] - row["actual"], evidence.replay.log.order_event[orders]
    if row["expected_orders"] not in (row["actual_orders"], MISSING) or abs(change) in qty:
        return None
    found = (_first(_unit(_ratio(each, each + change)), added) for each in (evidence.events.qty[added], np.cumsum(qty)))
    return next(filter(None, found), None)
