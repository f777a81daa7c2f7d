"""Each pattern is found where an exchange plants it, and not where one of its conditions fails."""

import pytest

import tickscope
from tests.analysis.days import simulated
from tests.analysis.test_limit_anatomy import broken_limit

STYLES = pytest.mark.parametrize("style", ["shanghai", "shenzhen"])


def quoted():
    """Six levels of 10,000 a side, around 10.00."""
    exchange = tickscope.Exchange()
    for ticks in range(1, 7):
        exchange.limit("buy", 10 - ticks / 100, 10_000)
        exchange.limit("sell", 10 + ticks / 100, 10_000)
    return exchange


@STYLES
def test_a_large_order_near_the_touch_that_is_soon_cancelled(style):
    exchange = quoted()
    planted = exchange.limit("buy", 9.98, 450_000, at="10:00")
    exchange.cancel(planted, at="10:00:02")
    exchange.cancel(exchange.limit("buy", 9.98, 200_000))  # too small
    exchange.cancel(exchange.limit("buy", 9.94, 450_000))  # too deep
    exchange.cancel(exchange.limit("sell", 10.02, 450_000, at="10:10"), at="10:12")  # too slow
    filled = exchange.limit("sell", 10.00, 450_000)
    exchange.limit("buy", 10.00, 250_000)
    exchange.cancel(filled)  # mostly executed
    day = exchange.day(style)
    (row,) = day.patterns().itertuples()
    assert (row.pattern, row.order_id, row.side, row.price) == ("quick_cancel", planted.order_id, "buy", 9.98)
    assert (row.share, row.cancelled, row.duration.seconds) == (0.9, 450_000, 2) and "level 2" in row.evidence
    assert day.book(row).bids["qty"][1] == 460_000 and day.order(row).cancelled == 450_000
    looser = ({"large": 200_000}, {"levels": 6}, {"within": "2min"}, {"cancelled": 0.4})
    assert [len(day.patterns(**each)) for each in looser] == [2] * 4 and day.patterns(share=0.91).empty


@STYLES
@pytest.mark.parametrize(("side", "other", "price"), [("buy", "sell", 10.8), ("sell", "buy", 9.2)])
def test_an_auction_order_that_moves_the_indication_and_leaves(style, side, other, price):
    exchange = tickscope.Exchange()
    exchange.limit(side, 10.0, 10_000, at="09:15")
    exchange.limit(other, 10.0, 10_000)
    exchange.limit(other, price, 50_000)
    planted = exchange.limit(side, price, 400_000, at="09:16")
    exchange.cancel(planted, at="09:19:58")
    exchange.cancel(exchange.limit(side, 20 - price, 400_000, at="09:19:58.500"), at="09:19:59")  # moves nothing
    exchange.limit(side, price, 400_000, at="09:21")  # stays
    exchange.uncross()
    day = exchange.day(style)
    (row,) = day.patterns().itertuples()
    assert (row.pattern, row.order_id) == ("auction_cancel", planted.order_id)
    assert row.move == pytest.approx(price / 10 - 1) and day.patterns(move=0.09).empty


@STYLES
def test_a_limit_queue_that_melts_by_cancels(style):
    day, _ = broken_limit(style)
    (row,) = day.patterns().query("pattern == 'melting_queue'").itertuples()
    assert (row.qty, row.cancelled, row.executed, row.orders) == (900_000, 800_000, 100_000, 2)
    assert "melting_queue" not in day.patterns(cancelled=0.9)["pattern"].tolist()


@STYLES
def test_a_run_of_like_sized_orders(style):
    exchange, slices = quoted(), []
    for number in range(12):
        slices.append(exchange.limit("buy", 10.01 if number < 2 else 10.0, 3_700 + number % 2 * 100))
        exchange.limit("buy", 9.95, 100 * (1 + number))
    for number in range(12):
        exchange.limit("sell", 10.05, 3_700, at=f"10:{number:02}")  # too far apart
    day = exchange.day(style)
    (row,) = day.patterns().itertuples()
    assert (row.pattern, row.order_id, row.orders) == ("like_sized_run", slices[0].order_id, 12)
    assert (row.qty, row.executed) == (45_000, 7_500)
    assert day.patterns(alike=0).empty and len(day.patterns(gap="1min")) == 2


def test_a_common_size_makes_no_run():
    exchange = quoted()
    for number in range(60):
        exchange.limit("buy", 9.95, 100, at=f"10:{number // 12 * 2:02}:{number % 12:02}")
    assert exchange.day().patterns().empty


def test_data_without_orders_and_wrong_thresholds_are_refused():
    with pytest.raises(ValueError, match="no orders"):
        simulated("snapshots").patterns()
    with pytest.raises(ValueError, match="share must be a fraction"):
        simulated().patterns(share=30)


def test_a_scan_lists_them(tmp_path):
    day, _ = broken_limit()
    found = tickscope.scan(day.save(tmp_path / "day"), "patterns", workers=0, large=100_000)
    assert found["evidence"].tolist() == day.patterns(large=100_000)["evidence"].tolist() != []
