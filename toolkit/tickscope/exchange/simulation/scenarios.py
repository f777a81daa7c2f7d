"""The plot of a simulated day: what the stock is worth each second, and how busy and one-sided the traders are."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tickscope.language import Message
from tickscope.model import Array

Scenario = Literal["calm", "dive", "limit-down"]

_SECONDS = np.arange(15 * 3600 + 1)
_LUNCH = slice(11 * 3600 + 1800, 13 * 3600)

_BAD_SCENARIO = Message(
    'scenario must be "calm", "dive" or "limit-down", not {scenario!r}',
    'scenario 必须是 "calm"、"dive" 或 "limit-down"，不能是 {scenario!r}',
)


class Script(NamedTuple):
    """Arrays indexed by the second of the day."""

    value: Array
    """What the traders think the stock is worth, as a change from the previous close."""
    activity: Array
    """How many orders arrive, in no particular unit."""
    pressure: Array
    """The share of passive orders that are large offers at the best price."""


Keyframes = dict[str, float]
"""Values at times of day, joined by straight lines."""

# fmt: off
_USUAL_DAY: Keyframes = {
    "09:15:00": 3.0, "09:15:20": 0.3, "09:20:00": 0.2, "09:24:00": 0.5, "09:25:00": 1.6,
    "09:30:00": 9.0, "09:31:00": 4.6, "09:35:00": 3.2, "09:45:00": 2.2, "10:00:00": 1.5, "10:30:00": 1.05,
    "11:00:00": 0.8, "11:30:00": 0.7, "13:00:00": 2.0, "13:01:00": 0.9, "13:30:00": 0.7, "14:00:00": 0.75,
    "14:30:00": 0.9, "14:50:00": 1.35, "14:57:00": 1.9, "14:57:10": 1.1, "15:00:00": 1.2,
}
_PLOTS: dict[str, tuple[Keyframes, Keyframes, Keyframes]] = {
    # The value in percent (for "limit-down", in tenths of the limit), a multiple of the usual activity, and pressure.
    "calm": (
        {"09:15:00": 0.3, "09:30:00": 0.1, "10:05:00": 0.7, "11:10:00": 0.2, "13:50:00": -0.1, "15:00:00": 0.4},
        {"09:15:00": 1},
        {"09:15:00": 0},
    ),
    "dive": (
        {
            "09:15:00": 0.6, "09:30:00": 0.3, "09:55:00": 1.1, "10:15:00": 0.9,
            "10:26:00": 1.2, "10:28:30": 1.6, "10:30:00": 1.45,
            "10:30:50": 0.3, "10:31:15": 0.25, "10:32:10": -1.5, "10:32:30": -1.55, "10:33:00": -2.2,
            "10:33:15": -2.2, "10:35:00": -1.1, "10:38:00": -1.2, "10:50:00": -0.2, "11:30:00": 0.1,
            "13:45:00": -0.2, "15:00:00": 0.5,
        },
        {"10:29:00": 1, "10:30:00": 1.8, "10:31:00": 5, "10:33:00": 7, "10:35:00": 3, "10:42:00": 1.4, "11:00:00": 1},
        {"10:29:10": 0, "10:29:20": 0.3, "10:30:10": 0.3, "10:31:00": 0.1, "10:32:30": 0.05, "10:33:00": 0},
    ),
    "limit-down": (
        {
            "09:15:00": -1.2, "09:30:00": -2.1, "09:38:00": -4.0, "09:48:00": -3.3, "10:10:00": -5.4,
            "10:22:00": -5.0, "10:40:00": -7.4, "10:44:00": -7.7, "10:47:00": -10.0, "10:48:00": -12.0,
            "13:28:00": -12.0, "13:30:00": -9.7, "13:33:00": -8.2, "13:42:00": -8.9, "13:52:00": -8.5,
            "14:03:00": -9.3, "14:06:00": -10.0, "14:07:00": -12.0,
        },
        {
            "10:35:00": 1.1, "10:46:00": 3.5, "10:48:00": 3.5, "10:55:00": 0.6, "11:30:00": 0.3, "13:28:00": 0.3,
            "13:30:00": 6, "13:34:00": 4, "13:45:00": 1.5, "14:02:00": 1.5, "14:06:00": 3.5, "14:12:00": 0.5,
            "15:00:00": 0.25,
        },
        {
            "10:43:00": 0, "10:47:00": 0.1, "10:49:00": 0.35, "11:00:00": 0.15, "13:27:00": 0.1, "13:28:00": 0,
            "14:03:00": 0, "14:07:00": 0.45, "14:15:00": 0.2,
        },
    ),
}
# fmt: on


def script_for(scenario: Scenario, limit: float, random: np.random.RandomState) -> Script:
    """The scenario's plot with chance added. `limit` is the daily limit, as a fraction.

    Only sums and products are used, since logarithms and powers may round differently on another machine.
    """
    if scenario not in _PLOTS:
        raise ValueError(_BAD_SCENARIO(scenario=scenario))
    value, busy, pressure = map(_each_second, _PLOTS[scenario])
    usual = _each_second(_USUAL_DAY)
    value *= limit / 10 if scenario == "limit-down" else 0.01
    wander = _wander(np.sqrt(usual * busy), random)
    bursts = np.repeat(random.random_sample((2, len(_SECONDS) // 20 + 1)).prod(axis=0), 20)[: len(_SECONDS)]
    flurries = random.random_sample((2, len(_SECONDS))).prod(axis=0)
    return Script(value + wander, usual * busy * (0.4 + 2.4 * bursts) * (0.3 + 2.8 * flurries), pressure)


def _each_second(curve: Keyframes) -> Array:
    seconds = [int(time[:2]) * 3600 + int(time[3:5]) * 60 + int(time[6:]) for time in curve]
    return np.interp(_SECONDS, seconds, list(curve.values()))


def _wander(volatility: Array, random: np.random.RandomState) -> Array:
    """A slow and a quick random walk, both drawn back to 0. They rest over lunch, and never add up to a dive."""
    draws = random.random_sample((4, len(_SECONDS)))
    slow, quick = ((draws[:2] - 0.5) * draws[2:] * volatility).tolist()
    walk, drift, jitter = np.zeros(len(_SECONDS)), 0.0, 0.0
    for second in range(9 * 3600, len(_SECONDS)):
        if not _LUNCH.start <= second < _LUNCH.stop:
            drift += 8.5e-4 * slow[second] - drift / 900
            jitter += 9e-4 * quick[second] - jitter / 45
        walk[second] = drift + jitter
    recent = sliding_window_view(np.pad(walk[9 * 3600 :], (330, 0)), 331)
    walk[9 * 3600 :] = np.maximum(recent[:, -1], recent.max(axis=1) - 0.008)
    return walk
