"""Do the rebuilt levels equal the snapshot's?"""

import numpy as np

from tickscope.checks.result import MOST_SYMPTOMS, Check, Result, Sign, Symptom, level_text
from tickscope.engine import Replay


def book(replay: Replay, tolerance: int = 0) -> Result:
    """A level may be off by up to `tolerance` size units. Order counts are compared only when that is 0."""
    if not replay.rebuilt:
        return Result(note="the data has no orders to rebuild a book from")
    if not replay.snapshots.depth:
        return Result(note="the snapshots give no levels" if replay.snapshots.size else "the data has no snapshots")
    found = replay.alignment.differences
    if tolerance:
        found = found[np.abs(found["expected"] - found["actual"]) > tolerance]
    differing = np.zeros(replay.snapshots.size, bool)
    differing[found["snapshot"]] = True

    found, symptoms, size = found[:MOST_SYMPTOMS], [], replay.instrument.size_text
    names = {level: level_text(replay, level) for level in set(found["level"].tolist())}
    for k, level, shown, ours, shown_orders, our_orders, _ in found.tolist():
        if shown != ours:
            sign = Sign.LEVEL_SIZE
            message = f"The snapshot shows {size(shown)} at {names[level]}, and the rebuild has {size(ours)}."
        else:
            sign, shown, ours = Sign.LEVEL_ORDERS, shown_orders, our_orders
            message = f"The snapshot counts {shown:,} orders at {names[level]}, and the rebuild has {ours:,}."
        symptoms.append(Symptom(Check.BOOK, sign, message, replay.snapshot_position[k], shown, ours, k, level=level))
    note = "snapshots"
    if replay.feed.depth_limited:
        note += ", one step at a time: the events leave out deeper levels"
    return Result.of_snapshots(replay.alignment.compared, differing, note, symptoms)
