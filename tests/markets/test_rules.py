import datetime as dt

import pytest

from tests import made
from tickscope.markets import phases_of, price_limits, rules_for, venue_of
from tickscope.markets.cage import inside_cage
from tickscope.model import SECOND, Instrument, Phase


def instrument(symbol, date="2024-03-01", **more):
    return Instrument(symbol, venue_of(symbol), dt.date.fromisoformat(date), **more)


@pytest.mark.parametrize(
    ("symbol", "venue", "board", "tick", "lot"),
    [
        ("600519", "SSE", "main", 0.01, 100),
        ("688981", "SSE", "STAR", 0.01, 200),
        ("510050", "SSE", "fund", 0.001, 100),
        ("113050", "SSE", "convertible", 0.001, 10),
        ("000001", "SZSE", "main", 0.01, 100),
        ("300750", "SZSE", "ChiNext", 0.01, 100),
        ("159915", "SZSE", "fund", 0.001, 100),
        ("AAPL", "", "", None, 1),
    ],
)
def test_code_gives_venue_board_tick_and_lot(symbol, venue, board, tick, lot):
    rules = rules_for(instrument(symbol))
    assert (venue_of(symbol), rules.board, rules.tick, rules.lot) == (venue, board, tick, lot)


@pytest.mark.parametrize(
    ("date", "holds"), [("2020-08-21", False), ("2020-08-24", True), ("2023-04-07", True), ("2023-04-10", False)]
)
def test_chinext_held_orders_only_between_its_two_reforms(date, holds):
    assert rules_for(instrument("300750", date)).holds_orders is holds


@pytest.mark.parametrize(
    ("symbol", "date", "phase"),
    [
        ("600519", "2018-08-17", Phase.CONTINUOUS),
        ("600519", "2018-08-20", Phase.CLOSING_AUCTION),
        ("510050", "2024-02-07", Phase.CONTINUOUS),
        ("510050", "2026-07-06", Phase.CLOSING_AUCTION),
        ("159915", "2024-02-07", Phase.CLOSING_AUCTION),
    ],
)
def test_last_three_minutes_depend_on_board_and_date(symbol, date, phase):
    feed = made.feed(symbol=symbol, venue=venue_of(symbol), date=dt.date.fromisoformat(date))
    assert phases_of(feed).at(feed.instrument.midnight + (14 * 3600 + 58 * 60) * SECOND) == phase


def test_announced_halt_interrupts_trading_but_not_lunch():
    events = [made.status("11:00:00", Phase.HALT), made.status("13:10:00", Phase.CONTINUOUS)]
    day = made.day(events, symbol="600519", venue="SSE")
    times = ("10:59", "11:00", "12:00", "13:05", "13:10")
    assert [day.book(t).phase for t in times] == ["continuous", "halt", "lunch", "halt", "continuous"]


def test_limits_round_half_up_from_the_previous_close():
    assert price_limits(instrument("002095", prev_close=605_000)) == (544_500, 665_500)
    assert price_limits(instrument("600000", prev_close=100_500)) == (90_500, 110_600)
    assert price_limits(instrument("300750", prev_close=100_000)) == (80_000, 120_000)


def test_prices_seen_choose_between_a_boards_limits_or_rule_them_out():
    stock = instrument("600000", prev_close=100_000)
    assert price_limits(stock, (99_000, 104_000)) == (90_000, 110_000)
    assert price_limits(stock, (99_000, 105_000)) == (95_000, 105_000)
    assert price_limits(stock, (99_000, 130_000)) is None
    assert price_limits(instrument("600000", limit_down=1, limit_up=2, prev_close=100_000)) == (1, 2)


def test_cage_is_two_percent_rounded_and_at_least_a_tick():
    assert inside_cage(1, 1020, 1000, 0, 0, 1)
    assert not inside_cage(1, 1021, 1000, 0, 0, 1)
    assert inside_cage(-1, 980, 0, 1000, 0, 1)
    assert not inside_cage(-1, 979, 0, 0, 1000, 1)
    assert inside_cage(1, 11, 10, 0, 0, 1)
    assert not inside_cage(1, 12, 10, 0, 0, 1)


@pytest.mark.parametrize(
    ("symbol", "venue", "limits"),
    [("588000", "SSE", (8000, 12_000)), ("510050", "SSE", (9000, 11_000)), ("920002", "BSE", (7000, 13_000))],
)
def test_limits_of_star_funds_and_of_beijing(symbol, venue, limits):
    listed = instrument(symbol, prev_close=10_000)
    assert (listed.venue, price_limits(listed)) == (venue, limits)


def test_exchanges_word_that_there_is_no_limit_is_kept():
    assert price_limits(instrument("301999", prev_close=500_000, no_limit=True)) is None


def test_orders_at_the_limit_choose_it_where_the_market_never_comes_near():
    events = [made.add("09:30:00", made.BUY, price, 100, number) for number, price in enumerate((9.5, 10, 100), 1)]
    market = made.day(events, symbol="600000", venue="SSE", prev_close=10).replay.market
    assert (market.limits, market.limits_source) == ((95_000, 105_000), "prices")
