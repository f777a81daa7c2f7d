"""Rows from another day, sizes that are not whole shares, and feeds without orders."""

from dataclasses import replace

import pandas as pd
import pytest

from tests import made
from tests.analysis.days import simulated
from tests.made import BUY, SELL
from tickscope.day import Day
from tickscope.model import Kind, Unit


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
    flows += " bid_added ask_added bid_cancelled ask_cancelled"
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


def test_a_feed_of_level_updates_has_a_book_but_no_order_flow():
    def level(time, side, price, qty):
        return made.add(time, side, price, qty) | {"kind": Kind.LEVEL}

    events = [
        level("10:00:00", BUY, 10.00, 500),
        level("10:00:00", BUY, 9.80, 900),
        level("10:00:00", SELL, 10.02, 100),
        level("10:00:02", BUY, 10.00, 400),
        made.trade("10:00:03", SELL, 10.00, 100),
        level("10:00:03", BUY, 10.00, 300),
        made.trade("10:00:04", SELL, 10.00, 300),
        made.trade("10:00:04", SELL, 9.80, 200),
        level("10:00:04", BUY, 10.00, 0),
        level("10:00:04", BUY, 9.80, 700),
        level("10:00:05", SELL, 9.90, 50),
    ]
    day = made.day(events, from_open=True)
    ghost = day.what_if("buy", 10.00, 400, at="10:00:01")
    assert ghost.queue["ahead"].tolist()[:4] == [500, 400, 300, 0]
    assert (ghost.fills["qty"].tolist(), ghost.exact) == ([200, 50], False)
    depth = day.anatomy(("10:00:03", "10:00:04")).depth
    assert depth.dropna().to_dict() == {
        "starting": 1200,
        "executed": 500,
        "repaired": 0,
        "unexplained": 0,
        "ending": 700,
    }
    metrics = day.metrics("1s").set_index("time").at_time("10:00:02").iloc[0]
    assert (metrics["ofi"], metrics["bid_depth"], pd.isna(metrics["cancelled"])) == (-100, 1300, True)
