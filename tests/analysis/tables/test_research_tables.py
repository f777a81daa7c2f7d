"""The research tables by hand, on awkward input, and on data that cannot show everything."""

import datetime as dt

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests import made
from tests.analysis.days import PRECISIONS, clock, simulated, tape
from tests.made import BUY, NONE, SELL, add, cancel, trade
from tickscope.analysis.tables import factor_formulas
from tickscope.model import flag

STOCK = {"symbol": "609999", "venue": "SSE"}


def test_bars_hold_their_end_and_what_is_stamped_just_outside_a_session():
    times = ("09:25:00.5", "09:31:00", "09:31:00.001", "11:30:00.4", "13:00:00", "15:00:01")
    day = tape(*((time, 10 + number / 100) for number, time in enumerate(times)), **STOCK)
    bars = day.bars()
    traded = bars[bars["volume"] > 0]
    assert len(bars) == 240
    assert clock(traded["time"]) == ["09:31:00", "09:32:00", "11:30:00", "13:01:00", "15:00:00"]
    assert traded["volume"].tolist() == [200, 100, 100, 100, 100]
    assert bars.loc[5, ["open", "high", "low", "close"]].tolist() == [10.02] * 4
    assert clock(day.bars("1h")["time"]) == ["10:30:00", "11:30:00", "14:00:00", "15:00:00"]
    assert clock(day.bars("1D")["time"]) == ["15:00:00"]
    assert day.bars(opening_bar=True)["volume"][:3].tolist() == [100, 100, 100]


def test_bars_of_a_night_session_and_of_a_venue_without_hours():
    ticks = [trade(time, SELL, 10, 1) for time in ("-03:01:00", "-01:00:00", "08:59:00", "14:59:30")]
    bars = made.day(ticks, symbol="ru2405", venue="SHFE").bars()
    assert len(bars) == 345
    assert clock(bars["time"][bars["volume"] > 0]) == ["21:01:00", "23:00:00", "09:01:00", "15:00:00"]
    assert clock(tape(("03:00:10", 5), ("03:11:00", 6)).bars("5min")["time"]) == ["03:05:00", "03:10:00", "03:15:00"]


@pytest.mark.parametrize("precision", PRECISIONS)
def test_every_table_has_what_the_data_shows_and_says_why_the_rest_is_missing(precision):
    day, full = simulated(precision), simulated("shanghai")
    bars, flow, factors = day.bars(), day.money_flow(), day.factors()
    assert len(bars) == len(flow) == 240
    if precision != "shenzhen":
        assert bars["volume"].sum() == full.trades["qty"].sum()
    sideless = precision in ("snapshots", "late start")
    assert np.isnan(bars["buy_volume"][0]) == np.isnan(flow["active_buy_small"][0]) == sideless
    assert np.isnan(factors["net_active_buy"][0]) == sideless
    assert np.isnan(flow["buy_small"][0]) == (sideless or precision == "level totals")
    assert np.isnan(day.metrics(at="09:45")["added"][0]) == (not day.replay.has_orders or sideless)
    for table in (bars.drop(columns="vwap"), flow, factors, day.labels(["10:40"], "1s")):
        assert bool(table.attrs["notes"]) >= table.isna().any(axis=None)
    assert day.auction_path().empty == (precision == "trades")
    assert day.order_features()["ahead"].notna().any() == (day.replay.has_orders and precision != "level totals")


def test_rows_keep_their_order_index_and_repeats_and_agree_with_the_book():
    day = simulated()
    rows = pd.concat([day.trades.sample(20, random_state=1), day.snapshots.sample(20, random_state=1)])
    rows = pd.concat([rows, rows[:3]])
    depth = day.depth(1, at=rows)
    for table in (depth, day.metrics(at=rows), day.labels(rows)):
        assert table.index.equals(rows.index)
        assert table["position"].tolist() == rows["position"].tolist()
    books = [day.book(row) for row in rows.itertuples()]
    assert depth["bid_qty_1"].tolist() == [book.bids["qty"][0] for book in books]
    assert depth["phase"].tolist() == [book.phase for book in books]


def test_moments_in_every_form_give_the_same_rows():
    day, times = simulated(), ["10:31:05.120", "09:45"]
    expected = day.depth(at=times)
    stamps = expected["time"]
    forms = (
        stamps,
        stamps.dt.tz_localize(None).dt.as_unit("ms"),
        stamps.dt.tz_convert("UTC"),
        pd.DatetimeIndex(stamps),
        pd.Series([1.0, 2.0], stamps),
        expected.set_index("time"),
        pd.Series(times),
        np.array(times),
        {"time": times},
        [dt.time(10, 31, 5, 120_000), day.book("09:45")],
        list(expected.itertuples()),
        expected.rename(columns={"time": "start"}).assign(position=7, symbol="609999"),
    )
    for at in forms:
        assert_frame_equal(day.depth(at=at).reset_index(drop=True), expected)
    for one in (times[0], stamps[0], expected.iloc[0], next(expected.itertuples())):
        assert_frame_equal(day.depth(at=one), expected[:1])
    assert day.depth(at=[]).empty and day.metrics(at=day.trades[:0]).empty and day.labels([]).empty


