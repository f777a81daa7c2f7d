"""Does each trade hit the head of the best queue?"""

import numpy as np

from tickscope.checks.result import Check, Result, Sign, Symptom, first_rows, level_text
from tickscope.engine import ANONYMOUS, Ladder, Queues, Replay, Start, best_level, first_order, fold, follow
from tickscope.jit import kernel
from tickscope.model import Array, flag


def priority(replay: Replay) -> Result:
    events, tape = replay.events, replay.tape
    if not replay.has_orders:
        return Result(note="the data has no orders")
    if events.has(flag.TAPE_ONLY | flag.EXECUTED).any() or replay.feed.depth_limited:
        return Result(note="this feed leaves out orders that can rightly trade first")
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
        return Result(note="no trade fills a resting order whose queue is known")
    skipped = known & (heads != hit)

    symptoms = []
    for i in first_rows(skipped):
        head, filled = (int(events.id[replay.log.order_event[order]]) for order in (heads[i], hit[i]))
        level, row = int(replay.log.order_level[heads[i]]), prints[i]
        message = f"The trade fills order {filled}, but order {head} at {level_text(replay, level)} was first in line."
        symptom = Symptom(Check.PRIORITY, Sign.SKIPPED_ORDER, message, int(tape.position[row]), head, filled)
        symptoms.append(symptom._replace(event=int(tape.event[row]), level=level, order_id=head))
    return Result(int(known.sum()), int(skipped.sum()), "trades", symptoms)


@kernel
def _find_heads(ladder: Ladder, queues: Queues, effects: Array, fills: Array, heads: Array) -> None:
    """The order that was first in line just before each fill; ANONYMOUS where that is not known."""
    for i in range(len(fills)):
        fold(ladder, effects, queues.followed[0], np.int64(fills[i]))
        follow(queues, effects, np.int64(fills[i]))
        best = best_level(ladder, ladder.levels[effects[fills[i]]["level"]]["side"])
        heads[i] = ANONYMOUS if ladder.levels[best]["anonymous"] > 0 else first_order(queues, best)
