"""Does the snapshots' volume never fall, and does it equal the trades so far?"""

import numpy as np

from tickscope.checks.result import Check, Result, Sign, Symptom, first_rows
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

    symptoms, size = [], replay.instrument.size_text
    for k in first_rows(differs | fell):
        volume, trades = int(snapshots.volume[k]), int(snapshots.trades[k])
        if placed["volume_change"][k]:
            sign, shown, ours = Sign.VOLUME, volume, volume - int(placed["volume_change"][k])
            message = f"The snapshot's volume is {size(shown)}, and the trades add up to {size(ours)}."
        elif differs[k]:
            sign, shown, ours = Sign.TRADE_COUNT, trades, trades - int(placed["trades_change"][k])
            message = f"The snapshot counts {shown:,} trades, and the data has {ours:,}."
        else:
            sign, shown, ours = Sign.VOLUME, int(before[k]), volume
            message = f"The snapshots' volume falls from {size(shown)} to {size(ours)}."
        symptoms.append(Symptom(Check.CUM_VOLUME, sign, message, replay.snapshot_position[k], shown, ours, k))
    if replay.alignment.compared.any():
        return Result.of_snapshots((given & replay.alignment.compared) | fell, differs | fell, "snapshots", symptoms)
    note = "snapshots; only that it never falls: there is nothing to compare it with"
    return Result.of_snapshots(given, fell, note, symptoms)
