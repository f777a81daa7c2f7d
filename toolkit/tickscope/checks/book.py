"""Do the rebuilt levels equal the snapshot's?"""

import numpy as np

from tickscope.checks.result import MOST_SYMPTOMS, Check, Result, Sign, Symptom, level_text
from tickscope.engine import Replay


def book(replay: Replay, tolerance: int = 0) -> Result:
    """A level may be off by up to `tolerance` shares. Order counts are compared only when that is 0."""
    if not replay.has_orders:
        return Result(note="the data has no orders to rebuild a book from")
    if not replay.snapshots.depth:
        return Result(note="the snapshots give no levels" if replay.snapshots.size else "the data has no snapshots")
    found = replay.differences
    if tolerance:
        found = found[np.abs(found["expected"] - found["actual"]) > tolerance]
    differing = np.zeros(replay.snapshots.size, bool)
    differing[found["snapshot"]] = True

    found, symptoms = found[:MOST_SYMPTOMS], []
    names = {level: level_text(replay, level) for level in set(found["level"].tolist())}
    for k, level, shown, ours, shown_orders, our_orders, _ in found.tolist():
        if shown != ours:
            sign, told = Sign.LEVEL_SIZE, f"shows {shown:,}"
        else:
            shown, ours = shown_orders, our_orders
            sign, told = Sign.LEVEL_ORDERS, f"counts {shown:,} orders"
        message = f"The snapshot {told} at {names[level]}, and the rebuild has {ours:,}."
        symptoms.append(Symptom(Check.BOOK, sign, message, replay.snapshot_position[k], shown, ours, k, level=level))
    note = "snapshots"
    if replay.feed.depth_limited:
        note += ", one step at a time: the events leave out deeper levels"
    return Result.of_snapshots(replay.compared, differing, note, symptoms)
