"""The engine only replays and the exchange only matches, so each tests the other."""

from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.exchange.flows import KINDS, crowded_cage, errors, random_flow, state_of_book
from tickscope.day import Day
from tickscope.engine import time_of

STYLES = ("shanghai", "shenzhen")
MARKETS = {
    "shenzhen": {},
    "shanghai": {"symbol": "609999"},
    "limit-up": {"around": 10.99},
    "limit-down": {"symbol": "609999", "around": 9.01},
    "fund": {"symbol": "159999", "prev_close": 1.234, "tick": 0.001},
    "no closing call": {"symbol": "519999", "prev_close": 1.234, "tick": 0.001},
}


@cache
def flow_in(market):
    return random_flow(market, each=24, **MARKETS[market])


def assert_rebuilds(flow, style):
    day = flow.exchange.day(style)
    for time, state in flow.states.items():
        assert state_of_book(day.book(time)) == state, time
    assert not day.replay.alignment.mismatched.any()
    assert not day.replay.log.outcome.any()
    assert errors(day) == []


@pytest.mark.parametrize("market", MARKETS)
def test_one_flow_in_both_styles_rebuilds_to_the_exchanges_book_after_every_arrival(market):
    flow = flow_in(market)
    for style in STYLES:
        assert_rebuilds(flow, style)


def test_random_flows_hold_every_kind_of_order_and_auction():
    flow = flow_in("shenzhen")
    accepted = "\n".join(account.text for account in flow.accounts if not account.rejected)
    assert all(f"({kind})" in accepted for kind in KINDS)
    trades = flow.exchange.day().trades
    auctions = trades.loc[trades["side"].isna(), "time"].dt.strftime("%H:%M")
    assert set(auctions) == {"09:25", "10:10", "11:03", "15:00"}


@pytest.mark.parametrize(("market", "limit"), [("limit-up", 11.0), ("limit-down", 9.0)])
def test_random_flows_at_a_limit_trade_there(market, limit):
    assert limit in flow_in(market).exchange.day().trades["price"].tolist()


def test_held_orders_rebuild_after_every_arrival():
    flows = [crowded_cage(seed) for seed in range(20)]
    for flow in flows:
        assert_rebuilds(flow, "shenzhen")
    said = "\n".join(account.text for flow in flows for account in flow.accounts)
    assert said.count("is held") > 80
    assert said.count("enters the book") > 15


@pytest.mark.parametrize("seed", range(2))
def test_held_orders_rebuild_through_lunch_halts_and_calls(seed):
    assert_rebuilds(random_flow(seed, "309999", "2022-06-01", prev_close=1.0, reach=10), "shenzhen")


@cache
def one_pass(style):
    """A flow, its day, and the book at every position of a cursor that only goes forward."""
    flow = random_flow("routes", each=10)
    day = flow.exchange.day(style)
    cursor = day.cursor()
    books = {cursor.position: cursor.book}
    while not cursor.at_end:
        book = cursor.step(by="event")
        books[cursor.position] = book
    return flow, day, books


BY = st.sampled_from(["step", "event", "trade", "snapshot", "7s"])
MOVES = st.one_of(
    st.tuples(st.sampled_from(["step", "back"]), st.integers(1, 40), BY),
    st.tuples(st.sampled_from(["seek", "run_to", "play"]), st.integers(0, 1000), st.none()),
)


@given(st.sampled_from(STYLES), st.lists(MOVES, max_size=8), st.integers(0, 1000))
def test_any_route_reaches_the_book_of_one_pass_which_is_the_exchanges_own(style, moves, goal):
    flow, day, books = one_pass(style)
    times, cursor = list(flow.states), day.cursor()
    for move, number, by in moves:
        time = times[number % len(times)]
        if by:
            book = getattr(cursor, move)(number, by)
        else:
            book = cursor.play(1e9, until=time) if move == "play" else getattr(cursor, move)(time)
        assert book == books[cursor.position]
        if not by and cursor.position == day.book(time).position:
            assert state_of_book(book) == flow.states[time]
    time = times[goal % len(times)]
    assert state_of_book(cursor.seek(time)) == flow.states[time]


@pytest.mark.parametrize(("seed", "start"), [(0, "14:56:14"), (0, "14:56:28"), (4, "14:56:18")])
def test_order_held_since_before_a_late_start_enters_the_book_without_a_fault(seed, start):
    day = crowded_cage(seed).exchange.day()
    feed = day.replay.feed
    late = feed.events.take(feed.events.time >= time_of(day.replay, start))
    assert Day(replace(feed, events=late, from_open=None)).check().ok
