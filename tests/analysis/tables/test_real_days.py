"""Each research table against pandas on the raw files of a Shenzhen day and a Shanghai day."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tickscope
from tests.analysis.tables import raw as raw_files

CLASSES = ["small", "medium", "large", "xlarge"]


@pytest.fixture(scope="module", params=["000055", "601825"])
def both(request, real_data):
    if request.param == "000055":
        archive = real_data / "wind" / "20251209" / "000055.SZ.zip"
        return tickscope.load(archive), raw_files.shenzhen(archive)
    folder = real_data / "insight-sse"
    return tickscope.load(folder, symbol="601825"), raw_files.shanghai(folder, "601825")


def minute_bars(raw):
    labels = [pd.date_range(raw.at(start), periods=120, freq="min", unit="ns") for start in ("09:31", "13:01")]
    trades = raw.trades.assign(price=raw.trades["price"] / 100)
    groups = trades.groupby(raw.minute(trades["time"]))
    bars = (
        groups["price"].ohlc().assign(volume=groups["qty"].sum(), turnover=groups["value"].sum(), trades=groups.size())
    )
    return bars.reindex(labels[0].append(labels[1]))


def joined_the_book(raw):
    """The adds, less what each traded on arrival where the feed published it in full first."""
    adds = raw.events[raw.events["kind"] == "add"]
    later = raw.events[(raw.events["kind"] == "trade") & (raw.events["sign"] != 0)]
    later = later[later.index > later["id"].map(pd.Series(adds.index, adds["id"]))]
    return adds.assign(qty=adds["qty"] - adds["id"].map(later.groupby("id")["qty"].sum()).fillna(0))


def test_minute_bars(both):
    day, raw = both
    bars, expected = day.bars().set_index("time"), minute_bars(raw)
    assert_array_equal(bars.index, expected.index)
    assert bars["volume"].sum() == {"000055": 6_875_600, "601825": 5_185_669}[day.symbol]
    for name in ("open", "high", "low", "close"):
        assert_allclose(bars[name], expected[name].fillna(expected["close"].ffill()))
    assert_allclose(bars[["volume", "turnover"]], expected[["volume", "turnover"]].fillna(0))
    assert_allclose(bars["vwap"], expected["turnover"] / expected["volume"])
    by_side = raw.trades.pivot_table("qty", raw.minute(raw.trades["time"]), "sign", "sum").reindex(bars.index)
    assert_allclose(bars[["buy_volume", "sell_volume"]], by_side[[1, -1]].fillna(0))


def test_volume_bars(both):
    day, raw = both
    shares = pd.Series(np.repeat(raw.trades["price"].to_numpy() / 100, raw.trades["qty"]))
    groups, bars = shares.groupby(shares.index // 50_000), day.bars(volume=50_000)
    assert_allclose(bars[["open", "high", "low", "close"]], groups.ohlc())
    assert_allclose(bars[["volume", "turnover", "vwap"]], groups.agg(["size", "sum", "mean"]))


def test_depth_before_and_after_each_trade(both):
    day, raw = both
    started, columns = (raw.trades["sign"] != 0).to_numpy(), ["bid_price_1", "ask_price_1", "bid_qty_1", "ask_qty_1"]
    for before, prefix in ((True, "step_"), (False, "")):
        expected = raw.trades[[prefix + name for name in ("bid", "ask", "bid_qty", "ask_qty")]] / [100, 100, 1, 1]
        assert_allclose(day.depth(1, at=day.trades, before=before)[columns][started], expected[started])


def test_metrics_at_own_times(both):
    day, raw = both
    times = pd.Series(pd.date_range(raw.at("09:40:00.5"), raw.at("11:20"), freq="77s", unit="ns"))
    table, quotes = day.metrics(at=times, levels=1), raw.quotes_at(times)
    assert_allclose(table["mid"], (quotes["bid"] + quotes["ask"]) / 200)
    assert_allclose(table[["bid_depth", "ask_depth"]], quotes[["bid_qty", "ask_qty"]])
    for term, rows in (("added", joined_the_book(raw)), ("cancelled", raw.events[raw.events["kind"] == "cancel"])):
        for side, sign in (("bid", 1), ("ask", -1)):
            ours = rows[(rows["sign"] == sign) & raw.continuous(rows["time"])]
            so_far = [ours["qty"][ours["time"] <= time].sum() for time in times]
            assert_allclose(table[f"{side}_{term}"].cumsum(), so_far)


def test_labels(both):
    day, raw = both
    times = pd.Series(pd.date_range(raw.at("09:20"), raw.at("15:00"), freq="7s", unit="ns"))
    labels = day.labels(times, ["10s", "5min"])
    for horizon in ("10s", "5min"):
        expected = raw.mid_after(times, horizon) / raw.mid_after(times, "0s") - 1
        assert_allclose(labels[f"return_{horizon}"], expected, atol=1e-12)
        assert np.nanstd(expected) > 0


def test_order_features(both):
    day, raw = both
    features = day.order_features("30s").set_index("order_id")
    orders = raw.orders.loc[features.index]
    assert len(orders) == len(raw.orders)
    fills = raw.trades.melt(["time", "price", "qty"], ["buy", "sell"], value_name="order")
    sign, trading = np.where(fills["variable"] == "buy", 1, -1), raw.continuous(orders["time"])
    limit = orders["limit"].fillna((fills["price"] * sign).groupby(fills["order"]).max().abs())
    behind = np.where(orders["sign"] > 0, orders["bid"] - limit, limit - orders["ask"])
    assert_allclose(features["mid"], ((orders["bid"] + orders["ask"]) / 200).where(trading))
    assert_allclose(features["ticks_from_touch"], np.where(trading, behind, np.nan))
    assert_array_equal(features[["ahead", "orders_ahead"]], orders[["ahead", "orders_ahead"]])

    cancels = raw.events[raw.events["kind"] == "cancel"].set_index("id")["time"]
    first, last = (fills.groupby("order")["time"].agg(which).reindex(orders.index) for which in ("min", "max"))
    ended = cancels.reindex(orders.index).fillna(last).mask(orders["open"])
    for name, until in (("time_to_first_fill", first), ("lifetime", ended)):
        assert_array_equal(features[name], raw.trading_time(until) - raw.trading_time(orders["time"]))

    fills = fills.assign(
        gain=sign * (raw.mid_after(fills["time"], "30s") - fills["price"] / 100) * fills["qty"]
    ).dropna()
    sums = fills.groupby("order")[["gain", "qty"]].sum().reindex(orders.index)
    assert_allclose(features["markout"], sums["gain"] / sums["qty"], atol=1e-9)


def test_money_flow(both):
    day, raw = both
    flow, trades = day.money_flow(sizes=(10_000, 40_000, 200_000)).set_index("time"), raw.trades
    for side, sign in (("buy", 1), ("sell", -1)):
        for name, rows in ((side, trades), (f"active_{side}", trades[trades["sign"] == sign])):
            whole = rows.groupby(side)["value"].transform("sum").round(2)
            size = pd.cut(whole, [0, 10_000, 40_000, 200_000, np.inf], right=False, labels=CLASSES)
            expected = rows["value"].groupby([raw.minute(rows["time"]), size], observed=False).sum().unstack()
            assert_allclose(flow[[f"{name}_{each}" for each in CLASSES]], expected.reindex(flow.index).fillna(0))
    large = flow[["buy_large", "buy_xlarge"]].sum(axis=1) - flow[["sell_large", "sell_xlarge"]].sum(axis=1)
    assert_allclose(flow["main_net"], large, atol=1e-6)


def test_auction_path(both):
    day, raw = both
    path, call = day.auction_path(), raw.events[raw.events["time"] < raw.at("09:25")]
    assert_array_equal(path["time"], call["time"])
    assert_array_equal(path["can_cancel"], call["time"] < raw.at("09:20"))
    for column, kind, sign in (("bid_added", "add", 1), ("ask_cancelled", "cancel", -1)):
        assert_array_equal(path[column], call["qty"] * (call["kind"] == kind) * (call["sign"] == sign))
    for row in range(len(call) - 1, 0, -len(call) // 12):
        so_far = call.iloc[: row + 1]
        live = so_far[~so_far["id"].isin(so_far["id"][so_far["kind"] == "cancel"])]
        sizes = live.pivot_table("qty", "price", "sign", "sum").reindex(columns=[1, -1]).fillna(0)
        demand, supply = sizes[1][::-1].cumsum()[::-1], sizes[-1].cumsum()
        assert path["volume"][row] == np.minimum(demand, supply).max()
        if path["volume"][row]:
            price = round(path["price"][row] * 100)
            assert path["surplus"][row] == sizes[1].loc[price:].sum() - sizes[-1].loc[:price].sum()
    auctions = raw.trades[raw.trades["sign"] == 0]
    for name, trades in (
        ("open", auctions[auctions["time"].dt.hour < 12]),
        ("close", auctions[auctions["time"].dt.hour > 12]),
    ):
        last = day.auction_path(name).iloc[-1]
        assert (round(last["price"] * 100), last["volume"]) == (trades["price"].iloc[0], trades["qty"].sum())


def test_factors(both):
    day, raw = both
    bars, trades, adds = minute_bars(raw).dropna(), raw.trades, joined_the_book(raw)
    change = bars["close"].pct_change().fillna(bars["close"] / bars["open"] - 1)
    ranked = bars.loc[(change.abs() / bars["volume"] ** 0.25).sort_values(ascending=False, kind="stable").index]
    smart = ranked[ranked["volume"].cumsum().shift(fill_value=0) < 0.2 * bars["volume"].sum()].sum()
    busy, total = bars[bars["volume"] > bars["volume"].quantile(2 / 3)], bars.sum()

    def opening(rows, value):
        early = rows["time"].between(raw.at("09:30"), raw.at("10:00"))
        return value[early].groupby(raw.minute(rows["time"][early])).sum()

    turnover, active = opening(trades, trades["value"]).sum(), opening(trades, trades["value"] * trades["sign"])
    added = opening(adds, adds["sign"] * adds["qty"] * adds["price"] / 100)
    intent = active.add(added, fill_value=0)
    buys, sells = (trades.groupby(side)["value"].sum() for side in ("buy", "sell"))
    logs = np.log(pd.concat([buys, sells]))
    large = np.exp(logs.mean() + logs.std())
    grid = pd.Series(pd.date_range(raw.at("09:30"), raw.at("15:00"), freq="3s", unit="ns"))
    book = raw.quotes_at(grid[raw.continuous(grid)]).reset_index()
    moved = book[["bid", "ask", "bid_qty", "ask_qty"]].diff()
    bids = book["bid_qty"] * (moved["bid"] > 0) + moved["bid_qty"] * (moved["bid"] == 0)
    asks = book["ask_qty"] * (moved["ask"] < 0) + moved["ask_qty"] * (moved["ask"] == 0)
    uneven = book[book["bid_qty"] != book["ask_qty"]]
    # The ten levels behind SOIR are the rebuild's, which the exchange's snapshots prove in other tests.
    depth = day.depth(10, "3s").query("phase == 'continuous'")
    bid, ask = (depth.filter(like=f"{side}_qty").set_axis(range(10, 0, -1), axis=1) for side in ("bid", "ask"))
    expected = {
        "soir": ((bid - ask) / (bid + ask)).mul(bid.columns).sum(axis=1).mean() / 55,
        "net_active_buy": active.sum() / turnover,
        "net_bid_added": added.sum() / turnover,
        "buy_intent": intent.sum() / turnover,
        "buy_intent_strength": intent.mean() / intent.std(),
        "large_net_buy": (buys[buys > large].sum() - sells[sells > large].sum()) / total["turnover"],
        "buy_concentration": (buys**2).sum() / total["turnover"] ** 2,
        "sell_concentration": (sells**2).sum() / total["turnover"] ** 2,
        "smart_money": smart["turnover"] / smart["volume"] / (total["turnover"] / total["volume"]),
        "main_force_sentiment": (bars["turnover"] / bars["trades"]).round(6).rank().corr(bars["close"].rank()),
        "busy_price_volume": busy["close"].corr(busy["volume"]),
        "net_support": (np.sign(bars["close"].mean() - bars["close"]) * bars["volume"]).sum() / total["volume"],
        "realised_volatility": np.sqrt((np.log(1 + change) ** 2).sum()),
        "voi": (bids - asks).mean(),
        "order_slope": (np.log(uneven["ask"] / uneven["bid"]) / np.log(uneven["ask_qty"] / uneven["bid_qty"])).mean(),
    }
    assert day.factors().iloc[0][list(expected)].to_dict() == pytest.approx(expected)
