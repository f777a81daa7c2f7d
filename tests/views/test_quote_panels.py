"""The charts and figures of quote software, against the day's tables and hand calculations."""

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests import made
from tests.views import days
from tests.views.test_panels import body
from tickscope.engine import moment_of
from tickscope.views.formatter import Formatter
from tickscope.views.scene import Scene


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def traces(figure):
    return {trace["name"]: trace for trace in figure["data"]}


def test_the_header_has_the_figures_of_quote_software():
    before, after = (body(days.lesson(), time)["header"] for time in ("10:00:05", "10:00:06"))
    assert (before["imbalance"], before["inner"]) == ("+35.71%", "")  # (1900 - 900) / 2800
    assert [after[name] for name in ("outer", "inner", "average", "high", "low")] == [
        "0",
        "1,200",
        "10.01",
        "10.01",
        "10.00",
    ]


def test_the_imbalance_is_of_five_levels_however_many_the_ladder_has(day):
    book = day.book("10:31")
    bids, asks = book.bids["qty"][:5].sum(), book.asks["qty"][:5].sum()
    shown = {body(day, "10:31", levels=levels)["header"]["imbalance"] for levels in (1, 10)}
    assert shown == {f"{(bids - asks) / (bids + asks):+.2%}".replace("-", "−")}


def test_the_intraday_chart_is_symmetric_about_the_previous_close(day):
    figure, trades = day.plot.intraday(), day.trades
    drawn = traces(figure)
    assert np.mean(figure.layout.yaxis.range) == pytest.approx(30)
    assert (min(drawn["Last"].y), max(drawn["Last"].y)) == (trades["price"].min(), trades["price"].max())
    assert drawn["Average"].y[-1] == pytest.approx(np.average(trades["price"], weights=trades["qty"]))
    assert f"{(trades['price'] / 30 - 1).abs().max():+.2%}" in figure.layout.yaxis3.ticktext[-1]
    assert drawn["Limit up 33.00"].y[0] == 33


@pytest.mark.parametrize("size", ["1min", "7min", "60min"])
def test_candles_are_the_days_bars(day, size):
    drawn = traces(day.plot.candles(bars=size))["Candles"].customdata
    assert np.array_equal(drawn, day.bars(size)[["open", "high", "low", "close", "volume"]])


def test_the_candle_at_the_cursor_holds_only_the_trades_so_far(day):
    trades, scene = day.trades, Scene(Formatter(day.replay), ("candles",), teaching=True, bars="5min")
    for time in ("10:30:20", "10:32:00"):
        now = moment_of(day.replay, time)
        own = trades[(trades["time"] > day.book("10:30").time) & (trades["position"] <= now.position)]
        prices = own["price"]
        expected = [prices.iloc[0], prices.max(), prices.min(), prices.iloc[-1], own["qty"].sum()]
        assert list(scene.frames([now])[0]["body"]["candles"][2:]) == expected
        assert traces(scene.layers(None, now)["candles"])["Candles"]["customdata"][-1] == expected


def test_candles_follow_the_zoom_unless_they_have_a_size(day):
    player, sizes = day.player(), []
    for name, value in (("window", None), ("window", ("10:00", "11:00")), ("bars", "15min")):
        setattr(player, name, value)
        sizes.append(player._scene.bars)
    assert sizes == ["5min", "30s", "15min"]
    with pytest.raises(ValueError, match="bars must be"):
        player.bars = "5"


@pytest.mark.parametrize("time", ["09:31", "10:31", "15:01"])
def test_volume_by_price_sums_the_trades_so_far(day, time):
    trades, bands = day.trades, body(day, time)["volume_by_price"]["bands"][::-1]
    known = trades[trades["position"] <= day.book(time).position]
    edges = [float(band.price) - 1e-6 for band in bands]
    expected = np.histogram(known["price"], [*edges, np.inf], weights=known["qty"])[0]
    assert [band.size for band in bands] == [f"{qty:,}" for qty in expected]
    assert expected.sum() == known["qty"].sum()
    assert sum(day.plot.volume_by_price(time).data[0].x) == known.loc[known["side"] == "buy", "qty"].sum()


def test_a_limit_queue_is_split_as_its_table_splits_it(real_data):
    day = tickscope.load(real_data / "wind" / "20251209" / "000029.SZ.zip")
    first = day.limit_queues().iloc[0]
    assert max(traces(day.plot.limit_queue())["Queue"].y) == 13_863_500
    assert body(day, first["end"])["readouts"]["limit_queue"] == {
        "Queue": "broken",
        "Executed": f"{first['executed']:,}",
        "Cancelled": f"{first['cancelled']:,}",
    }
    standing = body(day, "11:26:39")["readouts"]["limit_queue"]["Queue"]
    assert standing.startswith(f"{day.book('11:26:39').bids['qty'].iloc[0]:,} shares")
    scene = Scene(Formatter(day.replay), ("limit_queue",), teaching=True)
    early = scene.layers(None, moment_of(day.replay, first["start"] - pd.Timedelta("1ms")))["limit_queue"]
    assert (early["data"], early["layout"]["meta"]["spells"]) == ([], [])


def test_a_player_opens_with_the_panels_that_its_data_can_fill():
    one_level = made.day([], [made.snapshot("10:00:00", [(10, 1)], [(10.01, 2)], last=10, volume=5)], depth=1)
    assert one_level.player().panels == ("tape", "volume", "ladder", "trades")
    assert len(body(one_level, "10:00:00")["ladder"]["rungs"]) == 2
    trades_only = days.every_kind()["trades only"]().player(panels="all")
    assert trades_only.panels == ("intraday", "candles", "tape", "volume", "volume_by_price", "trades")
