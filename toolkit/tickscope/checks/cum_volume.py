"""Does the snapshots' volume never fall, and does it equal the trades so far?"""

from functools import partial

import numpy as np

from tickscope.checks.result import NO_SNAPSHOTS, SNAPSHOTS, Check, Result, Sign, Symptom, first_rows
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.markets.wording import Size
from tickscope.model import MISSING

_NO_VOLUME = Message("the snapshots give no volume", "快照不含成交量")
_ONLY_RISING = Message(
    "snapshots; only that it never falls: there is nothing to compare it with",
    "快照；没有可比对的数据，只检查了累计成交量是否回落",
)
_VOLUME = Message(
    "The snapshot's volume is {shown}, and the trades add up to {ours}.",
    "快照的累计成交量为 {shown}，逐笔成交合计为 {ours}。",
)
_TRADES = Message(
    "The snapshot counts {shown:,} trades, and the data has {ours:,}.",
    "快照的成交笔数为 {shown:,}，逐笔成交有 {ours:,} 笔。",
)
_FALLS = Message("The snapshots' volume falls from {before} to {after}.", "快照的累计成交量从 {before}回落到 {after}。")


def cum_volume(replay: Replay) -> Result:
    snapshots, placed = replay.snapshots, replay.alignment.placements
    given = snapshots.volume != MISSING
    if not given.any():
        return Result(note=_NO_VOLUME if snapshots.size else NO_SNAPSHOTS)
    rows = np.flatnonzero(given)
    before = np.zeros(snapshots.size, np.int64)
    before[rows[1:]] = snapshots.volume[rows[:-1]]
    differs = (placed["volume_change"] != 0) | (placed["trades_change"] != 0)
    # After one snapshot that overstates the volume, the next falls back to what the trades say, and is right.
    fell = given & (snapshots.volume < before) & ~(replay.alignment.compared & ~differs)

    symptoms, size = [], partial(Size, replay.instrument)
    for k in first_rows(differs | fell):
        volume, trades = int(snapshots.volume[k]), int(snapshots.trades[k])
        if placed["volume_change"][k]:
            sign, shown, ours = Sign.VOLUME, volume, volume - int(placed["volume_change"][k])
            message = _VOLUME.with_fields(shown=size(shown), ours=size(ours))
        elif differs[k]:
            sign, shown, ours = Sign.TRADE_COUNT, trades, trades - int(placed["trades_change"][k])
            message = _TRADES.with_fields(shown=shown, ours=ours)
        else:
            sign, shown, ours = Sign.VOLUME, int(before[k]), volume
            message = _FALLS.with_fields(before=size(shown), after=size(ours))
        symptoms.append(Symptom(Check.CUM_VOLUME, sign, message, replay.snapshot_position[k], shown, ours, k))
    if replay.alignment.compared.any():
        return Result.of_snapshots((given & replay.alignment.compared) | fell, differs | fell, SNAPSHOTS, symptoms)
    return Result.of_snapshots(given, fell, _ONLY_RISING, symptoms)
