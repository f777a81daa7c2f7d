"""Name the cause of an incident, where its evidence shows one. Each detector looks for one kind of fault."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tickscope.checks.incidents import Incident
from tickscope.checks.result import Symptom, level_text, plural
from tickscope.engine import Replay
from tickscope.engine.effects import ANONYMOUS, Cause
from tickscope.model import MISSING, SECOND, Array, Kind, flag

UNKNOWN = "unknown"
_UNITS = np.array([1e-4, 1e-3, 1e-2, 1e-1, 1e1, 1e2, 1e3, 1e4])


class Diagnosis(NamedTuple):
    cause: str
    sentence: str
    event: int = MISSING
    """The row to look at, where one is to blame."""


class Evidence:
    """An incident, and what several detectors need to know about it."""

    def __init__(self, replay: Replay, incident: Incident, first_add: Callable[[int], int]) -> None:
        self.replay, self.incident, self.first_add = replay, incident, first_add
        self.events = replay.events
        self.failed = [k for k in incident.snapshots if replay.compared[k]]

    def before(self, k: int) -> int:
        """The compared snapshot before this one, or MISSING."""
        earlier = np.flatnonzero(self.replay.compared[:k] | (self.replay.placements["verdict"][:k] > 0))
        return int(earlier[-1]) if len(earlier) else MISSING

    def offsets(self, k: int) -> Array:
        """The trades and shares that the snapshots had counted beyond the data's, as of snapshot `k`."""
        placed = self.replay.placements[k]
        return np.array([placed["trades_offset"], placed["volume_offset"]]) * (k != MISSING)

    @cached_property
    def run(self) -> list[int]:
        """The first unbroken run of failed snapshots, with the compared ones on either side of it (or MISSING)."""
        compared = np.flatnonzero(self.replay.compared)
        rank = np.searchsorted(compared, self.failed)
        count = int(np.count_nonzero(rank - rank[0] == np.arange(len(rank))))
        after = int(compared[min(rank[count - 1] + 1, len(compared) - 1)])
        return [self.before(self.failed[0]), *self.failed[:count], after]

    @cached_property
    def uncounted(self) -> tuple[int, int]:
        """The trades and shares that the snapshots gained on the data during the incident."""
        if not self.failed:
            return 0, 0
        trades, volume = self.offsets(self.run[-1]) - self.offsets(self.run[0])
        return int(trades), int(volume)

    @cached_property
    def rows(self) -> Array:
        """The events that the first failed snapshots could have seen for the first time, and those that were flagged."""
        flagged = [symptom.event for symptom in self.incident.symptoms if symptom.event != MISSING]
        if not self.failed:
            return np.array(flagged, np.int64)
        start = 0 if self.run[0] == MISSING else self.replay.placements["after"][self.run[0]]
        return np.union1d(np.arange(start, self.replay.window[self.run[-2], 1]), flagged).astype(np.int64)

    @cached_property
    def net(self) -> dict[int, int]:
        """By level: the shares that the snapshots showed beyond the rebuild, after repairs that undid each other."""
        net: dict[int, int] = {}
        for symptom in self.incident.of("book"):
            change = (symptom.expected - symptom.actual) * symptom.field.endswith("qty")
            repaired = self.replay.on_fault == "repair"
            net[symptom.level] = net.get(symptom.level, 0) + change if repaired else net.get(symptom.level, change)
        return {level: change for level, change in net.items() if change}

    def queue_before(self, symptom: Symptom) -> tuple[Array, Array]:
        """The named orders and sizes at a level, just before a snapshot's repair."""
        timeline = self.replay.timeline
        position = timeline.position_after(self.replay.placements["after"][symptom.snapshot] - 1)
        orders, qty = self.replay.queues.queue(symptom.level, timeline.effect_end[position])
        return orders[orders != ANONYMOUS], qty[orders != ANONYMOUS]


def diagnose(evidence: Evidence) -> Diagnosis:
    found = (detect(evidence) for detect in _DETECTORS)
    return next(filter(None, found), Diagnosis(UNKNOWN, "The evidence does not show the cause."))


def _unit(ratios: Array, tolerance: float = 1e-9) -> Array:
    """The power of ten that each ratio is, or 0."""
    return (np.abs(np.asarray(ratios)[:, None] / _UNITS - 1) <= tolerance) @ _UNITS


def _ratio(ours: Array, true: Array) -> Array:
    return np.divide(ours, true, out=np.zeros(len(ours)), where=true > 0)


def _unit_text(what: str, factor: float) -> str:
    return f"{what} {round(max(factor, 1 / factor)):,} times too {'large' if factor > 1 else 'small'}: a wrong unit."


def _wrong_price_unit(e: Evidence) -> Diagnosis | None:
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


