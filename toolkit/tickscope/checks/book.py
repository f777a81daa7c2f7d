"""Do the rebuilt levels equal the snapshot's?"""

from functools import partial

import numpy as np

from tickscope.checks.result import MOST_SYMPTOMS, NO_SNAPSHOTS, SNAPSHOTS, Check, Result, Sign, Symptom, level_text
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.markets.wording import Size

_NO_ORDERS = Message("the data has no orders to rebuild a book from", "该数据没有逐笔委托，无法重建订单簿")
_NO_LEVELS = Message("the snapshots give no levels", "快照不含盘口档位")
_STEPWISE = Message(
    "snapshots, one step at a time: the events leave out deeper levels", "快照，逐步核对：逐笔数据不含更深的档位"
)
_SIZE = Message(
    "The snapshot shows {shown} at {level}, and the rebuild has {ours}.",
    "快照中{level} 的挂单量为 {shown}，重建结果为 {ours}。",
)
_ORDERS = Message(
    "The snapshot counts {shown:,} orders at {level}, and the rebuild has {ours:,}.",
    "快照中{level} 有 {shown:,} 笔委托，重建结果为 {ours:,} 笔。",
)


def book(replay: Replay, tolerance: int = 0) -> Result:
    """A level may be off by up to `tolerance` size units. Order counts are compared only when that is 0."""
    if not replay.rebuilt:
        return Result(note=_NO_ORDERS)
    if not replay.snapshots.depth:
        return Result(note=_NO_LEVELS if replay.snapshots.size else NO_SNAPSHOTS)
    found = replay.alignment.differences
    if tolerance:
        found = found[np.abs(found["expected"] - found["actual"]) > tolerance]
    differing = np.zeros(replay.snapshots.size, bool)
    differing[found["snapshot"]] = True

    found, symptoms, size = found[:MOST_SYMPTOMS], [], partial(Size, replay.instrument)
    names = {level: level_text(replay, level) for level in set(found["level"].tolist())}
    for k, level, shown, ours, shown_orders, our_orders, _ in found.tolist():
        if shown != ours:
            sign = Sign.LEVEL_SIZE
            message = _SIZE.with_fields(level=names[level], shown=size(shown), ours=size(ours))
        else:
            sign, shown, ours = Sign.LEVEL_ORDERS, shown_orders, our_orders
            message = _ORDERS.with_fields(level=names[level], shown=shown, ours=ours)
        symptoms.append(Symptom(Check.BOOK, sign, message, replay.snapshot_position[k], shown, ours, k, level=level))
    note = _STEPWISE if replay.feed.depth_limited else SNAPSHOTS
    return Result.of_snapshots(replay.alignment.compared, differing, note, symptoms)
