"""Detect faults in a single row: one that is lost, repeated, out of place or wrong."""

import numpy as np

from tickscope.checks.diagnosis.evidence import Diagnosis, Evidence, Fault
from tickscope.checks.result import KINDS, Check, Sign, level_text
from tickscope.language import Message
from tickscope.model import MISSING, Array, Kind

_REPEATS = Message("This {kind} repeats an earlier row.", "这条{kind}记录与此前的一条重复。")
_LOST_TRADES = Message(
    "{count:,} {count:trade|trades} of {size:unit} {count:is|are} missing from the data.",
    "数据中缺少 {count:,} 笔成交，共 {size}。",
)
_LOST_VOLUME = Message("Trades of {size:unit} are missing from the data.", "数据中缺少共 {size}的成交。")
_ADDED_LATER = Message("Order {order_id} is added only later.", "委托 {order_id} 的记录排在了它的后面。")
_NEVER_ADDED = Message(
    "Order {order_id} was never added: its row is missing.", "委托 {order_id} 从未出现过：缺少它的委托记录。"
)
_LOST_ADD = Message(
    "An order for {size} at {level} is missing from the data.", "数据中缺少{level} 的一笔 {size}的委托。"
)
_LOST_CANCEL = Message(
    "A cancel of {size} at {level} is missing from the data.", "数据中缺少{level} 的一笔 {size}的撤单。"
)
_LOST_CANCEL_OF = Message("The cancel of order {order_id} is missing.", "缺少委托 {order_id} 的撤单记录。")
_TOTALS_LACK_ADD = Message("The side totals show a missing add of {size}.", "从委买、委卖总量看，缺少 {size}的委托。")
_TOTALS_LACK_CANCEL = Message(
    "The side totals show a missing cancel of {size}.", "从委买、委卖总量看，缺少 {size}的撤单。"
)
_LOST_UPDATE = Message("An update of {level} is missing from the data.", "数据中缺少{level} 的一条价位更新。")
_STALE = Message(
    "Order {order_id} seems to be gone: its fill or cancel is missing.",
    "委托 {order_id} 似乎已不在订单簿中：缺少它的成交或撤单记录。",
)
_ENDED = Message("Order {order_id} had already been filled or cancelled.", "委托 {order_id} 此前已全部成交或撤单。")
_FAULTY_SNAPSHOT = Message(
    "Later snapshots agree with the events as they are, so this one looks wrong.",
    "此后的快照都与逐笔数据一致，看来是这个快照有误。",
)


def repeated_row(evidence: Evidence) -> Diagnosis | None:
    """A row that says what an earlier one said, under another number or none."""
    events, rows, surplus = evidence.events, evidence.rows, -evidence.uncounted.volume
    suspects = [symptom.event for symptom in evidence.incident.of(Sign.REPEATED_ID, Sign.UNKNOWN_ID, Sign.OVERFILL)]
    if surplus > 0:
        suspects += rows[(events.kind[rows] == Kind.TRADE) & (events.qty[rows] == surplus)].tolist()
    for row in suspects[:50]:
        near = slice(max(row - 5000, 0), row)
        fields = (events.time, events.kind, events.price, events.qty, events.buy_id, events.sell_id)
        same = np.logical_and.reduce([values[near] == values[row] for values in fields])
        if (same & ((events.id[near] == events.id[row]) | (events.kind[row] == Kind.TRADE))).any():
            kind = Kind(events.kind[row]).name.lower()
            return Diagnosis(Fault.REPEATED_ROW, _REPEATS.with_fields(kind=KINDS(kind)), row)
    return None


def lost_trade(evidence: Evidence) -> Diagnosis | None:
    """The snapshots' volume gains on the data's, and so does their count of trades if they give one."""
    trades, volume = evidence.uncounted
    if volume <= 0 or (trades <= 0 and evidence.replay.snapshots.trades[evidence.failed[0]] != MISSING):
        return None
    sentence = (_LOST_TRADES if trades else _LOST_VOLUME).with_fields(count=trades, size=evidence.size(volume))
    return Diagnosis(Fault.LOST_TRADE, sentence)


def rows_out_of_order(evidence: Evidence) -> Diagnosis | None:
    """An event names an order that is added only later."""
    for symptom in evidence.incident.of(Sign.UNKNOWN_ID)[:1]:
        if (added := evidence.adds.row_of(symptom.order_id)) > symptom.event:
            return Diagnosis(Fault.OUT_OF_ORDER, _ADDED_LATER.with_fields(order_id=symptom.order_id), added)
    return None


def lost_update(evidence: Evidence) -> Diagnosis | None:
    """In a feed of level updates, a level that stays wrong has lost one, whichever way it differs."""
    if evidence.replay.has_orders or not evidence.shortfalls:
        return None
    where = level_text(evidence.replay, next(iter(evidence.shortfalls)))
    return Diagnosis(Fault.LOST_ROW, _LOST_UPDATE.with_fields(level=where))