@pytest.mark.parametrize("every", ["7s", None])
@pytest.mark.parametrize(("start", "end"), [("10:00:00.5", "13:30"), ("12:00", None), (None, "09:31")])
def test_start_and_end_give_a_slice_of_the_whole_table(every, start, end):
    day = simulated()
    for call in (day.depth, day.metrics):
        whole = call(every=every).set_index("time").between_time(start or "00:00", end or "23:00").reset_index()
        assert_frame_equal(call(every=every, start=start, end=end), whole)


def test_a_grid_too_fine_for_the_day_fits_a_minute():
    assert len(simulated().depth(every="1ms", levels=10, start="10:00", end="10:01")) == 60_001


def test_an_order_by_hand_across_lunch():
    events = [
        add("11:29:00", BUY, 9.99, 100, 1),
        add("11:29:00", SELL, 10.03, 500, 2),
        add("11:29:10", BUY, 9.99, 300, 3),
        add("11:29:20", BUY, 9.97, 100, 4),
        trade("13:00:05", SELL, 9.99, 100, buy=1, sell=5),
        trade("13:00:05", SELL, 9.99, 200, buy=3, sell=5),
        cancel("13:00:10", BUY, 9.99, 100, 3),
        add("13:02:00", BUY, 9.90, 100, 6),
    ]
    day = made.day(events, remainders=True, **STOCK)
    features = day.order_features().set_index("order_id")
    assert features.loc[3, ["mid", "ticks_from_touch", "ahead", "orders_ahead", "markout"]].tolist() == pytest.approx(
        [10.01, 0, 100, 1, 0.01]
    )
    assert features.loc[3, ["time_to_first_fill", "lifetime"]].tolist() == [pd.Timedelta("55s"), pd.Timedelta("60s")]
    assert features["ticks_from_touch"][[4, 5]].tolist() == [2, -4]
    assert features.loc[4, ["time_to_first_fill", "lifetime", "markout"]].isna().all()
    labels = day.labels(["11:29:30", "13:00:00", "13:01:30"], ["20s", dt.timedelta(minutes=1)])
    assert labels["return_20s"].tolist() == pytest.approx([0, 10.00 / 10.01 - 1, 0])
    assert labels["return_60s"].isna().tolist() == [True, False, True]


def test_book_factors_by_hand():
    """A sale of 50,000 at 16.32 takes the bids at 16.33 and 16.32, and 17,900 of it rests."""
    prices = {"bid_price_1": [16.33, 16.31], "ask_price_1": [16.34, 16.32]}
    book = prices | {"bid_qty_1": [10_100, 500], "ask_qty_1": [5_400, 17_900]}
    assert factor_formulas.voi({name: np.array(values) for name, values in book.items()}) == -17_900
    sizes = {f"{side}_qty_{level}": [0] for side in ("bid", "ask") for level in range(1, 11)}
    book = sizes | {"bid_qty_1": [300], "ask_qty_1": [100], "ask_qty_2": [50]}
    assert factor_formulas.soir(book) == pytest.approx((10 * 0.5 - 9) / 19)


def test_fills_go_to_the_order_that_had_the_id_at_the_time():
    events = [add("10:00:00", BUY, 9, 100, 1), cancel("10:00:01", BUY, 9, 100, 1), add("10:00:02", BUY, 9, 100, 1)]
    features = made.day([*events, trade("10:00:07", SELL, 9, 100, buy=1)]).order_features()
    assert features["time_to_first_fill"].tolist() == [pd.NaT, pd.Timedelta("5s")]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda day: day.depth(at=pd.DataFrame({"when": ["10:00"]})), "no `time`.*when"),
        (lambda day: day.depth(at=day.orders["end"]), "has no time"),
        (lambda day: day.depth(at=[1, 2]), "not a time"),
        (lambda day: day.depth(at=pd.to_datetime(["2020-01-01 10:00"])), "2020-01-01"),
        (lambda day: day.metrics(at=day.trades.assign(symbol="000001")), "000001"),
        (lambda day: day.depth(before=True), "at="),
        (lambda day: day.metrics(start="11:00", end="10:00"), "after end"),
        (lambda day: day.labels("10:00", [5]), "length of time"),
        (lambda day: day.labels("10:00", []), "at least one"),
        (lambda day: day.bars("1min", volume=100), "by time or by volume"),
        (lambda day: day.bars(volume=0), "volume"),
        (lambda day: day.bars("1us"), "limit"),
        (lambda day: day.money_flow(sizes=(3, 2, 1)), "rising"),
        (lambda day: day.auction_path("noon"), "call must be"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(simulated())


def test_rows_that_sum_several_trades_have_sides_but_no_order_sizes():
    rows = [trade(f"09:30:{second}", side, 10, 100, flags=flag.SUMMED) for second, side in ((10, BUY), (20, NONE))]
    day = made.day(rows, **STOCK)
    assert day.bars().loc[0, ["volume", "turnover", "buy_volume", "sell_volume"]].tolist() == [200, 2000, 100, 0]
    metrics = day.metrics("1min").iloc[-1]
    assert metrics["trade_flow"] == 100
    assert np.isnan([metrics["flow_small"], day.money_flow()["active_buy_small"][0]]).all()
