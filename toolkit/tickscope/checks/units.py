"""Detect prices or sizes that are off by a power of ten."""

import numpy as np

from tickscope.checks.evidence import Diagnosis, Evidence
from tickscope.model import MISSING, Array, flag

_UNITS = np.array([1e-4, 1e-3, 1e-2, 1e-1, 1e1, 1e2, 1e3, 1e4])


def _unit(ratios: Array, tolerance: float = 1e-9) -> Array:
    """The power of ten that each ratio is, or 0."""
    return (np.abs(np.asarray(ratios)[:, None] / _UNITS - 1) <= tolerance) @ _UNITS


def _ratio(ours: Array, true: Array) -> Array:
    return np.divide(ours, true, out=np.zeros(len(ours)), where=true > 0)


def _unit_text(what: str, factor: float) -> str:
    return f"{what} {round(max(factor, 1 / factor)):,} times too {'large' if factor > 1 else 'small'}: a wrong unit."


def wrong_price_unit(e: Evidence) -> Diagnosis | None:
    snapshots, events = e.replay.snapshots, e.events
    k = min(int(np.searchsorted(e.replay.snapshot_position, e.incident.symptoms[0].position)), snapshots.size - 1)
    shown = [*snapshots.price[k].ravel(), snapshots.last_price[k]] if snapshots.size else []
    usual = next((price for price in shown if price > 0), e.replay.instrument.prev_close)
    rows = e.rows[(events.price[e.rows] > 0) & (events.flags[e.rows] & (flag.MARKET | flag.OWN_BEST) == 0)]
    factors = _unit(events.price[rows] / usual, 0.25) if usual else rows[:0]
    flagged = [symptom.event for symptom in e.incident.symptoms]
    # Markets without price limits do see the odd far-off order, so one that nothing flagged proves nothing.
    if not factors.any() or not (np.isin(rows[factors > 0], flagged).any() or np.mean(factors > 0) > 0.2):
        return None
    first = int(np.argmax(factors > 0))
    return Diagnosis("wrong price unit", _unit_text("Prices are", factors[first]), int(rows[first]))


def wrong_size_unit(e: Evidence) -> Diagnosis | None:
    """Traded volume is off by a power of ten, or else a cancel's size, or the newest orders of a level."""
    found = _scaled_trades(e) or _scaled_cancel(e) or _scaled_order(e)
    return Diagnosis("wrong size unit", _unit_text("Sizes are", found[0]), int(found[1])) if found else None


def _first(factors: Array, rows: Array) -> tuple[float, int] | None:
    """The first power of ten among the factors, and its row."""
    return next(((factors[i], rows[i]) for i in np.flatnonzero(factors)), None)


def _scaled_trades(e: Evidence) -> tuple[float, int] | None:
    snapshots, tape = e.replay.snapshots, e.replay.tape
    if not e.uncounted[1] or not len(tape.qty):
        return None
    rows = np.array([k for k in e.run if k != MISSING])
    trades, shown = snapshots.trades[rows], np.diff(snapshots.volume[rows])
    counted = trades.min() >= 0
    count = trades - e.offsets(e.run[0])[0] if counted else tape.count_at(e.replay.snapshot_position[rows])
    count = np.clip(count, 0, len(tape.qty))
    ours = np.diff(np.append(0, tape.volume)[count])
    factors = _unit(_ratio(ours, shown))
    if np.count_nonzero(factors) > np.count_nonzero(ours != shown) / 2:
        return _first(factors, tape.event.take(count, mode="clip"))
    if not counted or e.uncounted[0]:
        return None
    # Every trade is there, so try one of them, the last few and the first few.
    sizes = tape.qty[count[0] : count[-1]]
    tried = (sizes, np.cumsum(sizes[::-1])[::-1], np.cumsum(sizes))
    found = (_first(_unit(_ratio(each, each + (shown - ours).sum())), tape.event[count[0] :]) for each in tried)
    return next(filter(None, found), None)


def _scaled_cancel(e: Evidence) -> tuple[float, int] | None:
    sized = [symptom for symptom in e.incident.of("overfill", "cancel size") if symptom.expected]
    factors = _unit(np.array([symptom.actual / symptom.expected for symptom in sized]))
    if np.count_nonzero(factors) <= len(sized) / 3 or (len(sized) == 1 and e.uncounted[0]):
        return None
    first = int(np.argmax(factors > 0))
    added = e.first_add(sized[first].order_id)
    # A small cancel of a large order leaves nothing wrong in the book, unless it was the order that was too large.
    if factors[first] < 1 and e.incident.of("book") and added != MISSING:
        return 1 / factors[first], added
    return factors[first], sized[first].event


def _scaled_order(e: Evidence) -> tuple[float, int] | None:
    """A level has the right number of orders, and would have the right size if its newest ones were rescaled."""
    differences, symptoms = e.replay.alignment.differences, e.incident.of("book")
    for symptom in symptoms[:8] if len(symptoms) <= 20 and not any(e.uncounted) else ():
        row = differences[(differences["snapshot"] == symptom.snapshot) & (differences["level"] == symptom.level)][0]
        orders, qty = (values[::-1] for values in e.queue_before(symptom))
        change, added = row["expected"] - row["actual"], e.replay.log.order_event[orders]
        if row["expected_orders"] in (row["actual_orders"], MISSING) and abs(change) not in qty:
            for scaled in (e.events.qty[added], np.cumsum(qty)):
                if found := _first(_unit(_ratio(scaled, scaled + change)), added):
                    return found
    return None
