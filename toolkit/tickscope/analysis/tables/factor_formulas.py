"""The common broker factors, one small function each. Copy one as the start of your own.

Each takes one of the tables that `factors.py` describes, as an array for each column, and gives NaN where that cannot
show it. `{name: column.to_numpy() for name, column in table.items()}` makes such a table of any DataFrame.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from tickscope.model import Array

Columns = Mapping[str, Array]


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


def mean_of_known(values: Array) -> float:
    known = values[~np.isnan(values)]
    return ratio(known.sum(), len(known))


def correlation(x: Array, y: Array) -> float:
    """Pearson's; NaN unless both vary."""
    return np.corrcoef(x, y)[0, 1] if len(x) > 1 and np.ptp(x) and np.ptp(y) else np.nan


def net_active_buy(opening: Columns) -> float:
    """净主买占比: what buyers started less what sellers did, over turnover, without minutes that close at a limit."""
    free = ~opening["at_limit"]
    return ratio(opening["net_active"][free].sum(), opening["turnover"][free].sum())


def net_bid_added(opening: Columns) -> float:
    """净委买增额占比: the value that joined the bids less that which joined the asks, over turnover."""
    return ratio(opening["net_added"].sum(), opening["turnover"].sum())


def buy_intent(opening: Columns) -> float:
    """买入意愿占比: net active buying and net added bids together, over turnover."""
    return ratio((opening["net_active"] + opening["net_added"]).sum(), opening["turnover"].sum())


def buy_intent_strength(opening: Columns) -> float:
    """买入意愿强度: the mean of the same by minute, over its standard deviation."""
    intent = opening["net_active"] + opening["net_added"]
    return ratio(intent.mean(), intent.std(ddof=1))


def large_net_buy(orders: Columns) -> float:
    """大单净买入占比: large buys less large sells, over turnover. Large is a deviation above the mean log value."""
    value, sign = orders["value"], orders["sign"]
    large = np.log(value) > np.log(value).mean() + np.log(value).std(ddof=1)
    return ratio((sign * value)[large].sum(), value[sign > 0].sum())


def buy_concentration(orders: Columns) -> float:
    """买单集中度: the sum of the buy orders' squared values, over squared turnover."""
    value = orders["value"][orders["sign"] > 0]
    return ratio((value**2).sum(), value.sum() ** 2)


def sell_concentration(orders: Columns) -> float:
    """卖单集中度: the same for sell orders."""
    value = orders["value"][orders["sign"] < 0]
    return ratio((value**2).sum(), value.sum() ** 2)


def smart_money(minutes: Columns) -> float:
    """聪明钱: the VWAP of the minutes that move most for their volume, until they hold 20% of it, over the day's."""
    volume, vwap, change = minutes["volume"], minutes["vwap"], minutes["change"]
    ranked = np.argsort(-np.abs(change) / volume**0.25, kind="stable")
    smart = ranked[np.cumsum(volume[ranked]) - volume[ranked] < 0.2 * volume.sum()]
    return np.average(vwap[smart], weights=volume[smart]) / np.average(vwap, weights=volume)


def main_force_sentiment(minutes: Columns) -> float:
    """主力交易情绪: the rank correlation of a minute's average trade value with its close."""
    trade_value = (minutes["turnover"] / minutes["trades"]).round(6)
    return correlation(*(pd.Series(each).rank().to_numpy() for each in (trade_value, minutes["close"])))


def busy_price_volume(minutes: Columns) -> float:
    """大成交量价量相关性: the correlation of close and volume within the busiest third of the minutes."""
    close, volume = minutes["close"], minutes["volume"]
    busy = volume > np.quantile(volume, 2 / 3)
    return correlation(close[busy], volume[busy])


def net_support(minutes: Columns) -> float:
    """净支撑量: volume in minutes that close below the mean close, less that above, over the day's volume."""
    close, volume = minutes["close"], minutes["volume"]
    return (np.sign((close.mean() - close).round(9)) * volume).sum() / volume.sum()


def realised_volatility(minutes: Columns) -> float:
    """已实现波动率: the root of the sum of squared one-minute log returns."""
    return np.sqrt((np.log1p(minutes["change"]) ** 2).sum())


def voi(book: Columns) -> float:
    """VOI: the mean change of the best bid less that of the best ask. A better price counts in full, a worse as 0."""

    def change(price: Array, qty: Array) -> Array:
        moved = np.diff(price)
        return np.select([moved > 0, moved == 0, moved < 0], [qty[1:], np.diff(qty), 0], np.nan)

    bids = change(book["bid_price_1"], book["bid_qty_1"])
    asks = change(-book["ask_price_1"], book["ask_qty_1"])
    return mean_of_known(bids - asks)


def soir(book: Columns) -> float:
    """SOIR: the mean of each level's (bid − ask) / (bid + ask) size, with ten levels weighted 10 down to 1."""
    bid, ask = (np.array([book[f"{side}_qty_{level}"] for level in range(1, 11)]) for side in ("bid", "ask"))
    weight = np.arange(10, 0, -1)[:, None] * (bid + ask > 0)
    imbalance = (bid - ask) / np.where(weight, bid + ask, 1)
    return mean_of_known((imbalance * weight).sum(axis=0) / weight.sum(axis=0))


def order_slope(book: Columns) -> float:
    """订单斜率: the mean of ln(ask / bid) / ln(ask size / bid size), where the two sizes differ."""
    bid, ask, bid_qty, ask_qty = book["bid_price_1"], book["ask_price_1"], book["bid_qty_1"], book["ask_qty_1"]
    return mean_of_known((np.log(ask / bid) / np.log(ask_qty / bid_qty))[ask_qty != bid_qty])
