"""Every order at once: what it met on arrival, and what became of it."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_book, notes_that_apply, with_notes
from tickscope.analysis.flow import ids_of
from tickscope.analysis.quotes import mid_after, spread_of, touch
from tickscope.analysis.steps import continuous, running_total, step_start
from tickscope.analysis.trading_time import TradingClock
from tickscope.engine import (
    ANONYMOUS,
    Cause,
    Length,
    Replay,
    Start,
    duration_of,
    labels,
    level_number,
    optional,
    optional_sizes,
    orders_table,
    per_day,
    unpublished_trades,
)
from tickscope.language import Message
from tickscope.model import ASK, BID, Array, Phase, flag

_LOOKS_AHEAD = ("time_to_first_fill", "lifetime", "markout")
_NO_ORDERS = Message(
    "This data has no orders, so only the aggressors that its trades name are listed, without their queues.",
    "该数据没有逐笔委托，因此只列出成交中带委托号的主动方，且没有排队信息。",
)
_NO_BOOK = Message(
    "This data has no book, so mid, spread, ticks_from_touch and markout are missing.",
    "该数据没有订单簿，因此 mid、spread、ticks_from_touch 和 markout 缺失。",
)
_LATE = Message(
    "This data starts late, so its book may lack earlier orders: ahead and orders_ahead are lower bounds.",
    "该数据开始较晚，订单簿可能缺少更早的委托：ahead 和 orders_ahead 只是下限。",
)


class Arrivals(NamedTuple):
    """The rows of `day.orders` in the model's units."""

    order_id: Array
    time: Array
    position: Array
    sign: Array
    """1 to buy and -1 to sell."""
    price: Array
    """0 for an order that has none."""


class OrderFills(NamedTuple):
    row: Array
    """Which of the arrivals was filled."""
    time: Array
    price: Array
    qty: Array


def order_features(replay: Replay, horizon: Length) -> pd.DataFrame:
    """The table of `Day.order_features`, which describes the argument."""
    ahead, orders = duration_of(horizon, "horizon"), per_day(orders_table)(replay)
    arrivals = Arrivals(
        order_id=orders["order_id"].to_numpy(),
        time=pd.DatetimeIndex(orders["time"]).asi8,
        position=orders["position"].to_numpy(),
        sign=np.where(orders["side"] == "buy", 1, -1),
        price=np.rint(np.nan_to_num(orders["price"].to_numpy()) * replay.instrument.price_scale).astype(np.int64),
    )
    fills = order_fills(replay, arrivals)
    columns = {name: orders[name] for name in ("time", "order_id", "side", "price", "qty")}
    columns |= quotes_met(replay, arrivals) | queue_met(replay, arrivals)
    columns |= {
        "time_to_first_fill": waited(replay, arrivals, first_fill(arrivals, fills)),
        "lifetime": waited(replay, arrivals, pd.DatetimeIndex(orders["end"].where(orders["status"] != "unknown"))),
        "markout": markout(replay, arrivals, fills, ahead),
        "phase": labels(replay.market.phases.at(arrivals.time), Phase),
    }
    columns |= {name: orders[name] for name in ("inferred", "position", "degraded")}
    lacks = {
        _NO_ORDERS: not replay.has_orders,
        _NO_BOOK: not has_book(replay),
        _LATE: replay.has_orders and replay.alignment.start is Start.PARTIAL,
    }
    return with_notes(pd.DataFrame(columns, copy=False), notes_that_apply(lacks), _LOOKS_AHEAD)


def quotes_met(replay: Replay, arrivals: Arrivals) -> dict[str, Array]:
    """The quotes just before each order came, and how many ticks behind its own side's best price it stood."""
    bid, ask = np.where(continuous(replay, arrivals.time), touch(replay, step_start(replay, arrivals.position)), np.nan)
    best = np.rint(np.where(arrivals.sign > 0, bid, ask) * replay.instrument.price_scale)
    behind = np.where(arrivals.sign > 0, best - arrivals.price, arrivals.price - best)
    return {
        "mid": np.where(bid < ask, (bid + ask) / 2, np.nan),
        "spread": spread_of(replay, bid, ask),
        "ticks_from_touch": np.where(arrivals.price != 0, behind / replay.market.tick, np.nan),
    }


