"""Find dives, and their mirror image, spikes."""

import math
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import positive_number, whole_number
from tickscope.analysis.coverage import with_notes
from tickscope.analysis.steps import continuous, phase_bounds, running_total, step_end, step_start
from tickscope.engine import Length, Replay, duration_of, optional_sizes
from tickscope.jit import kernel
from tickscope.language import Message
from tickscope.model import MISSING, Array, flag

DIRECTIONS = {"down": 1, "up": -1}
"""A price times this is its *height*, so that one search finds both falls and rises."""

_COARSE_PRICES = Message(
    "Each price is the last of several trades: a move that came and went within a row is unseen.",
    "每个价格只是若干笔成交中的最后一笔：一行之内出现又消失的波动看不到。",
)

_BAD_PRESET = Message(
    'preset must be "default" or "nanex", not {preset!r}.', 'preset 必须是 "default" 或 "nanex"，不能是 {preset!r}。'
)
_BAD_DIRECTION = Message(
    'direction must be "down" or "up", not {direction!r}.', 'direction 必须是 "down" 或 "up"，不能是 {direction!r}。'
)
_NOT_A_FRACTION = Message(
    "drop is a fraction, so write {percent}% as {fraction:g}.", "drop 用小数表示，{percent}% 应写成 {fraction:g}。"
)
_NO_PRICES = Message(
    "This data has no prices from continuous trading, so no dive can be found.",
    "该数据没有连续竞价的价格，无法查找跳水。",
)
_SNAPSHOT_PRICES = Message(
    "These are the snapshots' last prices: a move that came and went between two of them is unseen.",
    "这里用的是快照的最新价：两个快照之间出现又消失的波动看不到。",
)


class DiveRule(NamedTuple):
    drop: float
    within: Length
    ticks: int
    unbroken: bool


PRESETS = {
    "default": DiveRule(0.015, "5min", 0, False),
    "nanex": DiveRule(math.nextafter(0.008, 1), "1.5s", 10, True),  # Nanex asks for more than 0.8%, not at least that
}


class _Prices(NamedTuple):
    """The prices of continuous trading, in order."""

    time: Array
    position: Array
    price: Array


def find_dives(
    replay: Replay,
    drop: float | None = None,
    within: Length | None = None,
    *,
    ticks: int | None = None,
    unbroken: bool | None = None,
    preset: Literal["default", "nanex"] = "default",
    direction: Literal["down", "up"] = "down",
    horizon: Length = "5min",
) -> pd.DataFrame:
    """The table of `Day.dives`, which describes the arguments."""
    if preset not in PRESETS:
        raise ValueError(_BAD_PRESET(preset=preset))
    if direction not in DIRECTIONS:
        raise ValueError(_BAD_DIRECTION(direction=direction))
    given = (drop, within, ticks, unbroken)
    rule = DiveRule._make(
        usual if value is None else value for value, usual in zip(given, PRESETS[preset], strict=True)
    )
    if positive_number(rule.drop, "drop") >= 1 and direction == "down":
        raise ValueError(_NOT_A_FRACTION(percent=rule.drop, fraction=rule.drop / 100))
    prices = _continuous_prices(replay)
    height = prices.price * DIRECTIONS[direction]
    peak, trough = _deepest_falls(height, _earliest_peaks(replay, prices.time, height, rule), rule)
    table = _table(replay, prices, direction, peak, trough, duration_of(horizon, "horizon"))
    notes = []
    if not len(height):
        notes.append(_NO_PRICES())
    elif replay.events.has(flag.SUMMED).any():
        notes.append(_COARSE_PRICES())
    elif (replay.tape.event == MISSING).all():
        notes.append(_SNAPSHOT_PRICES())
    return with_notes(table, notes)


def _continuous_prices(replay: Replay) -> _Prices:
    """Trade prices; with snapshots alone, each one's last price, once something has traded since the last break."""
    tape, timeline = replay.tape, replay.timeline
    time, position, price, printed = tape.time, tape.position, tape.price, tape.time
    if len(time) and not len(replay.events.trade_rows()):
        position = timeline.snapshot_position[timeline.snapshot_position >= position[0]]
        latest = tape.count_at(position) - 1
        time, price, printed = timeline.time_at(position), price[latest], time[latest]
    phases = replay.market.phases
    keep = continuous(replay, time) & (phases.index_at(time) == phases.index_at(printed)) & (price > 0)
    return _Prices(time[keep], position[keep], price[keep])


