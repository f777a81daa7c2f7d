"""Cases worked by hand. Each is also replayed, so that a misreading shared with the engine cannot hide."""

import pytest

import tickscope
from tests import made
from tests.exchange.flows import errors


def assert_book(exchange, bids, asks, styles=("shanghai", "shenzhen")):
    days = [exchange.day(style) for style in styles]
    for book in (exchange, *(day.book("23:00") for day in days)):
        assert (made.levels(book.bids), made.levels(book.asks)) == (bids, asks)
    assert [errors(day) for day in days] == [[]] * len(days)


def fills(account):
    return [(fill.price, fill.qty) for fill in account.trades]


LADDER = [(10.01, 100), (10.02, 100), (10.03, 100), (10.04, 100), (10.05, 100), (10.06, 100)]


@pytest.fixture
def offered():
    """Orders 1 to 6 offer 100 shares each, from 10.01 to 10.06."""
    exchange = tickscope.Exchange()
    for price, qty in LADDER:
        exchange.limit("sell", price, qty)
    return exchange


def test_best_price_trades_first_then_oldest_each_at_its_own_price():
    exchange = tickscope.Exchange()
    for price in (10.02, 10.01, 10.01):
        exchange.limit("sell", price, 200)
    account = exchange.limit("buy", 10.03, 700)
    assert account.trades == ((10.01, 200, 4, 2), (10.01, 200, 4, 3), (10.02, 200, 4, 1))
    assert account.resting == 100
    assert_book(exchange, [(10.03, 100)], [])


def test_partly_filled_order_keeps_its_place_and_a_cancel_leaves_the_others_theirs():
    exchange = tickscope.Exchange()
    _, second, _ = (exchange.limit("buy", 10.00, 300) for _ in range(3))
    exchange.limit("sell", 10.00, 100)
    exchange.cancel(second)
    assert made.queue(exchange, 10.00) == [(1, 200), (3, 300)]
    assert made.queue(exchange.day().book("10:00"), 10.00) == [(1, 200), (3, 300)]


@pytest.mark.parametrize(
    ("kind", "qty", "levels_taken", "bids"),
    [
        ("ioc", 800, 6, []),
        ("best_five", 800, 5, []),
        ("fok", 600, 6, []),
        ("fok", 700, 0, []),
        ("opposite_best", 800, 1, [(10.01, 700)]),
    ],
)
def test_each_market_order_goes_as_far_as_its_kind_allows(offered, kind, qty, levels_taken, bids):
    assert fills(offered.market("buy", qty, kind)) == LADDER[:levels_taken]
    assert_book(offered, bids, LADDER[levels_taken:])


def test_what_rests_of_an_opposite_best_order_can_be_hit(offered):
    order = offered.market("buy", 700, "opposite_best").order_id
    assert offered.limit("sell", 10.00, 200).trades == ((10.01, 200, order, order + 2),)
    assert_book(offered, [(10.01, 400)], LADDER[1:])


def test_own_best_order_joins_the_back_of_the_best_queue_and_stays_there(offered):
    offered.market("sell", 300, "own_best")
    offered.limit("sell", 10.00, 100)
    assert made.queue(offered, 10.01) == [(1, 100), (7, 300)]
    assert_book(offered, [], [(10.00, 100), (10.01, 400), *LADDER[1:]])


@pytest.mark.parametrize(
    ("side", "kind"),
    [("buy", "own_best"), ("sell", "opposite_best"), ("sell", "ioc"), ("sell", "fok"), ("sell", "best_five")],
)
def test_order_that_takes_its_price_from_an_empty_side_is_cancelled(offered, side, kind):
    account = offered.market(side, 300, kind)
    assert (account.trades, account.resting) == ((), 0)
    assert_book(offered, [], LADDER)


@pytest.fixture
def holding():
    """ChiNext in 2022. With 10.00 offered, the cage ends at 10.20, so order 3's bid of 10.30 is held."""
    exchange = tickscope.Exchange("309999", "2022-06-01")
    exchange.limit("sell", 10.00, 100)
    exchange.limit("sell", 10.10, 100)
    assert "is held" in exchange.limit("buy", 10.30, 300).text
    return exchange


