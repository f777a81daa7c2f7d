"""QMT's frames, written from Wind's files by its published description."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests.readers.files import SAMPLES, errors


def wind_table(archive, symbol, stream):
    with zipfile.ZipFile(archive) as files:
        name = next(name for name in files.namelist() if symbol in name and stream in name)
        rows = pd.read_csv(
            files.open(name), encoding="gb18030", dtype={"委托类型": str, "成交代码": str}, index_col=False
        )
    stamps = pd.to_datetime(rows["自然日"].astype(str) + rows["时间"].astype(str).str.zfill(9), format="%Y%m%d%H%M%S%f")
    return rows.assign(time=stamps.dt.tz_localize("Asia/Shanghai").dt.as_unit("ms").astype("int64"))


def as_qmt(archive, symbol, level_sizes=lambda shares: shares / 100):
    """l2order, l2transaction and l2quote."""
    orders, trades, quotes = (wind_table(archive, symbol, stream) for stream in ("逐笔委托", "逐笔成交", "行情"))
    orders = orders[orders["委托代码"].isin(["B", "S"]) & (orders["委托类型"] != "S")]
    l2order = {"time": orders["time"], "price": orders["委托价格"] / 1e4, "volume": orders["委托数量"]}
    l2order |= {"entrustNo": orders["交易所委托号"], "entrustType": orders["委托类型"].map({"1": 7, "U": 6}).fillna(1)}
    l2order |= {"entrustDirection": 1 + (orders["委托代码"] == "S") + 2 * (orders["委托类型"] == "D")}
    flags = np.where(trades["成交代码"] == "C", 3, trades["BS标志"].map({"B": 1, "S": 2}).fillna(0))
    l2transaction = {"time": trades["time"], "price": trades["成交价格"] / 1e4, "volume": trades["成交数量"]}
    l2transaction |= {"amount": trades["成交价格"] / 1e4 * trades["成交数量"], "tradeIndex": trades["成交编号"]}
    l2transaction |= {"buyNo": trades["叫买序号"], "sellNo": trades["叫卖序号"], "tradeType": 0, "tradeFlag": flags}
    l2quote = {"time": quotes["time"], "lastPrice": quotes["成交价"] / 1e4, "lastClose": quotes["前收盘"] / 1e4}
    l2quote |= {
        "amount": quotes["当日成交额"],
        "volume": quotes["当日累计成交量"] // 100,
        "openInt": 0,
        "stockStatus": 0,
    }
    l2quote |= {"pvolume": quotes["当日累计成交量"], "transactionNum": quotes["成交笔数"]}
    for side, word in (("bid", "买"), ("ask", "卖")):
        l2quote[f"{side}Price"] = (quotes.filter(regex=f"^申{word}价").to_numpy() * 1e-4).tolist()
        l2quote[f"{side}Vol"] = level_sizes(quotes.filter(regex=f"^申{word}量").to_numpy()).tolist()
    return [pd.DataFrame(columns) for columns in (l2order, l2transaction, l2quote)]


def books(day):
    return day.depth(10, "1s").drop(columns="position").set_index("time")


@pytest.mark.parametrize(
    ("symbol", "level_sizes", "proves_levels"),
    [
        ("000029.SZ", lambda shares: shares / 100, True),
        ("600035.SH", lambda shares: shares, True),
        ("600035.SH", lambda shares: (shares + 50) // 100, False),
    ],
    ids=["exact lots", "shares", "rounded lots"],
)
def test_real_days_give_the_same_book_at_every_second_as_from_wind(real_data, symbol, level_sizes, proves_levels):
    archive = real_data / "wind" / "20251209" / f"{symbol}.zip"
    day = tickscope.load([{symbol: frame} for frame in as_qmt(archive, symbol, level_sizes)])
    pd.testing.assert_frame_equal(books(day), books(tickscope.load(archive)))
    checked = day.check().summary["checked"]
    assert (errors(day), checked["cum_volume"] > 500, checked["book"] > 500) == ([], True, proves_levels)


@pytest.mark.parametrize(("symbol", "venue"), [("609999.SH", "SSE"), ("009999.SZ", "SZSE")])
def test_frames_without_a_symbol_tell_their_exchange_by_their_cancels(symbol, venue):
    day = tickscope.load(as_qmt(SAMPLES / "wind" / "20240301.zip", symbol))
    assert (day.replay.instrument.venue, errors(day)) == (venue, [])
    assert day.check().summary.loc["book", "checked"] > 500


def ticks():
    rows = {"time": [1709256603000, 1709256606000], "lastPrice": [10.0, 10.010000000000002], "lastClose": 9.9}
    rows |= {"amount": [15000.0, 20055.0], "volume": [15, 20], "pvolume": [1500, 2005], "stockStatus": 0, "openInt": 13}
    rows |= {"bidPrice": [[10.0, 9.99, 0, 0, 0]] * 2, "bidVol": [[100, 7, 0, 0, 0]] * 2, "transactionNum": 0}
    rows |= {"askPrice": [[10.010000000000002, 0, 0, 0, 0]] * 2, "askVol": [[3, 0, 0, 0, 0]] * 2}
    return pd.DataFrame(rows, ["20240301093003", "20240301093006"])


def test_five_level_ticks_count_in_lots_as_a_dict_or_a_file(tmp_path):
    ticks().to_csv(tmp_path / "600000.SH.csv")
    several = {"600000.SH": ticks(), "000001.SZ": ticks(), "000002.SZ": pd.DataFrame()}
    for day in tickscope.load(several, symbol="600000"), tickscope.load(tmp_path):
        book = day.book("09:30:06")
        assert (day.symbol, book.cum_volume, book.bids["qty"].tolist()) == ("600000", 2005, [10_000, 700])
        assert (book.asks["price"][0], errors(day)) == (10.01, [])
        assert "not been tried on a real file" in str(day)
    assert tickscope.load(ticks().drop(columns="pvolume")).book("09:30:06").cum_volume == 2000


def test_a_future_counts_contracts_and_its_open_interest_is_no_phase():
    day = tickscope.load({"rb2405.SF": ticks().assign(openInt=17, pvolume=0, amount=[1500, 2000.5])})
    book = day.book("09:30:06")
    assert (day.replay.instrument.venue, book.phase, book.cum_volume, book.bids["qty"][0]) == (
        "SHFE",
        "continuous",
        20,
        100,
    )
