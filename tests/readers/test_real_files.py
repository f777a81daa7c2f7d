"""Every real file against its known truth."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tickscope
from data_samples.vendors import write_vendor
from tests import made
from tests.readers.files import differences, errors
from tickscope import Layout
from tickscope.readers import read_feed


def test_datayes_shanghai(moutai):
    assert (len(moutai.events), len(moutai.trades), moutai.trades["qty"].sum()) == (81_870, 27_135, 3_397_389)
    close = moutai.book("16:00")
    assert (made.levels(close.bids)[0], made.levels(close.asks)[0]) == ((1844.97, 88), (1844.98, 800))
    assert moutai.check().summary.loc["queue", ["checked", "failed"]].tolist() == [4889, 0]
    assert moutai.replay.instrument.prev_close == 18_457_600


def test_the_published_archive_is_the_same_day(real_data, moutai):
    day = tickscope.load(real_data / "archives" / "20230201.zip")
    assert (day.date, day.replay.digest) == (moutai.date, moutai.replay.digest)
    assert set(day.replay.feed.sources) < set(moutai.replay.feed.sources)


@pytest.mark.parametrize("vendor", ["datayes", "datayes-merged", "exchange", "exchange-merged", "insight"])
def test_600519_is_the_same_day_in_each_layout_with_shared_numbers(moutai, tmp_path, vendor):
    day = tickscope.load(write_vendor(moutai.replay.feed, tmp_path / "20230201", vendor))
    assert day.replay.digest == moutai.replay.digest
    assert day.check().summary.loc["book", ["checked", "failed"]].tolist() == [4889, 0]


def test_600519_in_wind_files_has_the_same_book_after_every_stamp(moutai, tmp_path):
    day = tickscope.load(write_vendor(moutai.replay.feed, tmp_path, "wind"))
    stamps = np.unique(moutai.replay.events.time)
    ours, theirs = (each.replay.depth(each.replay.position_at(stamps), 10) for each in (day, moutai))
    assert day.replay.feed.ordering == "per_stream"
    np.testing.assert_equal(tuple(ours), tuple(theirs))
    assert errors(day) == []


def test_600519_in_chinese_snapshots_shows_the_same_levels(moutai, tmp_path):
    shown = tickscope.load(write_vendor(moutai.replay.feed, tmp_path, "chinese")).replay.snapshots
    true = moutai.replay.snapshots
    assert {
        (time, price.tobytes(), qty.tobytes())
        for time, price, qty in zip(shown.time, shown.price, shown.qty, strict=True)
    } == {
        (time, price.tobytes(), qty.tobytes()) for time, price, qty in zip(true.time, true.price, true.qty, strict=True)
    }


def test_600519_saved_and_loaded_is_unchanged(moutai, tmp_path):
    day = tickscope.load(moutai.save(tmp_path))
    assert differences(day.replay.feed, moutai.replay.feed) == []
    assert day.replay.digest == moutai.replay.digest


@pytest.mark.parametrize(
    ("symbol", "trades", "volume", "opening", "closing"),
    [
        ("600536", 33_553, 12_364_596, (61_090, 51.21), (175_007, 50.73)),
        ("600761.SH", 24_760, 7_916_463, (30_700, 21.30), (14_200, 21.50)),
        ("sh600961", 28_937, 31_330_733, (580_100, 9.11), (312_300, 9.15)),
        ("601825.XSHG", 5_370, 5_185_669, (2_800, 5.48), (25_000, 5.48)),
        (605580, 16_996, 14_222_843, (197_700, 14.56), (327_500, 14.50)),
    ],
)
def test_insight_ticks(real_data, symbol, trades, volume, opening, closing):
    day = tickscope.load(real_data / "insight-sse", symbol=symbol)
    assert (len(day.trades), day.trades["qty"].sum()) == (trades, volume)
    calls = day.trades[day.trades["side"].isna()]
    assert [(call["qty"].sum(), *set(call["price"])) for _, call in calls.groupby("time")] == [opening, closing]
    assert errors(day) == []


def test_insight_snapshots(real_data):
    reading = tickscope.readers.Reading(real_data / "insight-szse")
    assert sum(part.rows.size for part in reading.parts()) == 20_980
    assert len(reading.days()) == 5
    day = tickscope.load(real_data / "insight-szse", symbol=400)
    assert (day.symbol, day.book("15:05").cum_volume, errors(day)) == ("000400", 64_458_834, [])


def test_datayes_shenzhen_snapshots_and_queues(real_data):
    day = tickscope.load(real_data / "datayes-szse")
    shown = day.replay.snapshots
    assert (shown.size, shown.volume[-1], errors(day)) == (5_011, 26_724_709, [])
    short = (shown.shapes() == 1)[:, None] & (shown.orders[:, :, 0] <= 50)
    assert short.sum() > 8000
    np.testing.assert_equal(shown.queue[:].sum(axis=2)[short], shown.qty[:, :, 0][short])


def test_chinese_snapshots(real_data):
    limit_up = tickscope.load(real_data / "szse-002095", date="2016-03-31")
    depth = limit_up.depth(levels=1)
    assert ((depth["bid_price_1"] == 66.55) & depth["ask_price_1"].isna()).any()
    falling = tickscope.load(real_data / "szse-002095" / "002095_20160420.csv")
    last = falling.snapshots.set_index("time")["last_price"].between_time("13:00:58", "13:05:59")
    assert round(1 - last.min() / last.max(), 4) == 0.0496
    assert errors(limit_up) == errors(falling) == []


@pytest.mark.parametrize(("symbol", "steps"), [("AAPL", 998), ("msft", 999)])
def test_lobster_one_step_check(real_data, symbol, steps):
    day = tickscope.load(real_data / "lobster", symbol=symbol)
    assert day.check().summary.loc["book", ["checked", "failed"]].tolist() == [steps, 0]
    assert errors(day) == []
    assert "no independent rebuild" in repr(day)


def test_databento_orders_match_the_reference_book(real_data):
    day = tickscope.load(real_data / "databento", symbol="ARL")
    assert day.check().summary.loc["book", ["checked", "failed"]].tolist() == [3360, 0]
    assert (len(day.trades), errors(day)) == (46, [])


def test_databento_dbn_starts_from_its_snapshot(real_data):
    day = tickscope.load(real_data / "databento" / "esh4-glbx-mdp3-20231225.mbo.dbn.zst")
    assert (day.symbol, str(day.date), errors(day)) == ("ESH4", "2023-12-26", [])
    assert not day.replay.log.outcome.any()
    assert str(day.events["time"].iloc[0].tz_convert("UTC")) == "2023-12-25 00:00:00+00:00"
    before_open, later = day.book("2023-12-25 16:59:59"), day.book("2023-12-25 17:30")
    assert before_open.bids["price"].iloc[0] >= before_open.asks["price"].iloc[0]
    assert later.bids["price"].iloc[0] < later.asks["price"].iloc[0]


def test_databento_decoder_stubs(real_data):
    orders = tickscope.load(real_data / "databento" / "test_data.mbo.v3.dbn.zst")
    levels = tickscope.load(real_data / "databento" / "test_data.mbp-10.v3.dbn.zst")
    assert orders.events["price"].tolist() == [3722.75, 3723.0]
    assert made.levels(levels.book("08:00").bids)[:2] == [(3720.25, 24), (3720.0, 30)]


def test_a_cut_dbn_file_is_refused(real_data, tmp_path):
    whole = pa.input_stream(real_data / "databento" / "test_data.mbo.v3.dbn.zst").read()
    (tmp_path / "cut.dbn").write_bytes(whole[:-9])
    with pytest.raises(tickscope.DataError, match="cut short"):
        tickscope.load(tmp_path / "cut.dbn")


def test_in_house_shenzhen_market_order(real_data):
    shared = {"symbol": "code", "market": "market", "time": "time", "price": "price", "qty": "volume"}
    orders = Layout(
        "orders", shared | {"seq": "order_index", "side": "function_code", "order_type": "order_kind"}, kind="add"
    )
    trades = Layout(
        "trades",
        shared
        | {"seq": "trade_index", "kind": "function_code", "buy_order_id": "bid_order", "sell_order_id": "ask_order"},
    )
    day = tickscope.load(real_data / "szse-000155", layout=[orders, trades])
    fills = day.trades[day.trades["buy_order_id"] == 2546508]
    assert (day.symbol, day.date) == ("000155", None)
    assert (fills["side"].tolist(), set(fills["price"])) == (["buy", "sell", "sell"], {20.82})
    assert (fills["qty"].iloc[0], fills["qty"].sum()) == (200, 700)
    assert made.queue(day.book(fills["time"].iloc[0]), 20.82) == [(2546508, 500)]


def test_in_house_auction(real_data):
    layout = Layout(
        "auction",
        {"symbol": "SecurityID", "date": "Date", "time": "Time", "seq": "ApplSeqNum", "kind": "SourceType"}
        | {"order_type": "Type", "trade_type": "Type", "price": "Price", "qty": "Qty", "side": "BSFlag"}
        | {"buy_order_id": "BuyNo", "sell_order_id": "SellNo"},
        codes={"kind": {0: "add", 1: "trade"}, "trade_type": {0: "trade", 1: "cancel"}},
        price_scale=10_000,
    )
    source = real_data / "szse-auction"
    days = [
        tickscope.load(source, symbol=day.symbol, layout=layout)
        for day in tickscope.readers.symbol_days(source, layout=layout)
    ]
    kinds = np.concatenate([day.replay.events.kind for day in days])
    assert (len(days), (kinds == 1).sum(), (kinds == 3).sum()) == (10, 9_303, 696)
    assert not any(day.replay.log.outcome.any() for day in days)


@pytest.mark.parametrize(("symbol", "trades", "cancels"), [(1, 133_815, 32_996), (600000, 14_872, 0)])
def test_in_house_trades(real_data, symbol, trades, cancels):
    layout = Layout(
        "trades",
        {"symbol": "SecurityID", "market": "Market", "time": "TradeTime", "seq": "ApplSeqNum", "price": "TradePrice"}
        | {"qty": "TradeQty", "trade_type": "ExecType", "aggressor": "TradeBSFlag"}
        | {"buy_order_id": "BidApplSeqNum", "sell_order_id": "OfferApplSeqNum"},
        kind="trade",
    )
    day = tickscope.load(real_data / "szse-trades", symbol=symbol, layout=layout)
    assert (len(day.trades), len(day.events) - len(day.trades), errors(day)) == (trades, cancels, [])


def test_in_house_fund_snapshots(real_data):
    layout = Layout(
        "fund",
        {"symbol": "symbol", "date": "date", "time": "time", "prev_close": "pre_close", "last_price": "last"}
        | {"cum_volume": "volume", "bid_price": "bp{}", "bid_qty": "bv{}", "ask_price": "ap{}", "ask_qty": "av{}"},
    )
    day = tickscope.load(real_data / "sse-etf", layout=layout)
    assert day.replay.snapshots.size + day.replay.repeats.snapshots.size == 8_166
    assert (day.symbol, made.levels(day.book("09:29:55").asks)[1]) == ("510050", (2.356, 363_000))


def test_in_house_ticks_are_never_guessed_at(real_data):
    for folder in ("szse-000155", "szse-auction"):
        with pytest.raises(tickscope.DataError, match=r"tickscope\.Layout\("):
            tickscope.load(real_data / folder)


WIND_DAYS = {
    **{"000004": (1_656, 2_075_600), "000007": (15_481, 12_933_773), "000010": (6_848, 15_068_300)},
    **{"000016": (36_848, 58_060_472), "000020": (25_601, 18_240_102), "000026": (4_613, 3_134_700)},
    **{"000029": (30_481, 13_776_316), "000042": (5_398, 4_410_100), "000048": (19_558, 18_219_451)},
    **{"000055": (5_427, 6_875_600), "600004": (17_391, 11_635_495), "600007": (8_093, 2_980_925)},
    **{"600017": (7_726, 25_997_600), "600032": (9_134, 7_935_188), "600035": (4_730, 7_821_768)},
    **{"600051": (8_697, 4_834_900), "600053": (6_652, 3_584_251), "600055": (4_874, 3_036_640)},
    **{"600057": (52_638, 53_578_347), "600058": (23_491, 29_763_283)},
}


@pytest.mark.parametrize("symbol", WIND_DAYS)
def test_wind_days_pass_every_check(real_data, symbol):
    day = tickscope.load(real_data / "wind", symbol=symbol)
    summary = day.check().summary
    assert (len(day.trades), day.trades["qty"].sum()) == WIND_DAYS[symbol]
    assert summary.loc["book", "checked"] > 500
    assert (summary["failed"].sum(), errors(day)) == (0, [])


@pytest.mark.parametrize(("folder", "symbol"), [("datayes-szse", "000333"), ("datayes-sse", "600519")])
def test_the_other_files_that_datayes_ships_change_nothing(real_data, folder, symbol):
    together = read_feed([real_data / folder, real_data / "datayes-extra"], symbol=symbol)
    assert differences(together, read_feed(real_data / folder)) == []


@pytest.mark.parametrize("name", ["snapshot.csv", "20230201_OrderQueue.csv"])
@pytest.mark.parametrize("how", ["reversed", "sorted"])
def test_600519_with_one_file_newest_first(real_data, moutai, name, how):
    files = {file.name: file for file in (real_data / "datayes-sse" / "20230201").iterdir()}
    rows = pd.read_csv(files[name])
    files[name] = rows[::-1] if how == "reversed" else rows.sort_values("UpdateTime", ascending=False, kind="stable")
    day = tickscope.load(files, date=moutai.date)
    assert (day.replay.digest, errors(day)) == (moutai.replay.digest, [])
    assert day.check().summary["failed"].sum() == 0


def test_600519_with_prices_that_went_through_float32(real_data, moutai):
    frames = [pd.read_csv(file) for file in sorted((real_data / "datayes-sse" / "20230201").iterdir())]
    for frame in frames:
        prices = [name for name in frame if "Price" in name]
        frame[prices] = frame[prices].astype("float32").astype("float64")
    day = tickscope.load(frames, date=moutai.date)
    assert (day.replay.digest, day.replay.instrument, errors(day)) == (
        moutai.replay.digest,
        moutai.replay.instrument,
        [],
    )


def test_two_lobster_extracts_of_one_day_are_refused(real_data):
    with pytest.raises(tickscope.DataError, match="several LOBSTER extracts"):
        tickscope.load(real_data / "lobster-days")
