"""Strategies: when they are called, what they see, and that their books balance."""

import random
from functools import cache

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tickscope
from tests.exchange.flows import errors, random_flow


class Gambler:
    """It trades at random, and notes all that it can see."""

    every = "5min"

    def __init__(self, seed):
        self.chance, self.seen, self.told = random.Random(seed), [], []

    def on_step(self, market):
        own = [(order.order_id, order.status, order.filled, market.ahead(order)) for order in market.orders]
        book = market.bids(50), market.asks(50), market.last_price, market.volume, market.phase
        self.seen.append((market.time, *book, market.position, market.sellable, own))
        assert 0 <= market.sellable <= market.position
        action, price = self.chance.random(), self.chance.choice([None, *(n / 100 for n in range(997, 1004))])
        if action < 0.3:
            self.chance.choice([market.buy, market.sell])(price, self.chance.choice([100, 300, 1000]))
        elif action < 0.4 and market.orders:
            market.cancel(self.chance.choice(market.orders))
        elif action < 0.5 and market.orders:
            market.replace(self.chance.choice(market.orders), price)

    on_timer = on_step

    def on_fill(self, market, fill):
        self.told.append(tuple(fill))


@cache
def flow_day(seed, style):
    return random_flow(seed, each=8).exchange.day(style)


@pytest.mark.filterwarnings("ignore:.* of your orders")
@settings(max_examples=20)
@given(
    flow=st.integers(0, 3),
    style=st.sampled_from(["shanghai", "shenzhen"]),
    seed=st.integers(0, 1000),
    latency=st.sampled_from([None, "20ms", "2s"]),
    cut=st.sampled_from(["09:24:35", "09:30:03", "10:10:02", "13:00:03", "14:56:03"]),
)
def test_shares_and_cash_balance_and_a_strategy_cannot_see_ahead(flow, style, seed, latency, cut):
    day, strategy = flow_day(flow, style), Gambler(seed)
    other = day.rerun(strategy=strategy, latency=latency, holding=5000)
    account, trades = other.account, other.trades
    # The day's own trades, as the engine rebuilt them, are the check on the account.
    bought, sold = (trades[trades[f"{side}_order_id"].isin(account.orders["order_id"])] for side in ("buy", "sell"))
    assert account.position == 5000 + bought["qty"].sum() - sold["qty"].sum()
    assert sold["qty"].sum() <= 5000
    paid = bought["price"] @ bought["qty"] - sold["price"] @ sold["qty"]
    assert account.cash == pytest.approx(-paid - account.fees["total"])
    assert account.profit == pytest.approx(account.cash + (account.position - 5000) * trades["price"].iloc[-1])
    assert strategy.told == list(account.fills[["order_id", "side", "price", "qty"]].itertuples(index=False, name=None))
    assert errors(other) == []
    assert day.rerun(orders=account.instructions).digest == other.digest

    # With another future, all that it saw up to the cut is the same.
    cut, blind = day.book(cut).time, Gambler(seed)
    day.rerun(strategy=blind, latency=latency, holding=5000, without=day.orders[day.orders["time"] > cut])
    before = [view for view in strategy.seen if view[0] <= cut]
    assert blind.seen[: len(before)] == before != []
    assert blind.seen != strategy.seen


def test_the_timer_fires_at_round_times_while_the_market_is_open_and_shows_that_moments_book():
    class Watcher:
        every, seen = "30min", {}

        def on_timer(self, market):
            self.seen[market.time.strftime("%H:%M")] = market.bids(3), market.asks(3)

    day = flow_day(0, "shenzhen")
    day.rerun(strategy=Watcher())
    assert list(Watcher.seen) == ["09:30", "10:00", "10:30", "11:00", "13:00", "13:30", "14:00", "14:30"]
    book = day.book("13:30")
    assert Watcher.seen["13:30"] == tuple(
        list(side[["price", "qty"]][:3].itertuples(index=False, name=None)) for side in (book.bids, book.asks)
    )


def test_a_replaced_order_arrives_after_the_latency_at_the_back_of_its_queue():
    class Mover:
        def __init__(self):
            self.ahead = []

        def on_timer(self, market):
            if not market.orders:
                market.buy(10.00, 100)
            self.ahead.append(market.ahead(market.orders[0]))
            if len(self.ahead) == 3:
                market.replace(market.orders[0], 10.00)

    exchange, mover = tickscope.Exchange(), Mover()
    for at in ("09:30:00.010", "09:30:00.030"):
        exchange.limit("buy", 10.00, 200, at=at)
    orders = exchange.day().rerun(strategy=mover, latency="20ms", start="09:30", end="09:30:03").account.orders
    assert mover.ahead == [None, 200, 200, 400]
    assert orders["status"].tolist() == ["cancelled", "open"]
    assert orders["time"][1] == pd.Timestamp("2024-03-01 09:30:02.020", tz="Asia/Shanghai")


@pytest.mark.parametrize("strategy", [object(), Gambler, print])
def test_what_is_no_strategy_is_refused(strategy):
    with pytest.raises(TypeError, match="on_timer"):
        flow_day(0, "shenzhen").rerun(strategy=strategy)