def test_held_order_is_off_the_book(holding):
    assert_book(holding, [], [(10.00, 100), (10.10, 100)], ["shenzhen"])


def test_cancel_that_moves_the_cage_lets_a_held_order_trade(holding):
    # 102% of 10.10 is 10.302, which rounds to 10.30.
    assert holding.cancel(1).trades == ((10.10, 100, 3, 2),)
    assert_book(holding, [(10.30, 200)], [], ["shenzhen"])


def test_held_order_can_be_cancelled(holding):
    holding.cancel(3)
    assert holding.cancel(1).trades == ()
    assert_book(holding, [], [(10.10, 100)], ["shenzhen"])


def test_held_order_joins_the_closing_call(holding):
    assert fills(holding.wait("15:00")) == [(10.30, 100), (10.30, 100)]
    assert_book(holding, [(10.30, 100)], [], ["shenzhen"])


@pytest.mark.parametrize(
    ("symbol", "prev_close", "price"),
    [
        ("609999", 9.90, 10.03),  # The midpoint, 10.025, rounded up.
        ("009999", 9.90, 10.00),  # The nearest to the previous close.
        ("009999", 10.02, 10.02),  # No order need stand there.
        ("009999", 10.50, 10.05),
    ],
)
def test_tied_opening_prices_follow_the_venues_rule(symbol, prev_close, price):
    exchange = tickscope.Exchange(symbol, prev_close=prev_close)
    exchange.limit("buy", 10.05, 200, at="09:15")
    exchange.limit("sell", 10.00, 200)
    assert fills(exchange.uncross()) == [(price, 200)]
    assert_book(exchange, [], [])


def test_shenzhens_closing_tie_goes_to_the_last_trade():
    exchange = tickscope.Exchange("009999")
    exchange.limit("buy", 10.04, 100)
    exchange.limit("sell", 10.04, 100)
    exchange.limit("buy", 10.05, 200, at="14:58")
    exchange.limit("sell", 10.00, 200)
    assert fills(exchange.uncross()) == [(10.04, 200)]
    assert_book(exchange, [], [])


@pytest.mark.parametrize("symbol", ["609999", "009999"])
def test_least_surplus_decides_before_any_tie_break(symbol):
    """300 trade at 10.01 or 10.02, leaving 100 or 200. At 10.00 a better-priced bid would go unfilled."""
    exchange = tickscope.Exchange(symbol, prev_close=10.05)
    exchange.limit("buy", 10.02, 300, at="09:15")
    exchange.limit("buy", 10.01, 100)
    exchange.limit("sell", 10.00, 300)
    exchange.limit("sell", 10.02, 200)
    assert exchange.uncross().trades == ((10.01, 300, 1, 3),)
    assert_book(exchange, [(10.01, 100)], [(10.02, 200)])


@pytest.mark.parametrize(("start", "phase"), [("call", "intraday_auction"), ("halt", "halt")])
def test_unscheduled_call_gathers_orders_and_clears_at_one_price(offered, start, phase):
    getattr(offered, start)("10:00")
    assert offered.limit("buy", 10.03, 200).trades == ()
    assert fills(offered.uncross("10:10")) == [(10.02, 100), (10.02, 100)]
    assert (offered.day().book("10:05").phase, offered.day().book("10:11").phase) == (phase, "continuous")
    assert_book(offered, [], LADDER[2:])


@pytest.mark.parametrize("symbol", ["009999", "519999"])
def test_halt_that_lasts_all_day_ends_in_the_close(symbol):
    exchange = tickscope.Exchange(symbol)
    exchange.halt("11:00")
    exchange.limit("buy", 10.00, 300)
    exchange.limit("sell", 10.00, 200, at="13:30")
    assert exchange.wait("14:59").trades == ()
    assert fills(exchange.wait("15:00")) == [(10.00, 200)]
    assert_book(exchange, [(10.00, 100)], [])
