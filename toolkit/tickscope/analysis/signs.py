"""The market around a dive on a grid of times: which sign of it came first, and what recovered when."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.common import step_end, stretch_around
from tickscope.analysis.flow import Term, terms
from tickscope.analysis.quotes import spread_of
from tickscope.analysis.sweeps import has_aggressors
from tickscope.engine import Moment, Replay, frame, optional
from tickscope.model import ASK, BID, SECOND, Array

SURROUNDINGS = 15 * 60 * SECOND
"""What is usual is measured over this long on each side of a dive."""
MOST_SAMPLES = 1_000_000


class Move(NamedTuple):
    """A dive, or with a `sign` of -1 a spike."""

    sign: int
    start: Moment
    end: Moment
    start_price: int
    end_price: int

    @property
    def side(self) -> int:
        """The side of the book that gave way."""
        return BID if self.sign > 0 else ASK

    @property
    def height(self) -> int:
        return abs(self.start_price - self.end_price)


class Samples(NamedTuple):
    """States at each time, and flows since the time before. All is NaN that the data cannot show."""

    time: Array
    position: Array
    price: Array
    spread: Array
    depth: Array
    """(times, 2): shares in the best levels."""
    traded: Array
    """By aggressors in the move's direction; without sides, the volume of intervals whose price moved that way."""
    pulled: Array
    """Cancelled from the side that gave way, within the move's height of its best price."""


