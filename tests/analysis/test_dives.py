from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickscope
from tests import made
from tests.analysis.days import PRECISIONS, clock, simulated, tape


def test_a_dive_worked_by_hand():
    day = tape(
        ("10:00:00", 10.00),
        ("10:00:30", 10.00),
        ("10:01:00", 9.90),
        ("10:02:00", 9.80),
        ("10:03:00", 9.80),
        ("10:06:00", 9.85),
        ("10:20:00", 10.01),
    )
    (dive,) = day.dives().itertuples()
    assert clock([dive.start, dive.trough, dive.recovered]) == ["10:00:30", "10:02:00", "10:20:00"]
    assert (dive.drop, dive.duration, dive.volume, dive.recovery) == (0.02, pd.Timedelta("90s"), 200, 0.25)
    assert day.book(dive).last_price == dive.start_price == 10.00


@pytest.mark.parametrize(
    ("time", "price", "found"), [("10:05:00", 9.85, 1), ("10:05:00", 9.86, 0), ("10:05:00.001", 9.85, 0)]
)
def test_the_thresholds_are_inclusive(time, price, found):
    assert len(tape(("10:00:00", 10.00), (time, price)).dives()) == found


def test_the_deepest_fall_is_taken_and_then_each_side_of_it():
    slide = [("10:00:00", 10.0), ("10:03:00", 9.8), ("10:06:00", 9.4), ("10:09:00", 9.25)]
    found = tape(*slide, ("10:30:00", 9.5), ("10:31:00", 9.3)).dives()
    assert clock(found["start"]) == ["10:00:00", "10:03:00", "10:06:00", "10:30:00"]
    assert clock(found["trough"]) == ["10:03:00", "10:06:00", "10:09:00", "10:31:00"]


@pytest.mark.parametrize("last", [("10:06:30", 9.62), ("10:04:00", 9.50)])
def test_a_rally_parts_two_dives(last):
    found = tape(("10:00:00", 10.00), ("10:02:00", 9.60), ("10:03:00", 9.82), last).dives()
    assert found[["start_price", "trough_price"]].to_numpy().tolist() == [[10.00, 9.60], [9.82, last[1]]]


def test_no_dive_crosses_a_break_or_starts_in_an_auction():
    prints = [("09:25:00", 10.5), ("09:30:00", 10.0), ("11:29:59", 10.0), ("13:00:01", 9.5), ("15:00:00", 9.0)]
    assert tape(*prints, symbol="600000", venue="SSE").dives(within="3h").empty
    assert len(tape(*prints).dives(within="3h")) == 3


def test_a_last_price_left_from_the_morning_is_no_peak():
    shown = [("11:29:57", 10.0, 100), ("13:00:00", 10.0, 100), ("13:00:03", 9.7, 200), ("13:00:06", 9.5, 300)]
    snapshots = [made.snapshot(time, [(9, 100)], [(11, 100)], last, volume) for time, last, volume in shown]
    (dive,) = made.day([], snapshots, symbol="600000", venue="SSE").dives().itertuples()
    assert (dive.start_price, dive.trough_price) == (9.7, 9.5)


def test_nanex_needs_ten_unbroken_ticks_quickly_and_over_the_threshold():
    def count(prices, gap=0.1):
        return len(tape(*((f"10:00:{k * gap:06.3f}", price) for k, price in enumerate(prices))).dives(preset="nanex"))

    steady = [10 - 0.01 * k for k in range(11)]
    assert count(steady) == 1
    assert count([*steady[:5], steady[4], *steady[5:]]) == 1
    assert count(steady[:10]) == 0
    assert count(steady, gap=0.16) == 0
    assert count([*steady[:5], steady[3], *steady[5:]]) == 0
    assert count([10 - 0.008 * k for k in range(11)]) == 0


def test_a_spike_is_the_mirror_image():
    day = tape(("10:00:00", 10.0), ("10:01:00", 10.2), ("10:02:00", 10.1))
    (spike,) = day.dives(direction="up").itertuples()
    assert (spike.drop, spike.trough_price, spike.recovery) == (0.02, 10.2, 0.5)
    assert day.dives().empty


