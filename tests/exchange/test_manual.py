import datetime as dt

import pytest

import tickscope
from tests.exchange.flows import errors


def test_account_tells_what_an_order_did():
    exchange = tickscope.Exchange()
    exchange.limit("sell", 10.02, 300)
    assert repr(exchange.limit("buy", 10.02, 500)).splitlines() == [
        "09:30:01.000  order 2: buy 500 at 10.02",
        "  buys 300 at 10.02 from order 1",
        "  rests 200 at 10.02, first in the queue",
    ]
    assert "rests 100 at 10.02, behind 200" in exchange.limit("buy", 10.02, 100).text
    assert "bid 1       10.02           300   #2:200 #4:100" in repr(exchange)


@pytest.mark.parametrize(
    ("listing", "order", "reason"),
    [
        ({}, ("buy", 10.005, 100), "tick, 0.01"),
        ({}, ("buy", 10.00001, 100), "tick, 0.01"),
        ({}, ("sell", -1, 100), "positive"),
        ({"symbol": "159999"}, ("buy", 10.0005, 100), "tick, 0.001"),
        ({}, ("buy", 10.00, 150), "lots of 100"),
        ({"symbol": "688999"}, ("buy", 10.00, 199), "at least 200"),
        ({}, ("sell", 10.00, 0), "size"),
        ({}, ("sell", 11.01, 100), "limits are 9.00 and 11.00"),
        ({"symbol": "309999"}, ("buy", 7.99, 100), "limits are 8.00 and 12.00"),
        ({}, ("buy", 10.21, 100), "2% above 10.0"),
        ({}, ("sell", 9.79, 100), "2% below 10.0"),
        ({"prev_close": 2.0}, ("buy", 2.11, 100), "cage"),
        ({}, ("buy", 10.00, 100, "09:00"), "opens at 09:15"),
        ({}, ("buy", 10.00, 100, "09:27"), "pauses"),
        ({}, ("buy", 10.00, 100, "12:00"), "lunch"),
        ({}, ("buy", 10.00, 100, "15:00"), "closed"),
    ],
)
def test_rejected_order_says_why_and_is_not_published(listing, order, reason):
    exchange = tickscope.Exchange(**listing)
    account = exchange.limit(*order)
    assert reason in account.rejected
    assert account.order_id is None
    assert exchange.day().events["inferred"].all()
    assert account.rejected in repr(exchange.day())


@pytest.mark.parametrize(
    ("listing", "order"),
    [
        ({}, ("buy", 10.20, 100)),
        ({}, ("sell", 10.00, 37)),
        ({}, ("buy", 11.00, 100, "09:15")),
        ({"date": "2023-04-07"}, ("buy", 11.00, 100)),
        ({"prev_close": 2.0}, ("buy", 2.10, 100)),
        ({"symbol": "688999"}, ("buy", 10.00, 201)),
        ({"symbol": "159999"}, ("buy", 10.999, 100)),
    ],
)
def test_order_at_the_edge_of_a_rule_is_taken(listing, order):
    assert tickscope.Exchange(**listing).limit(*order).resting == order[2]


@pytest.mark.parametrize(
    ("time", "taken"), [("09:19:59.990", True), ("09:20", False), ("14:56", True), ("14:57", False)]
)
def test_cancels_stop_before_each_auction(time, taken):
    exchange = tickscope.Exchange()
    order = exchange.limit("buy", 10.00, 100, at="09:15")
    assert ("no cancels" not in exchange.cancel(order, at=time).rejected) == taken
    assert exchange.bids.empty == taken


def test_instructions_that_do_not_fit_the_moment_are_rejected():
    exchange = tickscope.Exchange()
    assert "only limit orders" in exchange.market("buy", 100, at="09:16").rejected
    assert "only continuous trading" in exchange.halt().rejected
    assert "no such order" in exchange.cancel(7).rejected
    assert "only a call or halt" in exchange.uncross("10:00").rejected


def test_clock_left_to_itself_skips_breaks():
    exchange = tickscope.Exchange()
    exchange.wait(dt.time(11, 29, 59))
    assert exchange.limit("buy", 10.00, 100).text.startswith("13:00:00.000")


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda e: e.limit("bid", 10.0, 100), "side must be"),
        (lambda e: e.limit("buy", "10", 100), "price must be"),
        (lambda e: e.limit("buy", float("nan"), 100), "price must be"),
        (lambda e: e.limit("buy", 100, 10.02), "whole number of shares"),
        (lambda e: e.market("buy", 100, "gtc"), "kind must be"),
        (lambda e: e.wait("soon"), "time of day"),
        (lambda e: e.wait("9:45"), "cannot go back"),
        (lambda e: e.day("nasdaq"), "style must be"),
        (lambda e: tickscope.Exchange("AAPL"), "six-digit"),
        (lambda e: tickscope.Exchange(date="March"), "date must be"),
        (lambda e: tickscope.Exchange(prev_close=10.005), "prev_close must be"),
        (lambda e: tickscope.Exchange("309999", "2022-06-01").day("shanghai"), "cannot express"),
    ],
)
def test_mistake_raises_and_changes_nothing(mistake, message):
    exchange = tickscope.Exchange()
    exchange.limit("buy", 10.00, 100, at="10:00")
    before = repr(exchange)
    with pytest.raises(ValueError, match=message):
        mistake(exchange)
    assert repr(exchange) == before


def test_scenario_goes_on_after_it_has_been_made_a_day():
    exchange = tickscope.Exchange()
    exchange.limit("buy", 10.00, 100)
    before = exchange.day()
    exchange.limit("sell", 10.00, 100)
    assert (len(before.trades), len(exchange.day().trades)) == (0, 1)
    assert errors(before) == errors(exchange.day()) == []
