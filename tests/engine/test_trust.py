"""A book that cannot be true is marked, and one that may be is not."""

from dataclasses import replace

import numpy as np
import pytest

import tickscope
from tests import made
from tests.made import BUY, NONE, SELL, add, cancel, levels, modify, snapshot, trade
from tickscope.day import Day
from tickscope.engine import time_of
from tickscope.model import Kind, Ordering, Snapshots

CROSSING = [add("10:00:00", BUY, 105, 5, 1), add("10:00:00", BUY, 99, 5, 2), add("10:00:02", SELL, 100, 5, 3)]


def test_book_that_stays_crossed_while_trades_go_on_is_degraded_until_it_uncrosses():
    events = [*CROSSING, trade("10:00:30", SELL, 99, 1, buy=2), cancel("10:01:00", BUY, 105, 5, 1)]
    day = made.day(events, ordering=Ordering.FILE, from_open=True)
    assert day.events["degraded"].tolist() == [False, False, True, True, False]
    assert not day.check().ok


def test_crossing_that_ends_in_an_auction_is_no_fault():
    events = [trade("09:59:00", SELL, 99, 1, flags=32), *CROSSING, trade("10:00:30", NONE, 102, 5, buy=1, sell=3)]
    day = made.day(events, ordering=Ordering.FILE, from_open=True)
    assert not day.events["degraded"].any() and day.check().ok


def test_bid_at_ten_times_its_price_without_snapshots_is_degraded_for_as_long_as_it_stands():
    clean = tickscope.sample("calm")
    order = clean.orders.query("side == 'buy' and status == 'open' and time > '2024-03-01 10:00+08:00'").iloc[0]
    events = clean.replay.events
    price = np.where(events.of(Kind.ADD) & (events.id == order["order_id"]), 10 * events.price, events.price)
    day = Day(replace(clean.replay.feed, events=events.replace(price=price), snapshots=Snapshots.build()))
    assert [day.book(time).degraded for time in ("09:59", "11:00", "14:00")] == [False, True, True]


@pytest.mark.parametrize("ending", [cancel("10:00:01", BUY, 100, 10, 1), trade("10:00:01", SELL, 100, 10, buy=1)])
@pytest.mark.parametrize("from_open", [True, False])
def test_order_that_has_ended_is_not_brought_back_by_a_modify(ending, from_open):
    day = made.day([add("10:00:00", BUY, 100, 10, 1), ending, modify("10:00:02", BUY, 100, 7, 1)], from_open=from_open)
    assert day.book("10:00:03").bids.empty
    assert not day.check().ok


def test_level_that_leaves_a_depth_limited_view_comes_back_as_the_snapshot_shows_it():
    """Order 1 is cancelled out of sight, where order 9 of the same size takes its place."""
    events = [add("10:00:00", BUY, 10, 100, 1), add("10:00:01", BUY, 10, 100, 2), add("10:00:02", BUY, 11, 50, 3)]
    events += [cancel("10:00:03", BUY, 11, 50, 3), cancel("10:00:04", BUY, 10, 100, 9)]
    books = [(10, 100), (10, 200), (11, 50), (10, 200), (10, 100)]
    feed = made.feed(
        events, [snapshot(f"10:00:0{i}", [level], volume=-1, last=-1e-4) for i, level in enumerate(books)], depth=1
    )
    tied = feed.snapshots.replace(after=np.arange(5) + 1)
    day = Day(replace(feed, snapshots=tied, ordering=Ordering.FILE, depth_limited=True))
    assert [levels(day.book(f"10:00:0{i}").bids) for i in range(5)] == [[level] for level in books]
    assert day.check().ok


@pytest.mark.parametrize(("depth", "messages"), [(1, 49_481), (10, 147_915)])
def test_whole_lobster_days_pass_every_check(real_data, depth, messages):
    report = tickscope.load(real_data / "lobster-days" / f"LOBSTER_SampleFile_GOOG_2012-06-21_{depth}.zip").check()
    assert report.ok
    assert report.summary.loc["book", ["checked", "failed"]].tolist() == [messages, 0]


def test_snapshots_after_the_ticks_end_fail_though_the_last_stamps_order_was_inferred():
    day = tickscope.sample("calm")
    feed = replace(day.replay.feed, ordering=Ordering.TIME)
    last = day.trades.query("time > '2024-03-01 14:00+08:00' and not aggressor_inferred")["time"].iloc[0]
    cut = Day(replace(feed, events=feed.events.take(feed.events.time <= time_of(day.replay, last))))
    assert (cut.snapshots["verdict"] == "mismatched").sum() > 500
