"""Could each event have happened, and does the book stay uncrossed?"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tickscope.checks.crossed import crossed_books
from tickscope.checks.level_feed import stale_levels
from tickscope.checks.result import KINDS, Check, Result, Severity, Sign, Symptom, Value, first_rows, price_text
from tickscope.engine import Outcome, Replay, Start
from tickscope.language import Message
from tickscope.markets.rules import percent_of
from tickscope.markets.wording import Size
from tickscope.model import ASK, BID, MISSING, Array, Kind, flag

UNKNOWN_IDS = (Outcome.ABSORBED, Outcome.OVERDRAWN, Outcome.UNKNOWN, Outcome.UNPLACED, Outcome.UNKNOWN_AGGRESSOR)

_NO_EVENTS = Message("the data has no events", "该数据没有逐笔记录")
_EVENTS = Message("events", "逐笔记录")
_ONLY_CROSSING = Message("snapshots; only that none is crossed", "快照；只检查了买卖盘是否交叉")
_EARLIER_ORDER = Message(
    "{count:,} {count:event|events} named an order from before the start.", "{count:,} 条记录引用了数据起点之前的委托。"
)
_PAST_USUAL_LIMIT = Message(
    "{count:,} {count:event|events} had a price beyond the board's usual limits, {low} and {high}. "
    "The files do not say if they apply.",
    "{count:,} 条记录的价格超出该板块通常的涨跌停范围（{low} 至 {high}）。文件没有说明当天是否适用这一范围。",
)
_AN_ADD, _AN_EVENT = Message("An {kind}", "{kind}"), Message("A {kind}", "{kind}")
_UNKNOWN_ORDER = Message(
    "{event} of {size} names order {order_id}, which is not in the book.",
    "一笔 {size}的{event}指向委托 {order_id}，但订单簿中没有这笔委托。",
)
_NO_VOLUME = Message(
    "{event} of {size} finds no such volume in the book.", "一笔 {size}的{event}在订单簿中找不到对应的挂单。"
)
_ADDED_TWICE = Message(
    "Order {order_id} is added while it is still in the book.", "委托 {order_id} 还在订单簿中，却再次出现。"
)
_LEFT = Message(
    "{event} of {size} meets an order that has {left} left.",
    "一笔{event}的数量为 {size}，而对应委托的剩余量是 {left}。",
)
_LESS_LEFT = Message(
    "{event} of {size} meets an order that has less left.", "一笔{event}的数量为 {size}，超过了对应委托的剩余量。"
)
_FILL_PRICE = Message(
    "{event} at {price} fills an order that rests at {rests}.", "一笔{event}的价格为 {price}，而对应委托挂在 {rests}。"
)
_BAD_SIZE = Message("{event} has a size of {size}.", "一笔{event}的数量为 {size}。")
_OFF_TICK = Message("{event} at {price} is off the tick.", "一笔{event}的价格 {price} 不是最小变动价位的整数倍。")
_PAST_LIMIT = Message("{event} at {price} is past the limit.", "一笔{event}的价格 {price} 超出涨跌停范围。")


def integrity(replay: Replay) -> Result:
    if not replay.events.size + replay.snapshots.size * replay.snapshots.depth:
        return Result(note=_NO_EVENTS)
    faults = _faults(replay)
    symptoms = [_describe(replay, sign, i) for sign, which in faults.items() for i in first_rows(which)]
    crossed = [*crossed_books(replay), *stale_levels(replay)]
    anomalous = np.flatnonzero(np.logical_or.reduce(list(faults.values())))
    failed = len(anomalous) + sum(each.severity is Severity.ERROR for each in crossed)
    symptoms += [*crossed, *_earlier_orders(replay, faults[Sign.UNKNOWN_ID]), *_past_usual_limit(replay)]
    note = _EVENTS if replay.events.size else _ONLY_CROSSING
    return Result(replay.events.size or replay.snapshots.size, failed, note, symptoms, events=anomalous)


def _faults(replay: Replay) -> dict[Sign, Array]:
    """For each way in which an event can be impossible, which events are."""
    events, outcome, instrument = replay.events, replay.log.outcome, replay.instrument
    unknown = (outcome >= int(min(UNKNOWN_IDS))) & (outcome <= int(max(UNKNOWN_IDS)))
    if unknown.any():
        unknown[unknown] = _should_be_known(replay, np.flatnonzero(unknown))
    faults = {
        Sign.UNKNOWN_ID: unknown | (outcome == int(Outcome.ENDED)),
        Sign.REPEATED_ID: outcome == int(Outcome.REPEATED_ID),
        Sign.OVERFILL: (outcome == int(Outcome.OVERFILL)) | (_overdraws_known_level(replay) & ~unknown),
        Sign.CANCEL_SIZE: outcome == int(Outcome.SHORT_CANCEL),
        Sign.BAD_SIZE: (outcome == int(Outcome.BAD_SIZE)) | (events.of(Kind.TRADE) & (events.qty <= 0)),
        Sign.FILL_PRICE: _mispriced(replay),
    }
    if replay.market.rules.tick:
        faults[Sign.OFF_TICK] = _priced_at(replay, replay.log.prices % replay.market.tick != 0)
        past = replay.log.prices <= 0
        if instrument.limit_up and instrument.limit_down:
            past = (replay.log.prices < instrument.limit_down) | (replay.log.prices > instrument.limit_up)
        faults[Sign.PAST_LIMIT] = _priced_at(replay, past)
    return faults


def _priced_at(replay: Replay, which: Array) -> Array:
    """The limit orders and trades at any of the day's distinct prices that a mask selects."""
    events = replay.events
    if not which.any():
        return np.zeros(events.size, bool)
    priced = (events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST)) | events.of(Kind.TRADE)
    return priced & np.isin(events.price, replay.log.prices[which])


