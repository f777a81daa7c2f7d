"""Part of the integrity check: describe the stretches of continuous trading in which the book is crossed."""

import numpy as np

from tickscope.checks.result import Check, Severity, Sign, Symptom
from tickscope.engine import ANONYMOUS, Crossing, Replay
from tickscope.language import Message, joined
from tickscope.model import ASK, BID

_MOST = 2000

_CROSSED = Message(
    "The book is crossed in continuous trading: {bid:.10g} is bid and {ask:.10g} offered.",
    "连续竞价期间买卖盘交叉：买一 {bid:.10g}，卖一 {ask:.10g}。",
)
_MAY_BE_AUCTION = Message(
    "The feed gives no phase here, so this may be an auction.", "行情没有给出此时的交易阶段，也可能是集合竞价。"
)


def crossed_books(replay: Replay) -> list[Symptom]:
    crossings = replay.trust.crossed[:_MOST]
    described = [(_describe(replay, crossing), crossing.impossible) for crossing in crossings]
    # An order that makes one stretch impossible was not waiting for an auction in another.
    wrong = {symptom.order_id for symptom, impossible in described if impossible and symptom.order_id}
    return [
        symptom
        if impossible or symptom.order_id in wrong
        else symptom._replace(message=joined([symptom.message, _MAY_BE_AUCTION]), severity=Severity.INFO)
        for symptom, impossible in described
    ]


def _describe(replay: Replay, crossing: Crossing) -> Symptom:
    """Names the order that should not be there: the one that the next trade passes, or else the older of the two."""
    start, until, tape = crossing.start, min(crossing.stop, replay.timeline.size), replay.tape
    ladder = replay.ladder(start)
    levels = [int(ladder.numbers(side)[0]) for side in (BID, ASK)]
    orders = [int(replay.log.queues.queue(level, replay.timeline.effect_end[start])[0][0]) for level in levels]
    bid, ask = ladder.levels["price"][levels].tolist()
    side, event = int(np.argmin(orders)), replay.timeline.event_at(start)
    for price in tape.price[tape.count_at(start) : tape.count_at(until)][:1]:
        if bid - price != price - ask:
            side = BID if bid - price > price - ask else ASK
            event = event if orders[side] == ANONYMOUS else int(replay.log.order_event[orders[side]])
    order_id = 0 if orders[side] == ANONYMOUS else int(replay.events.id[replay.log.order_event[orders[side]]])
    bid, ask = replay.instrument.to_currency(bid), replay.instrument.to_currency(ask)
    message = _CROSSED.with_fields(bid=bid, ask=ask)
    symptom = Symptom(Check.INTEGRITY, Sign.CROSSED, message, start, ask, bid, event=event, until=until)
    return symptom._replace(level=levels[side], order_id=order_id)
