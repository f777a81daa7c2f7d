"""Random order flow through the exchange, with the exchange's own book noted after every arrival."""

import random
from typing import NamedTuple

import tickscope
from tickscope.model import SECOND
from tickscope.model.clock import wall_text

KINDS = ("ioc", "fok", "best_five", "opposite_best", "own_best")
# Where a stretch of arrivals starts, and what happens first.
DAY = (
    ("09:15:00", None),
    ("09:24:30", None),
    ("09:30:00", None),
    ("10:00:00", "halt"),
    ("10:10:00", "uncross"),
    ("11:00:00", "call"),
    ("11:03:00", "uncross"),
    ("11:29:00", None),
    ("13:00:00", None),
    ("14:56:00", None),
    ("14:57:00", None),
)


class State(NamedTuple):
    bids: list
    """(price, qty, [(order id, qty), ...]), best first."""
    asks: list
    last_price: float | None
    volume: int


class Flow(NamedTuple):
    exchange: tickscope.Exchange
    states: dict
    """The state after the last arrival of each time stamp."""
    accounts: list


def state_of_exchange(exchange):
    sides = [
        [(level.price / 10_000, level.qty, list(level.queue.items())) for level in side]
        for side in exchange._matcher.sides.values()
    ]
    return State(*sides, exchange.last_price, exchange.cum_volume)


def state_of_book(book):
    def side(levels, name):
        rows = []
        for price, qty, orders in zip(*(levels[column].tolist() for column in ("price", "qty", "orders")), strict=True):
            queue = book.queue(price, name).to_numpy("int64", na_value=0).tolist()
            assert queue[0][0] == 0 or orders == len(queue)
            rows.append((price, qty, list(map(tuple, queue))))
        return rows

    return State(side(book.bids, "buy"), side(book.asks, "sell"), book.last_price, book.cum_volume)


def crowded_cage(seed):
    """A minute of ChiNext at a price so low that many orders are held, let in or cancelled while they wait."""
    chance, exchange = random.Random(seed), tickscope.Exchange("309999", "2022-06-01", 1.0)
    flow = Flow(exchange, {}, [])
    for second in range(40):
        at, side, action = f"14:56:{second:02}.000", chance.choice(("buy", "sell")), chance.random()
        qty, placed = chance.choice((100, 200, 300)), [each for each in flow.accounts if each.order_id]
        if action < 0.2 and placed:
            account = exchange.cancel(chance.choice(placed), at)
        elif action < 0.3:
            account = exchange.market(side, qty, chance.choice(KINDS), at)
        else:
            account = exchange.limit(side, chance.randint(94, 106) / 100, qty, at)
        flow.accounts.append(account)
        flow.states[at] = state_of_exchange(exchange)
    for at in ("14:58:00.000", "15:01:00.000"):
        exchange.wait(at)
        flow.states[at] = state_of_exchange(exchange)
    return flow


def errors(day):
    findings = day.check().findings
    return findings.loc[findings["severity"] == "error", "message"].tolist()


def random_flow(seed, symbol="009999", date="2024-03-01", prev_close=10.0, around=None, tick=0.01, reach=4, each=16):
    """A whole day with `each` arrivals in every stretch, priced within `reach` ticks of `around`."""
    chance, exchange = random.Random(seed), tickscope.Exchange(symbol, date, prev_close)
    flow, placed = Flow(exchange, {}, []), []

    def note(account, time):
        flow.accounts.append(account)
        flow.states[time] = state_of_exchange(exchange)
        return account

    for start, opening in DAY:
        now = sum(int(part) * unit for part, unit in zip(start.split(":"), (3600, 60, 1), strict=True)) * SECOND
        if opening:
            note(getattr(exchange, opening)(start), wall_text(now))
        for _ in range(each):
            at, side, action = wall_text(now), chance.choice(("buy", "sell")), chance.random()
            qty = chance.choice((100, 100, 200, 300, 500, 1500)) + chance.choice((0, 0, 37)) * (side == "sell")
            if action < 0.2 and placed:
                note(exchange.cancel(placed.pop(chance.randrange(-min(len(placed), 8), 0)), at), at)
            elif action < 0.4:
                note(exchange.market(side, qty, chance.choice(KINDS), at), at)
            else:
                away = chance.randint(-reach // 2, reach) * (1 if side == "sell" else -1)
                note(exchange.limit(side, round((around or prev_close) + away * tick, 3), qty, at), at)
            if flow.accounts[-1].order_id and action >= 0.2:
                placed.append(flow.accounts[-1].order_id)
            now += chance.choice((0, 1, 1, 20, 70, 200, 300)) * SECOND // 100 * 16 // max(each, 16)
            now -= now % (SECOND // 100)
        if start == "09:24:30":
            note(exchange.wait("09:26"), "09:26:00.000")
    note(exchange.wait("15:01"), "15:01:00.000")
    return flow
