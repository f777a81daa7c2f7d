"""Unchanged, a rerun gives the real trades. Changed, it follows the rules for what is left."""

import pandas as pd
import pytest

import tickscope
from tests.exchange.flows import crowded_cage, errors, random_flow

TRADE = ["time", "price", "qty", "side", "buy_order_id", "sell_order_id"]


def assert_same_trades(day, other):
    assert len(day.trades) > 0
    pd.testing.assert_frame_equal(other.trades[TRADE], day.trades[TRADE])


def levels(book):
    return [side[["price", "qty", "orders"]].to_numpy().tolist() for side in (book.bids, book.asks)]


def trades(day):
    return [tuple(row) for row in day.trades[["price", "qty", "buy_order_id", "sell_order_id"]].to_numpy().tolist()]


def test_600519_reruns_to_its_real_trades_and_checks_clean(moutai):
    other = moutai.rerun()
    assert_same_trades(moutai, other)
    assert levels(other.book("15:30")) == levels(moutai.book("15:30"))
    assert other.check().ok


def test_twenty_wind_days_rerun_to_their_real_trades(real_data):
    folders = sorted((real_data / "wind" / "20251209").iterdir())
    assert len(folders) == 20
    for day in map(tickscope.load, folders):
        assert_same_trades(day, day.rerun())


@pytest.mark.parametrize("symbol", ["600536", "600761", "600961", "601825", "605580"])
def test_insight_days_rerun_to_their_real_trades(real_data, symbol):
    day = tickscope.load(real_data / "insight-sse", symbol=symbol)
    assert_same_trades(day, day.rerun())
    if symbol == "600961":
        other = day.rerun(without=[434932, 416111, 382162])
        found = day.compare(other, start="09:30:26.380", end="09:31:54.790")
        assert found.summary.loc["trough", ["day", "other"]].tolist() == [9.20, 9.24]
        assert "(434932, 416111, 382162), the lowest trade up to 09:31:54.790 is 9.24 and not 9.20" in repr(
            day.anatomy()
        )


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
@pytest.mark.parametrize("market", [{}, {"symbol": "609999"}, {"around": 10.99}, {"symbol": "519999", "tick": 0.001}])
def test_random_flows_with_every_kind_of_order_and_auction_rerun_exactly(market, style):
    day = random_flow(f"{market} {style}", **market).exchange.day(style)
    other = day.rerun()
    assert_same_trades(day, other)
    assert levels(other.book("15:01")) == levels(day.book("15:01"))
    assert errors(other) == []


def test_orders_held_outside_the_cage_rerun_exactly():
    for seed in range(4, 14):
        day = crowded_cage(seed).exchange.day()
        assert_same_trades(day, day.rerun())
        stretch = day.rerun(start="14:56:20.500")
        assert levels(stretch.book("14:56:20.500")) == levels(day.book("14:56:20.500"))
        assert errors(stretch) == []


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
@pytest.mark.parametrize("start", ["09:15:10", "09:25", "09:25:00.500", "09:30:10", "10:05", "12:00", "14:57:10"])
def test_a_stretch_starts_from_the_real_book_in_any_phase(style, start):
    day = random_flow(1, "609999").exchange.day(style)
    other = day.rerun(start=start)
    later = day.trades[day.trades["time"].dt.strftime("%H:%M:%S.%f") >= start].reset_index(drop=True)
    pd.testing.assert_frame_equal(other.trades[TRADE], later[TRADE])
    assert levels(other.book("15:01")) == levels(day.book("15:01"))
    assert errors(other) == []


def test_a_stretch_ends_where_it_is_asked_to():
    day = random_flow(1).exchange.day()
    other, clock = day.rerun(start="09:30", end="09:30:08"), day.trades["time"].dt.strftime("%H:%M:%S.%f")
    assert len(other.trades) == clock.between("09:30", "09:30:08.000000").sum() > 0
    assert levels(other.book("09:30:08")) == levels(day.book("09:30:08"))


@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_a_sweep_without_its_counterparty_rests_at_its_worst_real_fill(style):
    exchange = tickscope.Exchange()
    near, far = exchange.limit("sell", 10.01, 100), exchange.limit("sell", 10.02, 200)
    exchange.limit("sell", 10.03, 500)
    sweep = exchange.market("buy", 300)
    other = exchange.day(style).rerun(without=near.order_id)
    assert trades(other) == [(10.02, 200, sweep.order_id, far.order_id)]
    assert levels(other.book("10:00")) == [[[10.02, 100, 1]], [[10.03, 500, 1]]]


def test_an_own_best_order_joins_the_reruns_best_level_and_a_stale_cancel_does_nothing():
    exchange = tickscope.Exchange()
    exchange.limit("buy", 9.98, 100)
    best = exchange.limit("buy", 9.99, 100)
    exchange.market("buy", 300, "own_best")
    exchange.cancel(best)
    other = exchange.day().rerun(without=[best.order_id])
    assert levels(other.book("10:00")) == [[[9.98, 400, 2]], []]
    assert errors(other) == []


def test_without_takes_ids_and_rows_of_any_table():
    day = random_flow(2).exchange.day()
    trade = day.trades.dropna(subset="side").iloc[3]
    order_id = trade[f"{trade['side']}_order_id"]
    rows = day.orders[day.orders["order_id"] == order_id]
    expected = day.rerun(without=[order_id])
    assert order_id not in expected.orders["order_id"].tolist()
    for given in (order_id, rows, rows.iloc[0], rows["order_id"], list(rows.itertuples()), trade):
        assert day.rerun(without=given).digest == expected.digest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"without": [123456]}, "Order 123456 neither rests"),
        ({"without": "banana"}, "without takes order ids"),
        ({"start": "11:00", "end": "10:00"}, "`end` comes before `start`"),
        ({"orders": [("buy", 10.0, 100, "09:31")], "start": "10:00"}, "outside the rerun"),
        ({"orders": [{"side": "buy", "qty": 100, "at": "10:00"}]}, "side, price, qty, at"),
        ({"orders": [("long", 10.0, 100, "10:00")]}, 'side must be "buy" or "sell"'),
        ({"orders": [("buy", 10.0, 0.5, "10:00")]}, "qty must be"),
        ({"latency": 20}, "latency must be"),
        ({"commission": 2.5}, "commission is a share"),
    ],
)
def test_a_mistake_in_the_call_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        random_flow(2, each=4).exchange.day().rerun(**arguments)


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("datayes-szse/20230201", {}, "000333 cannot be rerun: this data has no single orders. day.what_if"),
        ("lobster", {"symbol": "AAPL"}, "AAPL cannot be rerun: this data lacks some of the book's orders"),
    ],
)
def test_data_without_all_orders_is_refused_by_name(real_data, path, options, message):
    with pytest.raises(ValueError, match=message):
        tickscope.load(real_data / path, **options).rerun()
