"""Do the rebuilt levels equal the snapshot's?"""

import numpy as np

from tickscope.checks.result import MOST_SYMPTOMS, Result, Symptom, level_text
from tickscope.engine import Replay


def book(replay: Replay, tolerance: int = 0) -> Result:
    """A level may be off by up to `tolerance` shares. Order counts are compared only when that is 0."""
    if not replay.has_orders:
        return Result(note="the data has no orders to rebuild a book from")
    if not replay.snapshots.depth:
        return Result(note="the snapshots give no levels" if replay.snapshots.size else "the data has no snapshots")
    found = replay.alignment.differences
    if tolerance:
        found = found[np.abs(found["expected"] - found["actual"]) > tolerance]
    differing = np.zeros(replay.snapshots.size, bool)
    differing[found["snapshot"]] = True

    symptoms, names = [], {level: level_text(replay, level) for level in set(found["level"][:MOST_SYMPTOMS].tolist())}
    for k, level, shown, ours, shown_orders, our_orders, _ in found[:MOST_SYMPTOMS].tolist():
        name = names[level]
        if shown != ours:
            field, message = f"{name} qty", f"The snapshot shows {shown:,} at {name}, and the rebuild has {ours:,}."
        else:
            field, shown, ours = f"{name} orders", shown_orders, our_orders
            message = f"The snapshot counts {shown:,} orders at {name}, and the rebuild has {ours:,}."
        symptoms.append(Symptom("book", field, message, replay.snapshot_position[k], shown, ours, k, level=level))
    note = (
        "snapshots, one step at a time: the events leave out deeper levels"
        if replay.feed.depth_limited
        else "snapshots"
    )
    return Result.of_snapshots(replay.alignment.compared, differing, note, symptoms)