def search_all_pairs(seconds, cents, drop, sign, low, high):
    """The definition, word for word and in exact fractions: (peak, trough) of each dive from `low` to `high`."""

    def fall(i, j):
        return Fraction(sign * (cents[i] - cents[j]), cents[i])

    falls = [
        (fall(i, j), -j, i)
        for i, j in combinations(range(low, high + 1), 2)
        if seconds[j] - seconds[i] <= 300
        and fall(i, j) >= drop
        and not any(-fall(a, b) >= drop for a, b in combinations(range(i, j + 1), 2))
    ]
    if not falls:
        return []
    _, trough, peak = max(falls)
    search = partial(search_all_pairs, seconds, cents, drop, sign)
    return [*search(low, peak), (peak, -trough), *search(-trough, high)]


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.integers(0, 150), st.integers(-20, 20)), min_size=8, max_size=30),
    st.sampled_from(["0.001", "0.005", "0.015", "0.03"]),
    st.sampled_from(["down", "up"]),
)
def test_dives_agree_with_a_search_of_all_pairs(moves, drop, direction):
    seconds, cents = (np.cumsum(moves, axis=0).T + np.array([[36_000], [1000]])).tolist()
    day = tape(*((f"{second}s", cent / 100) for second, cent in zip(seconds, cents, strict=True)))
    expected = search_all_pairs(seconds, cents, Fraction(drop), 1 if direction == "down" else -1, 0, len(cents) - 1)
    found = day.dives(float(drop), direction=direction)
    columns = (found["start"], found["start_price"], found["trough"], found["trough_price"])
    trades = list(zip(day.trades["time"], day.trades["price"], strict=True))
    assert list(zip(*columns, strict=True)) == [(*trades[peak], *trades[trough]) for peak, trough in expected]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_the_simulated_dive_is_found_at_every_precision(precision):
    found = simulated(precision).dives()
    deepest = found.loc[found["drop"].idxmax()]
    assert "10:30" <= clock([deepest["trough"]])[0] <= "10:36"
    assert deepest["degraded"] == (precision == "damaged")


@pytest.mark.parametrize(
    "options", [{"drop": 1.5}, {"drop": 0}, {"within": 5}, {"preset": "x"}, {"direction": "x"}, {"ticks": -1}]
)
def test_a_bad_threshold_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        tape(("10:00:00", 10.0)).dives(**options)


def test_real_dives(real_data, moutai):
    def morning(dives):
        ends = dives["trough"].dt.strftime("%H:%M:%S.%f").str[:-3]
        return [(round(100 * drop, 2), end) for drop, end in zip(dives["drop"], ends, strict=True) if end < "12"]

    found = tickscope.load(real_data / "insight-sse", symbol="605580").dives()
    assert morning(found) == [(2.59, "09:31:09.470"), (3.28, "09:34:53.760")]
    assert clock(found["start"][:2]) == ["09:30:01", "09:32:39"]
    day = tickscope.load(real_data / "insight-sse", symbol="600961")
    assert morning(day.dives()) == [(1.60, "09:30:54.790"), (2.03, "09:33:56.270"), (2.22, "09:40:19.210")]
    looser = day.dives(drop=0.005)
    for dive in day.dives(drop=0.01).itertuples():
        assert ((looser["start"] <= dive.trough) & (looser["trough"] >= dive.start)).any()
    assert tickscope.load(real_data / "insight-sse", symbol="601825").dives().empty
    assert moutai.dives().empty


def test_a_real_dive_in_snapshots_alone(real_data):
    found = tickscope.load(real_data / "szse-002095" / "002095_20160420.csv").dives()
    deepest = found.loc[found["drop"].idxmax()]
    assert (clock([deepest["trough"]]), round(deepest["drop"], 4)) == (["13:05:58"], 0.0496)
