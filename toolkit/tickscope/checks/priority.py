"""Does each trade hit the head of the best queue?"""

import numpy as np

from tickscope.checks.result import Check, Result, Sign, Symptom, first_rows, level_text
from tickscope.engine import ANONYMOUS, Ladder, Queues, Replay, Start, best_level, first_order, fold, follow
from tickscope.jit import kernel
from tickscope.language import Message
from tickscope.model import Array, flag

_TRADES = Message("trades", "逐笔成交")
_NO_ORDERS = Message("the data has no orders", "该数据没有逐笔委托")
_HIDDEN_ORDERS = Message(
    "this feed leaves out orders that can rightly trade first", "这种行情不发布某些可以优先成交的委托"
)
_NO_QUEUE = Message("no trade fills a resting order whose queue is known", "没有一笔成交的被动方处在已知的队列中")
_SKIPPED = Message(
    "The trade fills order {filled}, but order {head} at {level} was first in line.",
    "这笔成交的被动方是委托 {filled}，但排在最前面的是{level} 的委托 {head}。",
)


def priority(replay: Replay) -> Result:
    events, tape = replay.events, replay.tape
    if not replay.has_orders:
        return Result(note=_NO_ORDERS)
    if events.has(flag.TAPE_ONLY | flag.EXECUTED).any() or replay.feed.depth_limited:
        return Result(note=_HIDDEN_ORDERS)
    prints, hit, _ = replay.resting_fills
    heads = np.empty(len(prints), np.int32)
    fills = replay.timeline.effect_end[tape.position[prints]] - 1
    _find_heads(replay.ladder(0), replay.log.empty_queues(), replay.log.effects, fills, heads)
    known = heads != ANONYMOUS
    if replay.alignment.start is not Start.OPEN:
        # An own-side-best order takes its price from a book that is not all known.
        guessed = events.has(flag.OWN_BEST)[replay.log.order_event]
        known &= ~guessed[heads] & ~guessed[hit]
    if not known.any():
        return Result(note=_NO_QUEUE)
    skipped = known & (heads != hit)

    symptoms = []
    for i in first_rows(skipped):
        head, filled = (int(events.id[replay.log.order_event[order]]) for order in (heads[i], hit[i]))
        level, row = int(replay.log.order_level[heads[i]]), prints[i]
        message = _SKIPPED.with_fields(filled=filled, head=head, level=level_text(replay, level))
        symptom = Symptom(Check.PRIORITY, Sign.SKIPPED_ORDER, message, int(tape.position[row]), head, filled)
        symptoms.append(symptom._replace(event=int(tape.event[row]), level=level, order_id=head))
    return Result(int(known.sum()), int(skipped.sum()), _TRADES, symptoms)


@kernel
def _find_heads(ladder: Ladder, queues: Queues, effects: Array, fills: Array, heads: Array) -> None:
    """The order that was first in line just before each fill; ANONYMOUS where that is not known."""
    for i in range(len(fills)):
        fold(ladder, effects, queues.followed[0], np.int64(fills[i]))
        follow(queues, effects, np.int64(fills[i]))
        best = best_level(ladder, ladder.levels[effects[fills[i]]["level"]]["side"])
        heads[i] = ANONYMOUS if ladder.levels[best]["anonymous"] > 0 else first_order(queues, best)
