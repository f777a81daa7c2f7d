"""Does the snapshots' volume never fall, and does it equal the trades so far?"""

import numpy as np

from tickscope.checks.result import Result, Symptom, some
from tickscope.engine import Replay
from tickscope.model import MISSING


def cum_volume(replay: Replay) -> Result:
    snapshots, placed = replay.snapshots, replay.alignment.placements
    given = snapshots.volume != MISSING
    if not given.any():
        return Result(note="the snapshots give no volume" if snapshots.size else "the data has no snapshots")
    rows = np.flatnonzero(given)
    before = np.zeros(snapshots.size, np.int64)
    before[rows[1:]] = snapshots.volume[rows[:-1]]
    differs = (placed["volume_change"] != 0) | (placed["trades_change"] != 0)
    # After one snapshot that overstates the volume, the next falls back to what the trades say, and is right.
    fell = given & (snapshots.volume < before) & ~(replay.alignment.compared & ~differs)

    symptoms = []
    for k in some(differs | fell):
        if placed["volume_change"][k]:
            field, shown, ours = (
                "volume",
                int(snapshots.volume[k]),
                int(snapshots.volume[k] - placed["volume_change"][k]),
            )
            message = f"The snapshot's volume is {shown:,}, and the trades add up to {ours:,}."
        elif differs[k]:
            field, shown = "trade count", int(snapshots.trades[k])
            ours = shown - int(placed["trades_change"][k])
            message = f"The snapshot counts {shown:,} trades, and the data has {ours:,}."
        else:
            field, shown, ours = "volume", int(before[k]), int(snapshots.volume[k])
            message = f"The snapshots' volume falls from {shown:,} to {ours:,}."
        symptoms.append(Symptom("cum_volume", field, message, replay.snapshot_position[k], shown, ours, snapshot=k))
    if replay.alignment.compared.any():
        return Result.of_snapshots((given & replay.alignment.compared) | fell, differs | fell, "snapshots", symptoms)
    return Result.of_snapshots(
        given, fell, "snapshots; only that it never falls: there is nothing to compare it with", symptoms
    )
