"""Which sign of a dive came first: offers piling up, bids being pulled, or heavy selling."""

import numpy as np
import pandas as pd

from tickscope.analysis.dives.samples import Move, Samples, covering
from tickscope.analysis.steps import running_total
from tickscope.engine import Replay, optional, optional_sizes
from tickscope.model import Array


def signs_table(replay: Replay, move: Move, samples: Samples, lead: int, surge: float, share: float) -> pd.DataFrame:
    """When each of the three signs had its burst: the run of intervals in which it most exceeds `surge` times usual."""
    rows = covering(samples.time, move.start.time - lead, move.end.time)
    inside = np.zeros(len(samples.time), bool)
    inside[rows.start + 1 : rows.stop] = True
    outside = ~inside & (np.arange(len(inside)) > 0)
    down = move.sign > 0
    named = {
        "offers piled up" if down else "bids piled up": samples.depth[:, 1 - move.side],
        "bids were pulled" if down else "offers were pulled": samples.pulled,
        "heavy selling" if down else "heavy buying": samples.traded,
    }
    # The first sign is a level, measured by its peak. The others are flows, measured by their sum.
    least = share * np.nansum([samples.traded[inside], samples.pulled[inside]])
    found = []
    for values, is_flow in zip(named.values(), (False, True, True), strict=True):
        usual = values[outside].mean() if outside.any() else np.median(values[inside])
        # Where little is usual, a stray small order must not pass for the start of a large burst.
        bar = max(surge * usual, (usual + values[inside].mean()) / 2)
        first, stop = _strongest_run(np.nan_to_num(values[inside] - bar))
        burst = values[inside][first:stop]
        size = burst.sum() if is_flow else burst.max(initial=0)
        seen = stop > first and (size >= least or not is_flow)
        ratio = (burst.mean() if is_flow else size) / usual if seen and usual else np.nan
        units = replay.instrument.size_units(size)
        found.append((np.isnan(usual), seen, rows.start + first, rows.start + stop, units, ratio))
    unknown, shown, begins, ends, qty, times_usual = map(np.array, zip(*found, strict=True))
    timestamps, position = replay.instrument.timestamps, samples.position
    columns = {
        "seen": pd.arrays.BooleanArray(shown, unknown),
        "time": timestamps(samples.time[begins]).where(shown),
        "end": timestamps(samples.time[ends]).where(shown),
        "qty": optional_sizes(replay.instrument, qty, ~shown),
        "times_usual": times_usual,
        "position": optional(position[begins], ~shown),
        "end_position": optional(position[ends], ~shown),
        "degraded": shown & replay.trust.degraded.overlaps(position[begins], position[ends]),
    }
    return pd.DataFrame(columns, pd.Index(list(named), name="sign")).sort_values("time", kind="stable")


def _strongest_run(excess: Array) -> tuple[int, int]:
    """The start and stop of the shortest run with the greatest sum; an empty one if no value is positive."""
    total = running_total(excess)
    stop = int(np.argmax(total - np.minimum.accumulate(total)))
    return stop - int(np.argmin(total[stop::-1])), stop
