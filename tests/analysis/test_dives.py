import numpy as np
import pandas as pd
import pytest
from hypothesis import given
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


def test_overlapping_falls_merge_into_the_deepest_and_separate_ones_do_not():
    slide = [("10:00:00", 10.0), ("10:03:00", 9.8), ("10:06:00", 9.4), ("10:09:00", 9.25)]
    found = tape(*slide, ("10:30:00", 9.5), ("10:31:00", 9.3)).dives()
    assert clock(found["start"]) == ["10:03:00", "10:30:00"]
    assert clock(found["trough"]) == ["10:06:00", "10:31:00"]


def test_no_dive_crosses_a_break_or_starts_in_an_auction():
    prints = [("09:25:00", 10.5), ("09:30:00", 10.0), ("11:29:59", 10.0), ("13:00:01", 9.5), ("15:00:00", 9.0)]
    assert tape(*prints, symbol="600000", venue="SSE").dives(within="3h").empty
    assert len(tape(*prints).dives(within="3h")) == 1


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


@given(st.lists(st.tuples(st.integers(0, 200), st.integers(-12, 12)), min_size=1, max_size=40))
def test_dives_agree_with_a_search_of_all_pairs(moves):
    seconds, cents = np.cumsum(moves, axis=0).T + np.array([[36_000], [1000]])
    groups = []
    for i, price in enumerate(cents):
        peak = max((j for j in range(i + 1) if seconds[i] - seconds[j] <= 300), key=lambda j: (cents[j], j))
        if 1000 * (cents[peak] - price) >= 15 * cents[peak]:
            if not groups or peak > -groups[-1][-1][1]:
                groups.append([])
            groups[-1].append(((cents[peak] - price) / cents[peak], -i))
    found = tape(*((f"{second}s", cent / 100) for second, cent in zip(seconds, cents, strict=True))).dives()
    assert found["drop"].tolist() == [max(group)[0] for group in groups]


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
    (dive,) = tickscope.load(real_data / "insight-sse", symbol="605580").dives().itertuples()
    assert (clock([dive.trough]), round(dive.drop, 4)) == (["09:34:53"], 0.0354)
    assert tickscope.load(real_data / "insight-sse", symbol="601825").dives().empty
    assert moutai.dives().empty


def test_a_real_dive_in_snapshots_alone(real_data):
    found = tickscope.load(real_data / "szse-002095" / "002095_20160420.csv").dives()
    deepest = found.loc[found["drop"].idxmax()]
    assert (clock([deepest["trough"]]), round(deepest["drop"], 4)) == (["13:05:58"], 0.0496)