def sample(replay: Replay, move: Move, every: int, reach: int, levels: int) -> Samples:
    """From `reach`, or the surroundings if longer, before the move to as long after it, within its phase."""
    first, last = stretch_around(replay, move.start.time)
    reach = max(reach, SURROUNDINGS)
    last = max(min(last, move.end.time + reach), move.end.time)
    first = min(max(first, move.start.time - reach), move.start.time)
    if (last - first) // every * levels > MOST_SAMPLES * 5:
        raise ValueError("That is too many samples around this dive. Use a longer `every` or fewer `levels`.")
    time = np.unique(np.clip(np.arange(first // every, last // every + 2) * every, first, last))
    time = np.resize(time, max(len(time), 2))
    position = replay.position_at(time)
    position[0] = min(replay.position_at(time[0] - 1), move.start.position)
    return states(replay, move, time, position, levels)


def states(replay: Replay, move: Move, time: Array, position: Array, levels: int) -> Samples:
    """Samples at given moments."""
    tape, depth = replay.tape, replay.depth(position, levels)
    prints, best = tape.count_at(position), depth.price[:, :, 0]
    price = np.full(len(prints), np.nan)
    price[prints > 0] = replay.instrument.to_currency(tape.price[prints[prints > 0] - 1])
    shown, sided = slice(prints[0], prints[-1]), has_aggressors(replay)
    qty = tape.qty[shown] * (tape.side[shown] == -move.sign if sided else 1)
    traded = np.diff(np.append(0, np.cumsum(qty))[prints - prints[0]], prepend=0).astype(float)
    if not sided:
        traded *= move.sign * np.diff(price, prepend=price[0]) < 0 if tape.qty.any() else np.nan
    spread = np.where(best[:, BID] < best[:, ASK], spread_of(replay, best[:, BID], best[:, ASK]), np.nan)
    shares = depth.qty.sum(axis=2) * (1.0 if len(replay.log.effects) else np.nan)
    return Samples(time, position, price, spread, shares, traded, _pulled(replay, move, position, best[:, move.side]))


def _pulled(replay: Replay, move: Move, position: Array, best: Array) -> Array:
    if not replay.has_orders:
        return np.full(len(position), np.nan)
    ends = replay.timeline.effect_end[position]
    cancels = ends[0] + np.flatnonzero(terms(replay)[ends[0] : ends[-1]] == Term.CANCELLED)
    effects, row = replay.log.effects.take(cancels), np.searchsorted(ends, cancels, "right")
    levels = replay.log.levels.take(effects["level"])
    distance = move.sign * (np.rint(best[row - 1] * replay.instrument.price_scale) - levels["price"])
    near = (levels["side"] == move.side) & ~(distance > move.height)
    return np.bincount(row, -effects["change"] * near, len(position)).astype(float)


def series_table(replay: Replay, samples: Samples, start: int, end: int) -> pd.DataFrame:
    """The samples that cover the times from `start` to `end`."""
    shown = Samples(*(values[_covering(samples.time, start, end)] for values in samples))
    columns = {
        "price": shown.price,
        "spread": shown.spread,
        "bid_depth": shown.depth[:, BID],
        "ask_depth": shown.depth[:, ASK],
        "traded": shown.traded,
        "pulled": shown.pulled,
    }
    return frame(replay, shown.time, shown.position, columns)


def _covering(time: Array, start: int, end: int) -> slice:
    return slice(max(int(np.searchsorted(time, start)) - 1, 0), max(int(np.searchsorted(time, end)) + 1, 2))


def signs_table(replay: Replay, move: Move, samples: Samples, lead: int, surge: float, share: float) -> pd.DataFrame:
    """When each of the three signs had its burst: the run of intervals in which it most exceeds `surge` times usual."""
    rows = _covering(samples.time, move.start.time - lead, move.end.time)
    inside = np.zeros(len(samples.time), bool)
    inside[rows.start + 1 : rows.stop] = True
    outside = ~inside & (np.arange(len(inside)) > 0)
    down = move.sign > 0
    named = {
        "offers piled up" if down else "bids piled up": samples.depth[:, 1 - move.side],
        "bids were pulled" if down else "offers were pulled": samples.pulled,
        "heavy selling" if down else "heavy buying": samples.traded,
    }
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
        found.append((np.isnan(usual), seen, rows.start + first, rows.start + stop, int(size), ratio))
    unknown, shown, begins, ends, qty, times_usual = map(np.array, zip(*found, strict=True))
    timestamps, position = replay.instrument.timestamps, samples.position
    columns = {
        "seen": pd.arrays.BooleanArray(shown, unknown),
        "time": timestamps(samples.time[begins]).where(shown),
        "end": timestamps(samples.time[ends]).where(shown),
        "qty": optional(qty, ~shown),
        "times_usual": times_usual,
        "position": optional(position[begins], ~shown),
        "end_position": optional(position[ends], ~shown),
        "degraded": shown & replay.trust.degraded.overlaps(position[begins], position[ends]),
    }
    return pd.DataFrame(columns, pd.Index(list(named), name="sign")).sort_values("time", kind="stable")


def _strongest_run(excess: Array) -> tuple[int, int]:
    """The start and stop of the shortest run with the greatest sum; an empty one if no value is positive."""
    total = np.append(0, np.cumsum(excess))
    stop = int(np.argmax(total - np.minimum.accumulate(total)))
    return stop - int(np.argmin(total[stop::-1])), stop


def recovery_table(replay: Replay, move: Move, samples: Samples, lead: int, horizon: int, levels: int) -> pd.DataFrame:
    """Price, spread and depth before the move, at its end and after it, and when each was first back."""
    scale = replay.instrument.price_scale
    time, position = _aftermath(replay, move, samples, horizon)
    after = states(replay, move, time, position, levels)
    earlier = (samples.time >= move.start.time - lead) & (samples.position < move.start.position)
    after.price[:2] = move.start_price / scale, move.end_price / scale
    measures = {
        "price": (after.price[:0], after.price, move.sign),
        "spread": (samples.spread[earlier], after.spread, -1),
        "depth": (samples.depth[earlier, move.side], after.depth[:, move.side], 1),
    }
    found = []
    for history, values, better in measures.values():
        before = pd.Series(np.append(history, values[0])).dropna().median()
        back = better * (values[1:] - before) >= -0.25 / scale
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
    prints = slice(*tape.count_at([move.end.position, replay.position_at(last)]))
    undone = step_end(replay, tape.position[prints][move.sign * (tape.price[prints] - move.start_price) >= 0][:1])
    position = np.concatenate([[move.start.position, move.end.position], undone, replay.position_at(time)])
    time = np.concatenate([[move.start.time, move.end.time], replay.timeline.time_at(undone), time])
    return np.sort(time), np.sort(position)


def usual_spacing(replay: Replay) -> int:
    """A second, or the time between snapshots where they are the book and come less often."""
    gaps = np.diff(replay.snapshots.time)
    return SECOND if replay.has_orders or not len(gaps) else max(round(np.median(gaps) / SECOND), 1) * SECOND