def _deepest_falls(height: Array, earliest: Array, rule: DiveRule) -> tuple[Array, Array]:
    """The peak and the trough of each dive, in order. `earliest` is the first peak that each trough may have.

    Each round takes the deepest of every group of overlapping falls, and cuts the others short where it ends.
    """
    down_ticks, least_ticks = np.cumsum(np.diff(height, prepend=height[:1]) < 0), whole_number(rule.ticks, "ticks", 0)
    trough, staircase = np.arange(len(height)), np.empty(len(height), np.int64)
    found = [np.empty((2, 0), np.int64)]
    while len(trough):
        peak = np.empty_like(trough)
        _latest_peaks(height, earliest, trough, staircase, peak)
        fall = (height[peak] - height[trough]) / np.abs(height[peak])
        qualifies = (fall >= rule.drop) & (down_ticks[trough] - down_ticks[peak] >= least_ticks)
        peak, trough, fall = peak[qualifies], trough[qualifies], fall[qualifies]

        group = np.cumsum(peak >= np.append(0, trough[:-1])) - 1
        deepest = pd.Series(fall).groupby(group).idxmax().to_numpy(np.int64)
        found.append(np.array([peak[deepest], trough[deepest]]))
        taken_peak, taken_trough = found[-1][:, group]
        before, after = trough <= taken_peak, trough > taken_trough
        earliest = np.where(after, np.maximum(peak, taken_trough), peak)[before | after]
        trough = trough[before | after]
    peak, trough = np.sort(np.hstack(found))
    return peak, trough


def _earliest_peaks(replay: Replay, time: Array, height: Array, rule: DiveRule) -> Array:
    """For each price, the first from which a fall to it may start: in its session, in time, and after any rise."""
    since = np.clip(phase_bounds(replay, time)[0], time - duration_of(rule.within, "within"), time)
    after_rise = np.empty(len(height), np.int64)
    _after_last_rise(height, math.ulp(0) if rule.unbroken else float(rule.drop), np.empty_like(after_rise), after_rise)
    return np.maximum(np.searchsorted(time, since), after_rise)


@kernel
def _after_last_rise(height: Array, rise: float, lows: Array, first: Array) -> None:
    """For each price, the first one from which no `rise` lies on the way to it. `lows` holds a rising staircase."""
    head = tail = start = 0
    for i in range(len(height)):
        while head < tail and (height[i] - height[lows[head]]) / abs(height[lows[head]]) >= rise:
            start = lows[head] + 1
            head += 1
        while head < tail and height[lows[tail - 1]] >= height[i]:
            tail -= 1
        lows[tail] = i
        tail += 1
        first[i] = start


@kernel
def _latest_peaks(height: Array, earliest: Array, trough: Array, highs: Array, peak: Array) -> None:
    """For each trough, the last of the highest prices from `earliest` up to it. `highs` holds a falling staircase."""
    head = tail = unseen = 0
    for k in range(len(trough)):
        for i in range(max(unseen, earliest[k]), trough[k] + 1):
            while head < tail and height[highs[tail - 1]] <= height[i]:
                tail -= 1
            highs[tail] = i
            tail += 1
        unseen = trough[k] + 1
        while highs[head] < earliest[k]:
            head += 1
        peak[k] = highs[head]


@kernel
def _next_as_high(height: Array, following: Array) -> None:
    """For each price, the next one that is at least as high, or the number of prices."""
    for i in range(len(height) - 1, -1, -1):
        j = i + 1
        while j < len(height) and height[j] < height[i]:
            j = following[j]
        following[i] = j


def _table(replay: Replay, prices: _Prices, direction: str, peak: Array, trough: Array, horizon: int) -> pd.DataFrame:
    time, height, instrument, tape = prices.time, prices.price * DIRECTIONS[direction], replay.instrument, replay.tape
    position, end = step_end(replay, prices.position[peak]), step_end(replay, prices.position[trough])
    # A sweep that begins at the peak belongs to the dive, so the dive starts before it.
    swept = prices.position[peak + 1] <= position
    position = np.where(swept, step_start(replay, position), position)
    # But if that sweep ended the dive before, it is counted there, unless it is all of this one.
    previous_end = np.append(0, end[:-1])
    position = np.where(previous_end < end, np.maximum(position, previous_end), position)
    following = np.empty(len(height), np.int64)
    _next_as_high(height, following)
    back, fall = following[peak], height[peak] - height[trough]
    later = np.minimum(time[trough] + horizon, phase_bounds(replay, time[trough])[1])
    regained = (height[np.searchsorted(time, later, "right") - 1] - height[trough]) / fall
    volume = running_total(tape.qty)
    traded = volume[tape.count_at(end)] - volume[tape.count_at(position)]
    columns = {
        "start": instrument.timestamps(time[peak]),
        "trough": instrument.timestamps(time[trough]),
        "drop": fall / prices.price[peak],
        "duration": (time[trough] - time[peak]).view("m8[ns]"),
        "start_price": instrument.to_currency(prices.price[peak]),
        "trough_price": instrument.to_currency(prices.price[trough]),
        "volume": instrument.to_size(traded) if volume[-1] else optional_sizes(instrument, traded, traded == 0),
        "recovery": np.where(later > time[trough], regained, np.nan),
        "recovered": instrument.timestamps(time[np.minimum(back, len(time) - 1)]).where(back < len(time)),
        "direction": direction,
        "position": position,
        "trough_position": end,
        "degraded": replay.trust.degraded.overlaps(position, end),
    }
    return pd.DataFrame(columns)
