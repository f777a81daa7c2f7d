"""A day's row of factors: the four tables that `factor_formulas.py` works on, and what each needs of the data."""

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_aggressors, has_book, with_notes
from tickscope.analysis.flow import Term, terms
from tickscope.analysis.steps import continuous
from tickscope.analysis.tables import factor_formulas as formulas
from tickscope.analysis.tables.bars import bar_clock, bar_number, bars, print_values, time_bars
from tickscope.analysis.tables.factor_formulas import Columns
from tickscope.analysis.tables.limit_queues import limit_notes, limits_of
from tickscope.analysis.tables.money_flow import order_ids
from tickscope.engine import Replay, sample_moments
from tickscope.language import COMMA, Message, joined
from tickscope.model import ASK, BID, SECOND, Array, Side

_MINUTE, _OPENING_MINUTES = 60 * SECOND, 30

_MISSING = Message("Missing, for lack of {need}: {names}.", "因缺少{need}而缺失：{names}。")
_PART_OF_DAY = Message(
    "This data covers {minutes} of the day's {planned} minutes, and its factors describe only those.",
    "该数据只覆盖全天 {planned} 分钟中的 {minutes} 分钟，因子只反映这些时间。",
)
_LIMITS_GUESSED = Message(
    "This data does not give its price limits, so net_active_buy takes for one a price that traded with no order "
    "beyond it all day. Load with prev_close= to be sure.",
    "该数据没有涨跌停价，net_active_buy 把全天没有委托越过的成交价当作涨跌停价。加载时传入 prev_close= 即可确定。",
)
_OPENING = Message(
    "the first half hour's orders, or of its trades with their aggressors",
    "开盘后半小时的逐笔委托或带主动方向的逐笔成交",
)
_ORDERS = Message("trades that name both of their orders", "带买卖双方委托号的逐笔成交")
_MINUTES = Message("single trades, or of prices and volumes that vary by minute", "逐笔成交或逐分钟变化的价量")
_BOOK = Message("a book with both sides in continuous trading", "连续竞价中的双边订单簿")


def factors(replay: Replay) -> pd.DataFrame:
    """The row of `Day.factors`."""
    minute_bars = bars(replay, "1min")
    groups = {
        _OPENING: (
            opening_table(replay, minute_bars),
            (formulas.net_active_buy, formulas.net_bid_added, formulas.buy_intent, formulas.buy_intent_strength),
        ),
        _ORDERS: (
            traded_orders(replay),
            (formulas.large_net_buy, formulas.buy_concentration, formulas.sell_concentration),
        ),
        _MINUTES: (
            minutes_table(replay, minute_bars),
            (
                formulas.smart_money,
                formulas.main_force_sentiment,
                formulas.busy_price_volume,
                formulas.net_support,
                formulas.realised_volatility,
            ),
        ),
        _BOOK: (book_table(replay), (formulas.voi, formulas.soir, formulas.order_slope)),
    }
    row: dict[str, float] = {}
    notes = [_LIMITS_GUESSED()] if limit_notes(replay, None) else []
    for need, (table, functions) in groups.items():
        has_rows = any(len(column) for column in table.values())
        with np.errstate(invalid="ignore", divide="ignore"):
            values = {each.__name__: float(each(table)) if has_rows else np.nan for each in functions}
        if missing := [name for name, value in values.items() if np.isnan(value)]:
            notes.append(_MISSING(need=need, names=joined(missing, COMMA)))
        row |= values
    planned = bar_clock(replay).run_before[-1] // _MINUTE
    if replay.market.rules.schedule and len(minute_bars) < planned:
        notes.append(_PART_OF_DAY(minutes=len(minute_bars), planned=planned))
    degraded = bool(replay.trust.degraded.overlaps(0, replay.timeline.size))
    return with_notes(pd.DataFrame([row | {"degraded": degraded}]), notes, list(row))


def minutes_table(replay: Replay, minute_bars: pd.DataFrame) -> Columns:
    """The minute bars in which something traded, with their number of `trades` and the `change` of their close."""
    columns = {name: minute_bars[name].to_numpy() for name in ("open", "close", "volume", "turnover", "vwap")}
    prints = time_bars(replay, _MINUTE)[2]
    columns["trades"] = np.bincount(prints.bar, np.where(prints.summed, np.nan, 1), len(minute_bars))
    traded = columns["volume"] > 0
    columns = {name: values[traded] for name, values in columns.items()}
    close = columns["close"]
    columns["change"] = close / np.append(columns["open"][:1], close[:-1]) - 1
    return columns


def opening_table(replay: Replay, minute_bars: pd.DataFrame) -> Columns:
    """The first thirty minutes of continuous trading, in currency; no rows unless the data covers them all.

    `net_active` is what buyers started less what sellers did, and `net_added` what joined the bids less the asks.
    """
    tape, log, timeline, clock = replay.tape, replay.log, replay.timeline, bar_clock(replay)
    ends = clock.instant(np.array([1, _OPENING_MINUTES]) * _MINUTE)
    if not has_aggressors(replay) or timeline.time_at(timeline.position_after(0)) > ends[0] or replay.span[1] < ends[1]:
        return {}

    def by_minute(time: Array, value: Array) -> Array:
        minute = bar_number(clock, time, _MINUTE) - 1
        return np.bincount(minute, value * continuous(replay, time), _OPENING_MINUTES)[:_OPENING_MINUTES]

    added = np.flatnonzero(terms(replay)[: timeline.effect_end[replay.position_at(ends[1])]] == Term.ADDED)
    level = log.levels[log.effects["level"][added]]
    sign = np.select([level["side"] == BID, level["side"] == ASK], [1, -1], 0)
    joined_value = sign * replay.instrument.value(level["price"], log.effects["change"][added])
    net_added = by_minute(timeline.time_at(timeline.position_of_effect(added)), joined_value)
    value, limits = print_values(replay), replay.instrument.to_currency(np.array(limits_of(replay, None)))
    columns = {
        "turnover": by_minute(tape.time, value),
        "net_active": by_minute(tape.time, tape.side * value),
        "net_added": np.where(replay.has_orders, net_added, np.nan),
        "at_limit": np.isin(minute_bars["close"].to_numpy()[:_OPENING_MINUTES], limits),
    }
    return columns


def traded_orders(replay: Replay) -> Columns:
    """Each order that traded: its `sign` (1 to buy) and the `value` of all its fills. No rows unless all are named."""
    traded = replay.tape.qty > 0
    value, sides = print_values(replay)[traded], (Side.BUY, Side.SELL)
    ids = [order_ids(replay, side)[traded] for side in sides]
    if not all(each.all() for each in ids):
        return {}
    values = [np.bincount(pd.factorize(each)[0], value) for each in ids]
    return {"sign": np.repeat(sides, [len(each) for each in values]), "value": np.concatenate(values)}


def book_table(replay: Replay) -> Columns:
    """The prices and sizes of `day.depth(10, "3s")` in continuous trading."""
    if not has_book(replay):
        return {}
    moments = sample_moments(replay, "3s")
    depth = replay.depth(moments.position[continuous(replay, moments.time)], 10)
    return {
        f"{name}_{part}_{rank + 1}": values[:, side, rank]
        for part, values in (("price", depth.price), ("qty", replay.instrument.to_size(depth.qty)))
        for name, side in (("bid", BID), ("ask", ASK))
        for rank in range(10)
    }