def _earlier_orders(replay: Replay, faulty: Array) -> Iterator[Symptom]:
    """After a late start it is normal for events to name orders that the data never added."""
    if replay.alignment.start is not Start.OPEN and (rows := np.isin(replay.log.outcome, UNKNOWN_IDS) & ~faulty).any():
        yield _info(replay, Sign.EARLIER_ORDER, rows, _EARLIER_ORDER)


def _past_usual_limit(replay: Replay) -> Iterator[Symptom]:
    """Only a limit that the data states can fault a price, since a code does not say whether today has one."""
    market, close, prices = replay.market, replay.instrument.prev_close, replay.log.prices
    if replay.instrument.limit_up or not (close and market.limits and market.rules.limits):
        return
    low, high = (percent_of(close, 100 + way * max(market.rules.limits), market.tick) for way in (-1, 1))
    if (rows := _priced_at(replay, (prices > 0) & ((prices < low) | (prices > high)))).any():
        limits = {"low": price_text(replay, low), "high": price_text(replay, high)}
        yield _info(replay, Sign.PAST_LIMIT, rows, _PAST_USUAL_LIMIT.with_fields(**limits))


def _info(replay: Replay, sign: Sign, rows: Array, what: Message) -> Symptom:
    count, first = int(rows.sum()), int(np.argmax(rows))
    message, position = what.with_fields(count=count), int(replay.timeline.position_after(first))
    return Symptom(Check.INTEGRITY, sign, message, position, 0, count, event=first, severity=Severity.INFO)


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
    # A feed of limited depth leaves out what happens to an order while it is out of view.
    return met & ~merged & (replay.log.outcome[rows] != Outcome.UNKNOWN_AGGRESSOR) & (not replay.feed.depth_limited)


def _overdraws_known_level(replay: Replay) -> Array:
    """Cancels of an order from before a late start, for more than all that a fully known level held of such orders."""
    overdrawn = (replay.log.outcome == int(Outcome.OVERDRAWN)) & replay.events.of(Kind.CANCEL)
    position = replay.timeline.position_after(np.flatnonzero(overdrawn))
    level = replay.log.effects["level"][replay.timeline.effect_end[position - 1]]
    known_until = [replay.trust.known_until(position - 1, side) for side in (BID, ASK)]
    overdrawn[overdrawn] = level < np.where(replay.log.levels["side"][level] == BID, *known_until)
    return overdrawn


