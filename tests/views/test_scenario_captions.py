"""A scenario that was played by hand is told as it was given, whatever its feed would hide."""

import pytest

import tickscope
from tests.exchange.flows import errors
from tests.views.test_captions import captions


@pytest.fixture(params=["609999", "009999"])
def exchange(request):
    return tickscope.Exchange(request.param)


def test_orders_are_told_as_they_were_given(exchange):
    exchange.limit("sell", 10.02, 200)
    exchange.market("buy", 500, "fok")
    exchange.market("buy", 500, "ioc")
    exchange.limit("sell", 10.03, 300)
    exchange.limit("buy", 10.05, 100)
    exchange.market("buy", 600, "opposite_best")
    assert [text.partition(";")[0].rstrip(".") for text in captions(exchange.day())] == [
        "A sell of 200 joined the queue at 10.02",
        "A market buy of 500 could not be filled, and was cancelled",
        "A market buy of 500 took 200 at 10.02, and the rest was cancelled",
        "A sell of 300 joined the queue at 10.03",
        "A buy of 100 took 100 at 10.03",
        "A market buy of 600 took 200 at 10.03, and 400 rests at 10.03",
    ]


def test_what_was_refused_is_on_the_card_and_has_its_step(exchange, tmp_path):
    exchange.limit("buy", 10.00, 150, at="09:31")
    assert exchange.limit("buy", 10.00, 100, at="09:31").order_id == 1
    exchange.cancel(7, at="09:31")
    exchange.limit("sell", 9.00, 100, at="09:31")
    day = exchange.day()
    first, joined, cancel, last = captions(day)
    assert first == 'The exchange refused "buy 150 at 10.00": a buy must be in lots of 100.'
    assert joined.startswith("A buy of 100 joined")
    assert "no such order" in cancel and "price cage" in last
    assert 'Refused "buy 150 at 10.00" at 09:31:00.000: a buy must be in lots of 100.' in repr(day)
    assert "price cage" in day._repr_html_()
    assert day.check().findings.empty
    assert tickscope.load(day.save(tmp_path)).digest == day.digest


def test_a_call_in_trading_hours_is_not_the_opening_auction(exchange, tmp_path):
    exchange.call(at="10:30")
    exchange.limit("buy", 10.02, 200)
    exchange.limit("sell", 10.00, 200)
    exchange.uncross()
    day = exchange.day()
    assert captions(day)[0] == "The exchange announced: Call auction."
    assert tickscope.load(day.save(tmp_path)).book("10:30:01").phase == "intraday_auction"
    assert errors(day) == []
    assert "2 auctions" in day.check().summary.loc["auction", "note"]  # this one, and the empty opening one
