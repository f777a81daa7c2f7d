"""Orders of one's own, in cases worked by hand. The previous close is 10.00, so the limits are 9.00 and 11.00."""

import pandas as pd
import pytest

import tickscope
from tests.exchange.flows import errors


def fills(day):
    """Which of one's own orders, counted from 1, got how many shares at what price."""
    rows = day.account.fills
    return list(zip(rows["order_id"] % 1000, rows["qty"], rows["price"], strict=True))


@pytest.fixture(params=["009999", "609999"])
def exchange(request):
    return tickscope.Exchange(request.param)


def test_an_order_queues_fills_in_pieces_and_takes_shares_from_those_behind_it(exchange):
    exchange.limit("buy", 10.00, 300, at="09:30")
    behind = exchange.limit("buy", 10.00, 1000, at="09:32")
    exchange.limit("sell", 10.00, 400, at="09:33")
    exchange.limit("sell", 10.00, 200, at="09:34")
    other = exchange.day().rerun(orders=[("buy", 10.00, 500, "09:31")])
    assert fills(other) == [(1, 100, 10.0), (1, 200, 10.0)]
    assert other.account.orders[["filled", "status"]].to_numpy().tolist() == [[300, "open"]]
    assert (exchange.day().order(behind.order_id).filled, other.order(behind.order_id).filled) == (300, 0)
    assert errors(other) == []


def test_two_own_orders_do_not_both_get_the_same_shares(exchange):
    exchange.limit("sell", 10.01, 300)
    exchange.limit("sell", 10.02, 100)
    other = exchange.day().rerun(orders=[("buy", 10.01, 200, "09:31"), ("buy", None, 300, "09:31")])
    assert fills(other) == [(1, 200, 10.01), (2, 100, 10.01), (2, 100, 10.02)]
    assert other.account.orders["status"].tolist() == ["filled", "cancelled"]
    assert other.book("09:32").asks.empty


@pytest.mark.parametrize(
    ("latency", "filled", "reason"), [("5ms", 0, ""), ("20ms", 100, "the order was no longer there")]
)
def test_a_cancel_can_arrive_too_late(exchange, latency, filled, reason):
    exchange.limit("sell", 10.00, 100, at="09:31:00.010")
    order = {"side": "buy", "price": 10.00, "qty": 100, "at": "09:30", "until": "09:31"}
    account = exchange.day().rerun(orders=[order], latency=latency).account
    assert (account.position, account.orders["reason"][0]) == (filled, reason)


def test_an_order_in_an_auction_moves_its_price_and_cannot_be_cancelled_late(exchange):
    exchange.limit("sell", 10.00, 300, at="09:15")
    exchange.limit("sell", 10.05, 400)
    exchange.limit("buy", 10.00, 300)
    exchange.wait("09:30")
    day = exchange.day()
    other = day.rerun(orders=[("buy", 10.10, 500, "09:18", "09:21")])
    # 500 are bid above 10.00 and only 300 offered there, so the price rises to the next offer.
    assert (set(day.trades["price"]), fills(other)) == ({10.0}, [(1, 300, 10.05), (1, 200, 10.05)])
    assert set(other.account.fills["liquidity"]) == {"auction"}
    assert "no cancels are taken from 09:20" in other.account.orders["reason"][0]


def test_an_order_waits_its_turn_in_a_limit_up_queue(exchange):
    first = exchange.limit("buy", 11.00, 5000, at="09:15")
    exchange.limit("buy", 11.00, 2000)
    exchange.limit("sell", 11.00, 1000)
    exchange.limit("sell", 11.00, 3000, at="10:00")
    exchange.cancel(first, at="10:30")
    exchange.limit("sell", 11.00, 2300, at="11:00")
    with pytest.warns(UserWarning, match="today's price limits are 9.00 and 11.00"):
        other = exchange.day().rerun(orders=[("buy", 11.00, 1000, "09:31"), ("buy", 11.01, 100, "09:31")])
    assert fills(other) == [(1, 300, 11.0)]
    assert other.account.fills["time"][0].strftime("%H:%M") == "11:00"


def two_sided(symbol="009999", date="2024-03-01"):
    exchange = tickscope.Exchange(symbol, date)
    exchange.limit("buy", 9.99, 100_000)
    exchange.limit("sell", 10.01, 100_000)
    return exchange.day()


def test_shares_bought_today_cannot_be_sold_today():
    orders = [("buy", 10.01, 500, "10:00"), ("sell", 9.99, 400, "10:01"), ("sell", 10.05, 200, "10:02")]
    orders += [("sell", 9.99, 200, "10:03"), ("sell", 9.99, 100, "10:04")]
    with pytest.warns(UserWarning, match=r"2 of your orders were refused.*only 300 can be sold.*T\+1"):
        account = two_sided().rerun(orders=orders, holding=300).account
    assert account.orders["status"].tolist() == ["filled", "refused", "open", "refused", "filled"]
    assert account.position == 700


def test_a_convertible_can_be_sold_the_same_day_but_not_short():
    orders = [("buy", 10.01, 50, "10:00"), ("sell", 9.99, 50, "10:01"), ("sell", 9.99, 10, "10:02")]
    with pytest.warns(UserWarning, match="no short selling"):
        account = two_sided("129999").rerun(orders=orders).account
    assert (account.position, account.fees["stamp_duty"]) == (0, 0)


def test_an_odd_lot_is_sold_whole():
    with pytest.warns(UserWarning, match="odd lot"):
        other = two_sided().rerun(orders=[("sell", 9.99, 20, "10:00"), ("sell", 9.99, 150, "10:01")], holding=250)
    assert fills(other) == [(2, 150, 9.99)]


@pytest.mark.parametrize(
    ("date", "stamp_duty", "transfer_fee"),
    [("2023-08-28", 49.95, 1.2), ("2023-08-25", 99.9, 1.2), ("2022-04-28", 99.9, 2.4)],
)
def test_fees_go_by_date_and_profit_is_against_not_trading(date, stamp_duty, transfer_fee):
    orders = [("buy", 10.01, 2000, "10:00"), ("sell", 9.99, 10_000, "10:01")]
    account = two_sided(date=date).rerun(orders=orders, holding=10_000).account
    total = 5 + 9.99 + stamp_duty + transfer_fee  # the buy pays the least commission
    assert account.fees.tolist() == pytest.approx([14.99, stamp_duty, transfer_fee, total])
    assert account.cash == pytest.approx(99_900 - 20_020 - total)
    assert account.profit == pytest.approx(2000 * -0.02 - total)
    assert account.against_arrival == pytest.approx(12_000 * -0.01)
    assert account.against_vwap == pytest.approx(-8000 * 119_920 / 12_000 + 99_900 - 20_020)


def test_saved_orders_rerun_to_the_same_day_and_replace_no_other_file(tmp_path):
    day = two_sided()
    orders = [("sell", 10.00, 300, "10:00", "10:05"), ("buy", None, 100, "10:01"), ("buy", 9.98, 100, "10:06")]
    other = day.rerun(orders=orders, latency="20ms", holding=300)
    path = other.account.save(tmp_path / "orders.csv")
    again = day.rerun(orders=path)
    assert again.digest == other.digest
    pd.testing.assert_frame_equal(again.account.fills, other.account.fills)
    with pytest.raises(FileExistsError):
        day.rerun().account.save(path)
    with pytest.raises(ValueError, match="That row is of 009999"):
        two_sided("009998").rerun(orders=path)