def lost_add(evidence: Evidence) -> Diagnosis | None:
    """An event names an order that was never added, or a level or a side's total is short."""
    for symptom in evidence.incident.of(Sign.UNKNOWN_ID)[:1]:
        if evidence.adds.never_added(symptom.order_id):
            sentence = _NEVER_ADDED.with_fields(order_id=symptom.order_id)
            return Diagnosis(Fault.LOST_ADD, sentence, symptom.event)
    for level, short in evidence.shortfalls.items():
        if short > 0:
            where = level_text(evidence.replay, level)
            return Diagnosis(Fault.LOST_ADD, _LOST_ADD.with_fields(size=evidence.size(short), level=where))
    if (short := _short_after_auction(evidence)) > 0:
        return Diagnosis(Fault.LOST_ADD, _TOTALS_LACK_ADD.with_fields(size=evidence.size(short)))
    return None


def lost_cancel(evidence: Evidence) -> Diagnosis | None:
    """A level or a side's total is too large. Where just one order can be the surplus, it is named."""
    for level, short in evidence.shortfalls.items():
        if short < 0:
            if len(added := _surplus_orders(evidence, level, -short)) == 1:
                order_id = evidence.events.id[added[0]]
                return Diagnosis(Fault.LOST_CANCEL, _LOST_CANCEL_OF.with_fields(order_id=order_id), int(added[0]))
            where = level_text(evidence.replay, level)
            return Diagnosis(Fault.LOST_CANCEL, _LOST_CANCEL.with_fields(size=evidence.size(-short), level=where))
    if (short := _short_after_auction(evidence)) < 0:
        return Diagnosis(Fault.LOST_CANCEL, _TOTALS_LACK_CANCEL.with_fields(size=evidence.size(-short)))
    return None


def _short_after_auction(evidence: Evidence) -> int:
    """Snapshots of an auction show no levels, but the side totals afterwards say which way the book was wrong."""
    incident = evidence.incident
    return incident.shifts[0].change if incident.shifts and incident.of(Check.AUCTION) else 0


def _surplus_orders(evidence: Evidence, level: int, size: int) -> Array:
    """The adds of the orders at a level that could be the one too many."""
    replay, events = evidence.replay, evidence.events
    orders, qty = evidence.queue_before(next(s for s in evidence.incident.of(Check.BOOK) if s.level == level))
    added = replay.log.order_event[orders[qty == size]]
    if len(added) < 2:
        return added
    ids = events.id[added]
    skipped = np.isin(ids, [symptom.order_id for symptom in evidence.incident.of(Check.PRIORITY)])
    if skipped.any():
        return added[skipped]
    # The orders that the data goes on to mention were still there.
    later, after = (
        slice(int(added.max()) + 1, None),
        slice(int(replay.alignment.placements["after"][evidence.failed[0]]), None),
    )
    cancelled = np.isin(ids, events.id[later][events.kind[later] == Kind.CANCEL])
    return added[~cancelled & ~np.isin(ids, events.buy_id[after]) & ~np.isin(ids, events.sell_id[after])]


def stale_order(evidence: Evidence) -> Diagnosis | None:
    """With no snapshot to say which, an order that the market keeps trading past has lost its fill or its cancel."""
    tape, crossed = evidence.replay.tape, evidence.incident.of(Sign.CROSSED)
    stale = [symptom.order_id for symptom in evidence.incident.of(Check.PRIORITY)]
    if len(stale) < 2 or not (crossed or len(set(stale)) == 1):
        stale = [s.order_id for s in crossed if s.order_id and tape.count_at(s.until) > tape.count_at(s.position)]
    if evidence.failed or not stale:
        return None
    sentence = _STALE.with_fields(order_id=stale[0])
    return Diagnosis(Fault.LOST_ROW, sentence, evidence.adds.row_of(stale[0]))


def ended_order(evidence: Evidence) -> Diagnosis | None:
    """An event names an order that earlier rows had filled or cancelled in full."""
    for symptom in evidence.incident.of(Sign.UNKNOWN_ID)[:1]:
        if MISSING < evidence.adds.row_of(symptom.order_id) < symptom.event and not evidence.failed:
            sentence = _ENDED.with_fields(order_id=symptom.order_id)
            return Diagnosis(Fault.ENDED_ORDER, sentence, symptom.event)
    return None


def faulty_snapshot(evidence: Evidence) -> Diagnosis | None:
    """One snapshot disagrees, and the next shows that the rebuild had been right."""
    incident = evidence.incident
    only_snapshots = all(symptom.snapshot != MISSING for symptom in incident.symptoms)
    if not evidence.failed or len(incident.snapshots) > 2 or not only_snapshots or incident.of(Check.QUEUE):
        return None
    if evidence.shortfalls or evidence.counters_differ or evidence.run[-1] in evidence.failed:
        return None
    return Diagnosis(Fault.SNAPSHOT, _FAULTY_SNAPSHOT)
