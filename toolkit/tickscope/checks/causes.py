"""Name the cause of an incident, where its evidence shows one. Each detector looks for one kind of fault."""

from collections.abc import Callable

import numpy as np

from tickscope.checks.evidence import Diagnosis, Evidence
from tickscope.checks.result import level_text, plural
from tickscope.checks.units import wrong_price_unit, wrong_size_unit
from tickscope.engine import Cause
from tickscope.model import MISSING, SECOND, Kind, flag

UNKNOWN = "unknown"


def diagnose(evidence: Evidence) -> Diagnosis:
    found = (detect(evidence) for detect in _DETECTORS)
    return next(filter(None, found), Diagnosis(UNKNOWN, "The evidence does not show the cause."))


def _cancel_gives_remainder(e: Evidence) -> Diagnosis | None:
    """A cancel of size 0, or one after which the level is off by just what the other reading would change."""
    events, replay = e.events, e.replay
    sentence = "Cancels seem to give the size that remains, not the size that went."
    for symptom in e.incident.of("size"):
        if events.kind[symptom.event] == Kind.CANCEL and symptom.actual == 0:
            return Diagnosis("cancel size means what remains", sentence, symptom.event)
    cancels = e.rows[(events.kind[e.rows] == Kind.CANCEL) & (events.flags[e.rows] & (flag.WHOLE | flag.REMAINS) == 0)]
    for row in cancels[:200] if e.net and not any(e.uncounted) else ():
        stop = replay.timeline.effect_end[replay.timeline.position_after(row)]
        effect = replay.log.effects[stop - 1]
        if effect["level"] in e.net and effect["cause"] == Cause.CANCEL and effect["count"] == 0:
            orders, qty = replay.log.queues.queue(effect["level"], stop)
            if events.qty[row] - qty[orders == effect["order"]].sum() == e.net[effect["level"]]:
                return Diagnosis("cancel size means what remains", sentence, int(row))
    return None


def _shifted_clock(e: Evidence) -> Diagnosis | None:
    """No row is missing, and the failed snapshots show volumes that the trades reach at some other time."""
    replay, tape, snapshots = e.replay, e.replay.tape, e.replay.snapshots
    backwards = e.incident.of("time")
    if e.failed and len(tape.volume) and not any(e.uncounted):
        rows = np.array([symptom.snapshot for symptom in e.incident.of("cum_volume")], np.int64)
        volume = snapshots.volume[rows] - e.offsets(e.run[0])[1] + (tape.volume[0] - tape.qty[0])
        count = np.minimum(np.searchsorted(tape.volume, volume), len(tape.volume) - 1)
        fits = (tape.volume[count] == volume) & (tape.price[count] == snapshots.last_price[rows])
        far = np.abs(replay.events.time[tape.event[count]] - snapshots.time[rows]) > SECOND
        if (fits & far).sum() >= 2 - bool(backwards) and fits.mean() > 0.7 and len(rows) > len(e.failed) / 4:
            lag = np.median(replay.events.time[tape.event[count[fits]]] - snapshots.time[rows[fits]]) / SECOND
            when = f"{abs(lag):.0f} s {'later' if lag > 0 else 'earlier'}"
            sentence = f"The same trades are there, stamped some {when}: a shifted clock."
            return Diagnosis("shifted clock", sentence, backwards[0].event if backwards else MISSING)
    if backwards and not (any(e.uncounted) or e.incident.of("unknown order id")):
        return Diagnosis("shifted clock", "The rows' numbers and stamps disagree: a shifted clock.", backwards[0].event)
    return None


def _repeated_row(e: Evidence) -> Diagnosis | None:
    """A row that says what an earlier one said, under another number or none."""
    events = e.events
    suspects = [s.event for s in e.incident.of("repeated order id", "unknown order id", "overfill")]
    if e.uncounted[1] < 0:
        suspects += e.rows[(events.kind[e.rows] == Kind.TRADE) & (events.qty[e.rows] == -e.uncounted[1])].tolist()
    for row in suspects[:50]:
        near = slice(max(row - 5000, 0), row)
        fields = (events.time, events.kind, events.price, events.qty, events.buy_id, events.sell_id)
        same = np.logical_and.reduce([values[near] == values[row] for values in fields])
        if (same & ((events.id[near] == events.id[row]) | (events.kind[row] == Kind.TRADE))).any():
            return Diagnosis("repeated row", f"This {Kind(events.kind[row]).name.lower()} repeats an earlier row.", row)
    return None