def queue_met(replay: Replay, arrivals: Arrivals) -> dict[str, object]:
    """The shares and the orders that stood on each order's side, at its price, when it came."""
    log = replay.log
    side, rank = np.where(arrivals.sign > 0, BID, ASK), np.searchsorted(log.prices, arrivals.price)
    known = (np.append(log.prices, -1)[rank] == arrivals.price) & replay.has_orders
    level = np.where(known, level_number(len(log.prices), side, rank), 0)
    # With the effects grouped by level, a level's state is the sum of its group up to the order's arrival.
    first = log.queues.bounds[level]
    stop = first + log.queues.counts(level, replay.timeline.effect_end[arrivals.position - 1])
    grouped = log.effects.take(log.queues.by_level)
    change, count, order = grouped["change"], grouped["count"], grouped["order"]
    qty, orders, anonymous = (
        total[stop] - total[first] for total in map(running_total, (change, count, change * (order == ANONYMOUS)))
    )
    return {
        "ahead": optional_sizes(replay.instrument, qty, ~known),
        "orders_ahead": optional(orders, ~known | (anonymous > 0)),
    }


def order_fills(replay: Replay, arrivals: Arrivals) -> OrderFills:
    """Every fill of every order: those that reduced a published order, and those of aggressors that were not."""
    events, effects, timeline = replay.events, replay.log.effects, replay.timeline
    reduced = np.flatnonzero((effects["cause"] == Cause.FILL) & (effects["order"] != ANONYMOUS))
    position, swept = timeline.position_of_effect(reduced), unpublished_trades(replay)
    # A fill is at its trade's price, which in an auction is not the order's own.
    cause, own_price = timeline.events_at(position) - 1, replay.log.levels["price"][effects["level"][reduced]]
    price = np.where(events.flags[cause] & flag.EXECUTED, own_price, events.price[cause])
    position = np.append(position, timeline.position_after(swept))
    order_id = np.append(ids_of(replay, effects["order"][reduced]), events.aggressor_id(swept))
    return OrderFills(
        row=_latest_with_id(arrivals, order_id, position),
        time=timeline.time_at(position),
        price=np.append(price, events.price[swept]),
        qty=np.append(-effects["change"][reduced], events.qty[swept]),
    )


def _latest_with_id(arrivals: Arrivals, order_id: Array, position: Array) -> Array:
    """An id can be used again, so a fill belongs to the last order of its id that had arrived by its position."""
    if (ids := pd.Index(arrivals.order_id)).is_unique:
        return ids.get_indexer(order_id)
    codes, _ = pd.factorize(np.append(arrivals.order_id, order_id))
    keys = codes * 2**32 + np.append(arrivals.position, position)  # sorts by id, and then by position
    of_orders, of_fills = np.split(keys, [len(arrivals.order_id)])
    rows = np.argsort(of_orders, kind="stable")
    return rows[np.searchsorted(of_orders[rows], of_fills, "right") - 1]


def first_fill(arrivals: Arrivals, fills: OrderFills) -> pd.DatetimeIndex:
    """When each order first traded; missing if it never did."""
    never = np.iinfo(np.int64).max
    first = np.full(len(arrivals.time), never)
    np.minimum.at(first, fills.row, fills.time)
    return pd.DatetimeIndex(first.view("M8[ns]")).where(first != never)


def waited(replay: Replay, arrivals: Arrivals, until: pd.DatetimeIndex) -> Array:
    """Trading time from each arrival. Calls count and breaks do not. An order from before the data has no arrival."""
    calls = (Phase.OPENING_AUCTION, Phase.INTRADAY_AUCTION, Phase.CLOSING_AUCTION)
    clock = TradingClock.of(replay, Phase.CONTINUOUS, *calls)
    length = clock.elapsed(np.maximum(until.asi8, arrivals.time)) - clock.elapsed(arrivals.time)
    earlier = replay.events.has(flag.RESTING)[replay.timeline.events_at(arrivals.position) - 1]
    return np.where(until.isna() | earlier, np.timedelta64("NaT"), length.view("m8[ns]"))


def markout(replay: Replay, arrivals: Arrivals, fills: OrderFills, horizon: int) -> Array:
    """What each order had gained a share, at the mid `horizon` after each of its fills, weighted by shares."""
    stamp, distinct = pd.factorize(fills.time)  # a trade fills two orders, and a sweep many
    later = mid_after(replay, distinct, horizon)[stamp]
    gain = arrivals.sign[fills.row] * (later - replay.instrument.to_currency(fills.price))
    weight, count = np.where(np.isnan(gain), 0, fills.qty), len(arrivals.time)
    shares = np.bincount(fills.row, weight, count)
    return np.bincount(fills.row, np.nan_to_num(gain) * weight, count) / np.where(shares > 0, shares, np.nan)