def _mispriced(replay: Replay) -> Array:
    """Trades at another price than their resting order's.

    Shenzhen does not mark the auction that ends a halt, so there only a price past the order's own is sure to be wrong.
    """
    prints, orders, premium = replay.resting_fills
    tape, wrong = replay.tape, np.zeros(replay.events.size, bool)
    differs = np.flatnonzero((premium < 0) | ((premium > 0) & replay.feed.remainders))
    # After a late start, an own-side-best order's price is only a guess.
    guessed = 0 if replay.alignment.start is Start.OPEN else flag.OWN_BEST
    wrong[tape.event[prints[differs]]] = replay.events.flags[replay.log.order_event[orders[differs]]] & guessed == 0
    return wrong


def _describe(replay: Replay, sign: Sign, i: int) -> Symptom:
    events, timeline = replay.events, replay.timeline
    qty, price, position = int(events.qty[i]), int(events.price[i]), int(timeline.position_after(i))
    effects = replay.log.effects[timeline.effect_end[position - 1] : timeline.effect_end[position]]
    order_id, side = _order_named(replay, i, effects, sign is Sign.UNKNOWN_ID)
    level = replay.log.level_at(BID if side > 0 else ASK, price) if price else MISSING
    kind = KINDS(Kind(events.kind[i]).name.lower())
    event = (_AN_ADD if events.kind[i] == Kind.ADD else _AN_EVENT).with_fields(kind=kind)
    expected: Value = None
    actual: Value = qty
    match sign:
        case Sign.UNKNOWN_ID if order_id:
            actual, message = order_id, _UNKNOWN_ORDER
        case Sign.UNKNOWN_ID:
            actual, message = None, _NO_VOLUME
        case Sign.REPEATED_ID:
            actual, message = order_id, _ADDED_TWICE
        case Sign.OVERFILL | Sign.CANCEL_SIZE if len(effects):
            expected, level = int(-effects["change"].max()), int(effects["level"][-1]) if level == MISSING else level
            message = _LEFT.with_fields(left=Size(replay.instrument, expected))
        case Sign.OVERFILL | Sign.CANCEL_SIZE:
            message = _LESS_LEFT
        case Sign.FILL_PRICE:
            rests = int(replay.log.levels["price"][effects["level"][-1]])
            expected, actual = replay.instrument.to_currency(rests), replay.instrument.to_currency(price)
            message = _FILL_PRICE.with_fields(rests=price_text(replay, rests))
        case Sign.BAD_SIZE:
            message = _BAD_SIZE
        case _:
            actual, message = replay.instrument.to_currency(price), _OFF_TICK if sign is Sign.OFF_TICK else _PAST_LIMIT
    message = message.with_fields(
        event=event, size=Size(replay.instrument, qty), price=price_text(replay, price), order_id=order_id
    )
    return Symptom(Check.INTEGRITY, sign, message, position, expected, actual, event=i, level=level, order_id=order_id)


def _order_named(replay: Replay, i: int, effects: Array, unknown: bool) -> tuple[int, int]:
    """The id and side of the order that an event's fault concerns."""
    events = replay.events
    if events.kind[i] != Kind.TRADE:
        return int(events.id[i]), int(events.side[i])
    side = -int(events.side[i]) or 1
    if unknown:
        # If the resting order was filled after all, it is the other one that is unknown.
        filled = events.id[replay.log.order_event[effects["order"][effects["order"] >= 0]]]
        aggressor = replay.log.outcome[i] == Outcome.UNKNOWN_AGGRESSOR
        side = -side if aggressor or (events.buy_id[i] if side > 0 else events.sell_id[i]) in filled else side
    return int(events.buy_id[i] if side > 0 else events.sell_id[i]), side
