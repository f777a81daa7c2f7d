"""Cutting a day short changes nothing before the cut, but for the columns that say that they look ahead."""

from dataclasses import replace
from functools import cache

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import tickscope
from tickscope.day import Day
from tickscope.model import SECOND

TABLES = {
    "depth": lambda day: day.depth(3, "20s"),
    "depth before trades": lambda day: day.depth(3, at=day.trades, before=True),
    "metrics": lambda day: day.metrics("20s"),
    "metrics at trades": lambda day: day.metrics(at=day.trades),
    "labels": lambda day: day.labels(day.trades, "1min"),
    "bars": Day.bars,
    "volume bars": lambda day: day.bars(volume=20_000).iloc[:-1],
    "order features": Day.order_features,
    "money flow": Day.money_flow,
    "auction path": Day.auction_path,
}


@cache
def whole_day(style):
    day = tickscope.simulate("dive", 4000, seed=5, style=style)
    return day.replay.feed, {name: table(day) for name, table in TABLES.items()}


def before_and_after_cutting(style, seconds):
    feed, whole = whole_day(style)
    cut = feed.instrument.midnight + seconds * SECOND
    # A snapshot may show up to a second more than its stamp says.
    snapshots = feed.snapshots.take(feed.snapshots.time < cut - 2 * SECOND)
    short = Day(replace(feed, events=feed.events.take(feed.events.time <= cut), snapshots=snapshots))
    last = short.events["time"].max()
    for name, table in TABLES.items():
        yield name, *(each[each["time"] <= last] for each in (whole[name], table(short)))


@settings(max_examples=8)
@given(st.sampled_from(["shanghai", "shenzhen"]), st.integers(33_500, 54_000))
def test_no_feature_before_a_cut_changes(style, seconds):
    for name, whole, short in before_and_after_cutting(style, seconds):
        ahead = whole.attrs.get("looks_ahead", [])
        pd.testing.assert_frame_equal(short.drop(columns=ahead), whole.drop(columns=ahead), obj=name)


def test_the_columns_that_say_so_do_look_ahead():
    changed = {}
    for name, whole, short in before_and_after_cutting("shenzhen", 37_800):
        if ahead := whole.attrs.get("looks_ahead"):
            changed[name] = [column for column in ahead if not whole[column].equals(short[column])]
    assert changed["order features"] == ["time_to_first_fill", "lifetime", "markout"]
    assert changed["metrics"] == ["realised_spread"]
    assert changed["labels"] == ["return_1min"]
    assert changed["money flow"]
