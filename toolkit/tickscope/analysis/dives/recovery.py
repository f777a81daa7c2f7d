"""What recovered after a dive, and when."""

import numpy as np
import pandas as pd

from tickscope.analysis.dives.samples import Move, Samples, sample_at
from tickscope.analysis.steps import step_end
from tickscope.engine import Replay, frame
from tickscope.model import Array


def recovery_table(replay: Replay, move: Move, samples: Samples, lead: int, horizon: int, levels: int) -> pd.DataFrame:
    """Price, spread and depth before the move, at its end and after it, and when each was first back."""
    scale = replay.instrument.price_scale
    time, position = _aftermath(replay, move, samples, horizon)
    after = sample_at(replay, move, time, position, levels)
    earlier = (samples.time >= move.start.time - lead) & (samples.position < move.start.position)
    after.price[:2] = move.start_price / scale, move.end_price / scale
    # For each measure: its values before the move, its values from the move's start on, and which way is better.
    measures = {
        "price": (after.price[:0], after.price, move.sign),
        "spread": (samples.spread[earlier], after.spread, -1),
        "depth": (samples.depth[earlier, move.side], after.depth[:, move.side], 1),
    }
    found = []
    for history, values, better in measures.values():
        before = pd.Series(np.append(history, values[0])).dropna().median()
        back = better * (values[1:] - before).round(10) >= 0
        found.append((before, values[1], values[-1], back.any(), 1 + np.argmax(back) if back.any() else len(back)))
    before, at_end, last, recovered, row = map(np.array, zip(*found, strict=True))
    columns = {
        "before": before,
        "at_trough": at_end,
        "after": last,
        "recovered": pd.arrays.BooleanArray(recovered, np.isnan(before)),
        "took": pd.TimedeltaIndex((time[row] - move.end.time).view("m8[ns]")).where(recovered),
    }
    return frame(replay, time[row], position[row], columns).set_axis(pd.Index(list(measures), name="measure"))


def _aftermath(replay: Replay, move: Move, samples: Samples, horizon: int) -> tuple[Array, Array]:
    """The times and positions of a move's two ends, the samples after it, and the trade that undid it."""
    tape, last = replay.tape, min(move.end.time + horizon, int(samples.time[-1]))
    time = np.append(samples.time[(samples.time > move.end.time) & (samples.time < last)], last)
    prints = slice(*tape.count_at(np.array([move.end.position, replay.position_at(last)])))
    undone = step_end(replay, tape.position[prints][move.sign * (tape.price[prints] - move.start_price) >= 0][:1])
    position = np.concatenate([[move.start.position, move.end.position], undone, replay.position_at(time)])
    time = np.concatenate([[move.start.time, move.end.time], replay.timeline.time_at(undone), time])
    return np.sort(time), np.sort(position)
