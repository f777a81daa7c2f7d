"""Do the best levels' queues equal the exchange's, order by order?"""

from functools import partial

import numpy as np

from tickscope.checks.result import SNAPSHOTS, Check, Result, Sign, Symptom, first_rows, level_text
from tickscope.engine import NONE, Ladder, Queues, Replay, best_level, first_order, fold, follow, next_order, order_size
from tickscope.jit import Int, helper, kernel
from tickscope.language import Message
from tickscope.markets.wording import Size
from tickscope.model import ASK, BID, MISSING, Array

_UNKNOWN, _SAME = -2, -1
"""What comparing one side's queue gives, where it does not give the first place that differs."""

_NO_QUEUES = Message("the data has no best-level queues", "该数据没有买一、卖一的委托队列")
_NO_ORDERS = Message("the data has no orders to rebuild queues from", "该数据没有逐笔委托，无法重建队列")
_DIFFERS = Message(
    "Order {place} in the exchange's queue at {level} is for {shown}, and the rebuild's for {ours}.",
    "交易所发布的{level} 队列中，第 {place} 笔委托为 {shown}，重建结果为 {ours}。",
)


def queue(replay: Replay) -> Result:
    snapshots, timeline = replay.snapshots, replay.timeline
    if not snapshots.queue.shape[2] or not snapshots.depth:
        return Result(note=_NO_QUEUES)
    if not replay.has_orders:
        return Result(note=_NO_ORDERS)
    rows = np.flatnonzero(replay.alignment.compared & ~replay.alignment.mismatched)
    first = replay.snapshot_position[rows]
    window_end = timeline.position_after(replay.alignment.window[rows, 1] - 1)
    last = np.maximum(np.minimum(window_end, np.append(first[1:], timeline.size)), first)
    found, best = np.empty((len(rows), 2), np.int64), np.ascontiguousarray(snapshots.qty[rows, :, 0])
    _compare_all(
        replay.ladder(0),
        replay.log.empty_queues(),
        replay.log.effects,
        timeline.effect_end,
        first,
        last,
        snapshots.queue[rows],
        best,
        found,
    )
    compared, differing = np.zeros((2, snapshots.size), bool)
    compared[rows], differing[rows] = (found != _UNKNOWN).any(axis=1), (found >= 0).any(axis=1)

    symptoms, size = [], partial(Size, replay.instrument)
    for i in first_rows(differing[rows])[:2000]:
        k, side = int(rows[i]), int(np.argmax(found[i] >= 0))
        place, level = int(found[i, side]), replay.log.level_at(side, snapshots.price[k, side, 0])
        sizes = replay.log.queues.queue(level, timeline.effect_end[first[i]])[1]
        shown, ours = int(snapshots.queue[k, side][place]), int(sizes[place : place + 1].sum())
        message = _DIFFERS.with_fields(
            place=place + 1, level=level_text(replay, level), shown=size(shown), ours=size(ours)
        )
        symptoms.append(Symptom(Check.QUEUE, Sign.QUEUE, message, int(first[i]), shown, ours, k, level=level))
    return Result.of_snapshots(compared, differing, SNAPSHOTS, symptoms)


@kernel
def _compare_all(
    ladder: Ladder,
    queues: Queues,
    effects: Array,
    effect_end: Array,
    first: Array,
    last: Array,
    shown: Array,
    best: Array,
    found: Array,
) -> None:
    """A snapshot passes if any state from its own to `last` has both its queues. Else its own state is reported."""
    for k in range(len(first)):
        for position in range(first[k], last[k] + 1):
            fold(ladder, effects, queues.followed[0], np.int64(effect_end[position]))
            follow(queues, effects, np.int64(effect_end[position]))
            bid = _compare(ladder, queues, shown, best, k, np.int64(BID))
            ask = _compare(ladder, queues, shown, best, k, np.int64(ASK))
            agrees = bid < 0 and ask < 0
            if agrees or position == first[k]:
                found[k, 0], found[k, 1] = bid, ask
            if agrees:
                break


@helper
def _compare(ladder: Ladder, queues: Queues, shown: Array, best: Array, k: int, side: Int) -> int:
    level = best_level(ladder, side)
    if ladder.levels[level]["qty"] != best[k, side]:
        return 0
    if shown[k, side, 0] == MISSING or ladder.levels[level]["anonymous"] > 0:
        return _UNKNOWN
    order = first_order(queues, level)
    for place in range(shown.shape[2]):
        if shown[k, side, place] != (0 if order == NONE else order_size(queues, order)):
            return place
        if order == NONE:
            break
        order = next_order(queues, order)
    return _SAME
