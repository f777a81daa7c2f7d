"""Rows that come from another day, and instruments that are not counted in whole shares."""

from dataclasses import replace

import pandas as pd
import pytest

from tests.analysis.days import simulated
from tickscope.day import Day
from tickscope.model import Unit


def test_a_row_of_another_day_goes_by_its_time_and_this_days_prices():
    calm, dive = simulated(scenario="calm"), simulated().dives().iloc[0].copy()
    dive["start_price"] *= 1.1
    anatomy, by_time = calm.anatomy(dive), calm.anatomy((dive["start"], dive["trough"]))
    assert (anatomy.start, anatomy.trough) == (dive["start"], dive["trough"])
    assert anatomy.sentences == by_time.sentences
    assert anatomy.start_price == calm.book(dive["start"]).last_price
    assert calm.what_if("sell", None, 100, at=dive).position == calm.book(dive["start"]).position


@pytest.mark.parametrize("other", [{"symbol": "600000"}, {"date": "2024-03-04"}])
def test_a_row_of_another_symbol_or_date_is_refused(other):
    day = simulated()
    dive, order = ({**table.iloc[0], **other} for table in (day.dives(), day.orders))
    for ask in (lambda: day.anatomy(dive), lambda: day.order(order), lambda: day.what_if("sell", None, 100, at=dive)):
        with pytest.raises(ValueError, match="That row is of"):
            ask()


def test_metrics_and_depth_have_the_same_rows_after_each_step():
    day = simulated()
    metrics, depth = day.metrics(every=None), day.depth(1, every=None)
    assert metrics[["time", "position"]].equals(depth[["time", "position"]])
    assert metrics["position"].is_unique


def test_sizes_follow_the_instruments_scale_and_money_its_multiplier():
    shares = simulated()
    feed = shares.replay.feed
    instrument = replace(feed.instrument, size_scale=1000, unit=Unit.COINS, multiplier=1000)
    coins = Day(replace(feed, instrument=instrument))

    def same_but_for(sizes, ours, theirs):
        expected = theirs.assign(**{name: theirs[name] / 1000 for name in sizes.split()})
        pd.testing.assert_frame_equal(ours, expected, check_dtype=False)

    same_but_for("volume", coins.dives(), shares.dives())
    flows = "ofi added cancelled volume trade_flow flow_small flow_medium flow_large flow_xlarge"
    same_but_for(f"bid_depth ask_depth {flows}", coins.metrics("1min"), shares.metrics("1min"))
    ours, theirs = coins.anatomy(0), shares.anatomy(0)
    same_but_for(" ".join(theirs.depth.index), ours.levels, theirs.levels)
    same_but_for("qty", ours.sweeps, theirs.sweeps)
    same_but_for("qty", ours.signs, theirs.signs)
    same_but_for("bid_depth ask_depth traded pulled", ours.series, theirs.series)
    assert "coins" in repr(ours) and "share" not in repr(ours)

    order_id = int(shares.orders.query("filled > 0 and cancelled > 0")["order_id"].iloc[0])
    same_but_for("remaining ahead behind", coins.order(order_id).queue, shares.order(order_id).queue)
    assert coins.order(order_id).filled == shares.order(order_id).filled / 1000
    ours, theirs = coins.what_if("sell", None, 2.345, at="10:00"), shares.what_if("sell", None, 2345, at="10:00")
    same_but_for("qty", ours.fills, theirs.fills)
    assert (ours.sweep_cost, ours.slippage) == pytest.approx((theirs.sweep_cost, theirs.slippage))
    assert "sell 2.345 coins" in repr(ours)
    with pytest.raises(ValueError, match=r"multiple of 0\.001"):
        coins.what_if("sell", None, 0.0005, at="10:00")