def _lost_trade(e: Evidence) -> Diagnosis | None:
    trades, volume = e.uncounted
    if volume <= 0 or trades < 0 or (trades == 0 and e.replay.snapshots.trades[e.failed[0]] != MISSING):
        return None
    what = (
        f"{plural(trades, 'trade')} of {volume:,} shares {'is' if trades == 1 else 'are'}"
        if trades
        else f"{volume:,} traded shares are"
    )
    return Diagnosis("lost trade", f"{what} missing from the data.")


def _unknown_order(e: Evidence) -> Diagnosis | None:
    for symptom in e.incident.of("unknown order id")[:1]:
        added = e.first_add(symptom.order_id) if symptom.order_id else MISSING
        if added == MISSING and symptom.order_id:
            return Diagnosis(
                "lost add", f"Order {symptom.order_id} was never added: its row is missing.", symptom.event
            )
        if added > symptom.event:
            return Diagnosis("rows out of order", f"Order {symptom.order_id} is added only later.", added)
    return None


def _lost_order_row(e: Evidence) -> Diagnosis | None:
    """With the trades all there, a level that is short lost an add, and one with an order too many lost its cancel."""
    replay = e.replay
    if any(e.uncounted) or not e.net or len({change > 0 for change in e.net.values()}) > 1:
        return None
    level, change = next(iter(e.net.items()))
    if change > 0:
        return Diagnosis(
            "lost add", f"An order for {change:,} at {level_text(replay, level)} is missing from the data."
        )
    orders, qty = e.queue_before(next(symptom for symptom in e.incident.of("book") if symptom.level == level))
    added = replay.log.order_event[orders[qty == -change]]
    skipped = [symptom.order_id for symptom in e.incident.of("priority")]
    if len(added) > 1:
        # The orders that the data goes on to mention were still there.
        later = slice(int(added.max()) + 1, None)
        ids = replay.events.id[added]
        cancelled = np.isin(ids, replay.events.id[later][replay.events.kind[later] == Kind.CANCEL])
        after = slice(int(replay.alignment.placements["after"][e.failed[0]]), None)
        filled = np.isin(ids, replay.events.buy_id[after]) | np.isin(ids, replay.events.sell_id[after])
        added = added[np.isin(ids, skipped)] if np.isin(ids, skipped).any() else added[~cancelled & ~filled]
    if len(added) == 1:
        return Diagnosis("lost cancel", f"The cancel of order {replay.events.id[added[0]]} is missing.", int(added[0]))
    return Diagnosis("lost cancel", f"A cancel of {-change:,} at {level_text(replay, level)} is missing from the data.")


def _lost_out_of_sight(e: Evidence) -> Diagnosis | None:
    """An auction went wrong, and afterwards the side totals show which way."""
    for shift in e.incident.shifts[:1] if e.incident.of("auction") and not any(e.uncounted) else ():
        row = "add" if shift.change > 0 else "cancel"
        return Diagnosis(f"lost {row}", f"The side totals show a missing {row} of {abs(shift.change):,} shares.")
    return None


def _stale_order(e: Evidence) -> Diagnosis | None:
    """With no snapshot to say which, an order that the market trades past has lost its fill or its cancel."""
    stale = [symptom.order_id for symptom in e.incident.of("priority")]
    if e.failed or len(stale) < 2 or not (e.incident.of("crossed book") or len(set(stale)) == 1):
        return None
    return Diagnosis(
        "lost row", f"Order {stale[0]} seems to be gone: its fill or cancel is missing.", e.first_add(stale[0])
    )


def _faulty_snapshot(e: Evidence) -> Diagnosis | None:
    """One snapshot disagrees, and the next shows that the rebuild had been right."""
    only_snapshots = all(symptom.snapshot != MISSING for symptom in e.incident.symptoms)
    if not e.failed or len(e.incident.snapshots) > 2 or not only_snapshots or e.net or any(e.uncounted):
        return None
    if e.run[-1] in e.failed or e.incident.of("queue"):
        return None
    return Diagnosis("faulty snapshot", "Later snapshots agree with the events as they are, so this one looks wrong.")


_DETECTORS: tuple[Callable[[Evidence], Diagnosis | None], ...] = (
    wrong_price_unit,
    wrong_size_unit,
    _cancel_gives_remainder,
    _repeated_row,
    _shifted_clock,
    _lost_trade,
    _unknown_order,
    _lost_order_row,
    _lost_out_of_sight,
    _stale_order,
    _faulty_snapshot,
)