def _wrong_size_unit(e: Evidence) -> Diagnosis | None:
    """Traded volume is off by a power of ten between two snapshots, or else the flow at a level, or a cancel's size."""
    replay, tape = e.replay, e.replay.tape
    if e.failed and e.uncounted[1]:
        rows = np.array([k for k in e.run if k != MISSING])
        trades, volume = replay.snapshots.trades[rows], replay.snapshots.volume[rows]
        count = trades - e.offsets(e.run[0])[0] if trades.min() >= 0 else tape.count_at(replay.snapshot_position[rows])
        count = np.clip(count, 0, len(tape.qty))
        ours, shown = np.diff(np.append(0, tape.volume)[count]), np.diff(volume)
        factors = _unit(_ratio(ours, shown))
        if np.count_nonzero(factors) > np.count_nonzero(ours != shown) / 2:
            first = int(np.argmax(factors > 0))
            return Diagnosis("wrong size unit", _unit_text("Sizes are", factors[first]), int(tape.event[count[first]]))
        if trades.min() >= 0 and count[-1] - count[0] == trades[-1] - trades[0] and e.uncounted[0] == 0:
            sizes = tape.qty[count[0] : count[-1]]
            tails = np.cumsum(sizes[::-1])[::-1]
            for scaled in (sizes, tails, np.cumsum(sizes)):
                factors = _unit(_ratio(scaled, scaled + (shown - ours).sum()))
                if factors.any():
                    first = int(np.argmax(factors > 0))
                    return Diagnosis(
                        "wrong size unit", _unit_text("Sizes are", factors[first]), int(tape.event[count[0] + first])
                    )
    sized = [s for s in e.incident.of("overfill", "cancel size") if s.expected]
    factors = _unit(np.array([s.actual / s.expected for s in sized]))
    if np.count_nonzero(factors) > len(sized) / 3 and not (len(sized) == 1 and e.uncounted[0]):
        first = int(np.argmax(factors > 0))
        added = e.first_add(sized[first].order_id)
        # A small cancel of a large order leaves nothing wrong in the book, unless it was the order that was too large.
        if factors[first] < 1 and e.incident.of("book") and added != MISSING:
            return Diagnosis("wrong size unit", _unit_text("Sizes are", 1 / factors[first]), added)
        return Diagnosis("wrong size unit", _unit_text("Sizes are", factors[first]), sized[first].event)
    return None if any(e.uncounted) or len(e.incident.of("book")) > 20 else _oversized_order(e)


def _oversized_order(e: Evidence) -> Diagnosis | None:
    """A level has the right number of orders, and would have the right size if its newest ones were rescaled."""
    differences = e.replay.differences
    for symptom in e.incident.of("book")[:8]:
        row = differences[(differences["snapshot"] == symptom.snapshot) & (differences["level"] == symptom.level)][0]
        orders, qty = e.queue_before(symptom)
        if row["expected_orders"] in (row["actual_orders"], MISSING) and len(qty):
            for scaled in (e.events.qty[e.replay.order_event[orders]], np.cumsum(qty[::-1])[::-1]):
                factors = _unit(_ratio(scaled, scaled + row["expected"] - row["actual"]))
                if factors.any() and abs(row["expected"] - row["actual"]) not in qty:
                    last = int(np.flatnonzero(factors)[-1])
                    event = int(e.replay.order_event[orders[last]])
                    return Diagnosis("wrong size unit", _unit_text("Sizes are", factors[last]), event)
    return None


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
        effect = replay.effects[stop - 1]
        if effect["level"] in e.net and effect["cause"] == Cause.CANCEL and effect["count"] == 0:
            orders, qty = replay.queues.queue(effect["level"], stop)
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
        if fits.sum() >= 2 - bool(backwards) and fits.mean() > 0.7:
            lag = np.median(replay.events.time[tape.event[count[fits]]] - snapshots.time[rows[fits]]) / SECOND
            sentence = f"The same trades are there, stamped some {abs(lag):.0f} s {'later' if lag > 0 else 'earlier'}: a shifted clock."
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
    added = replay.order_event[orders[qty == -change]]
    skipped = [symptom.order_id for symptom in e.incident.of("priority")]
    if len(added) > 1:
        # The orders that the data goes on to mention were still there.
        later = slice(int(added.max()) + 1, None)
        ids = replay.events.id[added]
        cancelled = np.isin(ids, replay.events.id[later][replay.events.kind[later] == Kind.CANCEL])
        after = slice(int(replay.placements["after"][e.failed[0]]), None)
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


def _faulty_snapshot(e: Evidence) -> Diagnosis | None:
    """One snapshot disagrees, and the next shows that the rebuild had been right."""
    only_snapshots = all(symptom.snapshot != MISSING for symptom in e.incident.symptoms)
    if not e.failed or len(e.incident.snapshots) > 2 or not only_snapshots or e.net or any(e.uncounted):
        return None
    if e.run[-1] in e.failed or e.incident.of("queue"):
        return None
    return Diagnosis("faulty snapshot", "Later snapshots agree with the events as they are, so this one looks wrong.")


_DETECTORS: tuple[Callable[[Evidence], Diagnosis | None], ...] = (
    _wrong_price_unit,
    _wrong_size_unit,
    _cancel_gives_remainder,
    _repeated_row,
    _shifted_clock,
    _lost_trade,
    _unknown_order,
    _lost_order_row,
    _lost_out_of_sight,
    _faulty_snapshot,
)
