"""The common broker factors, one small function each. Copy one as the start of your own.

Each takes one of the tables that `factors.py` describes, and gives NaN where that cannot show it.
"""

import numpy as np
import pandas as pd

from tickscope.model import Array


def ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan


def correlation(x: Array, y: Array) -> float:
    """Pearson's; NaN unless both vary."""
    return np.corrcoef(x, y)[0, 1] if len(x) > 1 and np.ptp(x) and np.ptp(y) else np.nan


def net_active_buy(opening: pd.DataFrame) -> float:
    """净主买占比: what buyers started less what sellers did, over turnover, without minutes that close at a limit."""
    free = ~opening["at_limit"].to_numpy()
    return ratio(opening["net_active"].to_numpy()[free].sum(), opening["turnover"].to_numpy()[free].sum())


def net_bid_added(opening: pd.DataFrame) -> float:
    """净委买增额占比: the value that joined the bids less that which joined the asks, over turnover."""
    return ratio(opening["net_added"].sum(skipna=False), opening["turnover"].sum())


def buy_intent(opening: pd.DataFrame) -> float:
    """买入意愿占比: net active buying and net added bids together, over turnover."""
    return ratio((opening["net_active"] + opening["net_added"]).sum(skipna=False), opening["turnover"].sum())


def buy_intent_strength(opening: pd.DataFrame) -> float:
    """买入意愿强度: the mean of the same by minute, over its standard deviation."""
    intent = opening["net_active"] + opening["net_added"]
    return ratio(intent.mean(), intent.std())


def large_net_buy(orders: pd.DataFrame) -> float:
    """大单净买入占比: large buys less large sells, over turnover. Large is a deviation above the mean log value."""
    value, sign = orders["value"].to_numpy(), orders["sign"].to_numpy()
    large = np.log(value) > np.log(value).mean() + np.log(value).std(ddof=1)
    return ratio((sign * value)[large].sum(), value[sign > 0].sum())


def buy_concentration(orders: pd.DataFrame) -> float:
    """买单集中度: the sum of the buy orders' squared values, over squared turnover."""
    value = orders["value"].to_numpy()[orders["sign"].to_numpy() > 0]
    return ratio((value**2).sum(), value.sum() ** 2)


def sell_concentration(orders: pd.DataFrame) -> float:
    """卖单集中度: the same for sell orders."""
    value = orders["value"].to_numpy()[orders["sign"].to_numpy() < 0]
    return ratio((value**2).sum(), value.sum() ** 2)


def smart_money(minutes: pd.DataFrame) -> float:
    """聪明钱: the VWAP of the minutes that move most for their volume, until they hold 20% of it, over the day's."""
    volume, vwap, change = (minutes[name].to_numpy() for name in ("volume", "vwap", "change"))
    ranked = np.argsort(-np.abs(change) / volume**0.25, kind="stable")
    smart = ranked[np.cumsum(volume[ranked]) - volume[ranked] < 0.2 * volume.sum()]
    return np.average(vwap[smart], weights=volume[smart]) / np.average(vwap, weights=volume)


def main_force_sentiment(minutes: pd.DataFrame) -> float:
    """主力交易情绪: the rank correlation of a minute's average trade value with its close."""
    trade_value = (minutes["turnover"] / minutes["trades"]).round(6)
    return correlation(trade_value.rank().to_numpy(), minutes["close"].rank().to_numpy())


def busy_price_volume(minutes: pd.DataFrame) -> float:
    """大成交量价量相关性: the correlation of close and volume within the busiest third of the minutes."""
    close, volume = minutes["close"].to_numpy(), minutes["volume"].to_numpy()
    busy = volume > np.quantile(volume, 2 / 3)
    return correlation(close[busy], volume[busy])


def net_support(minutes: pd.DataFrame) -> float:
    """净支撑量: volume in minutes that close below the mean close, less that above, over the day's volume."""
    close, volume = minutes["close"].to_numpy(), minutes["volume"].to_numpy()
    return (np.sign((close.mean() - close).round(9)) * volume).sum() / volume.sum()


def realised_volatility(minutes: pd.DataFrame) -> float:
    """已实现波动率: the root of the sum of squared one-minute log returns."""
    return np.sqrt((np.log1p(minutes["change"].to_numpy()) ** 2).sum())


def voi(book: pd.DataFrame) -> float:
    """VOI: the mean change of the best bid less that of the best ask. A better price counts in full, a worse as 0."""

    def change(price: Array, qty: Array) -> Array:
        moved = np.diff(price)
        return np.select([moved > 0, moved == 0, moved < 0], [qty[1:], np.diff(qty), 0], np.nan)

    bids = change(book["bid_price_1"].to_numpy(), book["bid_qty_1"].to_numpy())
    asks = change(-book["ask_price_1"].to_numpy(), book["ask_qty_1"].to_numpy())
    return pd.Series(bids - asks).mean()


def soir(book: pd.DataFrame) -> float:
    """SOIR: the mean of each level's (bid − ask) / (bid + ask) size, with ten levels weighted 10 down to 1."""
    bid, ask = (book[[f"{side}_qty_{level}" for level in range(1, 11)]].to_numpy() for side in ("bid", "ask"))
    weight = np.arange(10, 0, -1) * (bid + ask > 0)
    imbalance = (bid - ask) / np.where(weight, bid + ask, 1)
    return pd.Series((imbalance * weight).sum(axis=1) / weight.sum(axis=1)).mean()


def order_slope(book: pd.DataFrame) -> float:
    """订单斜率: the mean of ln(ask / bid) / ln(ask size / bid size), where the two sizes differ."""
    bid, ask, bid_qty, ask_qty = (
        book[name].to_numpy() for name in ("bid_price_1", "ask_price_1", "bid_qty_1", "ask_qty_1")
    )
    return pd.Series(np.log(ask / bid) / np.log(ask_qty / bid_qty))[ask_qty != bid_qty].mean()
