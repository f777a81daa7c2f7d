"""What goes into a store comes out the same, in tickscope and in other tools."""

import json
import shutil
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import tickscope
from data_samples.vendors import write_vendor
from tests import made
from tickscope.batch import spill
from tickscope.batch.store import read_feed as stored_feed
from tickscope.readers import read_feed


def assert_same_feed(ours, theirs):
    for name in ("events", "snapshots"):
        for field, values in getattr(theirs, name)._asdict().items():
            np.testing.assert_array_equal(getattr(getattr(ours, name), field), values, field, strict=True)
    assert replace(ours, events=None, snapshots=None) == replace(theirs, events=None, snapshots=None)


@pytest.mark.parametrize(
    "source",
    ["datayes-sse", "datayes-szse", "insight-sse", "szse-002095", "lobster", "databento/mbo.csv", "databento/mbp.csv"],
)
def test_real_days_come_back_in_every_column(real_data, tmp_path, source):
    done = tickscope.convert(real_data / source, tmp_path)
    assert set(done["status"]) == {"added"}
    symbol, date = done.iloc[-1][["symbol", "date"]]
    assert_same_feed(stored_feed(tmp_path, symbol, date), read_feed(real_data / source, symbol=symbol, date=date))


@pytest.mark.parametrize("vendor", ["datayes", "datayes-merged", "wind", "insight"])
def test_a_faulty_day_has_the_same_digest_and_findings_from_the_store(tmp_path, vendor):
    feed = tickscope.simulate("dive", 1500, style="shanghai").replay.feed
    lost = np.flatnonzero(feed.events.of(made.Kind.TRADE))[60]
    feed = replace(feed, events=feed.events.take(np.arange(feed.events.size) != lost))
    files = write_vendor(feed, tmp_path / "20240301", vendor)
    tickscope.convert(files, tmp_path / "store")
    direct, stored = tickscope.load(files), tickscope.load(tmp_path / "store")
    assert stored.digest == direct.digest
    assert direct.check().findings["line"].notna().any() and not direct.check().ok
    assert stored.check().to_dict() == direct.check().to_dict()


def test_rows_keep_their_order_through_many_small_spills(market, tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "HELD_BYTES", 1)
    frames = [pd.read_csv(path, dtype=str) for path in sorted((market / "20240301").glob("*6_3*"))]
    pieces = [frame[start : start + 400] for frame in frames for start in range(0, len(frame), 400)]
    tickscope.convert(pieces, tmp_path, date="2024-03-01")
    assert_same_feed(stored_feed(tmp_path, 3), read_feed(pieces, symbol=3, date="2024-03-01"))


def test_pandas_duckdb_and_polars_read_the_store_as_it_is(market, store):
    trades = pd.read_csv(market / "20240304" / "simulated_mdl_6_36_0.csv").query("SecurityID == 2 and ExecType == 70")
    expected = (trades["LastPx"] * trades["LastQty"]).sum()

    events = pd.read_parquet(store / "events", filters=[("date", "==", "2024-03-04"), ("symbol", "==", "000002")])
    ours = events[events["kind"] == "trade"]
    assert (ours["price"] * ours["qty"]).sum() == pytest.approx(expected)
    assert ours["time"].iloc[0] == pd.Timestamp(f"2024-03-04 {trades['TransactTime'].iloc[0]}")
    assert ours["buy_order_id"].tolist() == trades["BidApplSeqNum"].tolist()
    assert events["order_id"].dtype == "Int64"

    where = "date = '2024-03-04' and symbol = '000002' and kind = 'trade'"
    query = f"select sum(price * qty) from '{store.as_posix()}/events/*/*.parquet' where {where}"
    assert duckdb.sql(query).fetchall()[0][0] == pytest.approx(expected)

    ours = pl.scan_parquet(store / "events").filter(date=pl.date(2024, 3, 4), symbol="000002", kind="trade")
    assert ours.select((pl.col("price") * pl.col("qty")).sum()).collect().item() == pytest.approx(expected)

    written = pd.read_csv(market / "20240304" / "simulated_mdl_6_28_0.csv")
    query = f"select max(bid_price[1]), count(*) from '{store.as_posix()}/snapshots/*/*.parquet'"
    assert duckdb.sql(query).fetchall()[0] == (written["BidPrice1"].max(), 2 * len(written))
    for table, rows in (("snapshots", 2 * len(written)), ("days", 8)):
        assert len(pd.read_parquet(store / table)) == len(pl.read_parquet(store / table)) == rows


def test_opening_a_day_needs_no_other_days_files(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    for path in copy.rglob("0*.parquet"):
        if (path.parent.name, path.stem) != ("date=2024-03-04", "000003"):
            path.unlink()
    day = tickscope.load(copy, symbol="sz000003", date=20240304)
    assert (day.symbol, str(day.date), day.check().ok) == ("000003", "2024-03-04", True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"4 symbols \(000001, 000002, 000003, 000004\) on 2 dates .* Choose one"),
        ({"symbol": 1}, "000001 on 2 dates"),
        ({"symbol": 600519}, "nothing for 600519. It holds 4 symbols"),
        ({"symbol": 1, "date": "2024-03-02"}, "nothing for 1 on 2024-03-02"),
    ],
)
def test_an_unclear_or_absent_day_is_told_what_there_is(store, options, message):
    with pytest.raises(tickscope.DataError, match=message):
        tickscope.load(store, **options)


def test_a_newer_format_is_refused_and_left_alone(market, store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    marker = copy / "tickscope-store.json"
    assert json.loads(marker.read_text(encoding="utf-8")) == {"format": "tickscope store", "version": 2}
    marker.write_text('{"format": "tickscope store", "version": 3}', encoding="utf-8")
    for call in (
        tickscope.load,
        lambda path: tickscope.scan(path, "dives"),
        lambda path: tickscope.convert(market, path),
    ):
        with pytest.raises(tickscope.DataError, match=r"format version 3.*Upgrade tickscope"):
            call(copy)


def test_a_damaged_or_swapped_file_is_refused_and_can_be_converted_again(market, store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    folder = copy / "events" / "date=2024-03-01"
    data = bytearray((folder / "000001.parquet").read_bytes())
    data[1500] ^= 1
    (folder / "000001.parquet").write_bytes(data)
    shutil.copy(folder / "000004.parquet", folder / "000002.parquet")
    for symbol in (1, 2):
        with pytest.raises(tickscope.DataError, match=f"00000{symbol}.parquet.*overwrite=True"):
            tickscope.load(copy, symbol=symbol, date="2024-03-01")
    tickscope.convert(market, copy, date="2024-03-01", overwrite=True)
    assert all(tickscope.load(copy, symbol=symbol, date="2024-03-01").check().ok for symbol in (1, 2))


def test_any_symbol_gets_a_file_of_its_own_inside_the_store(tmp_path):
    symbols = ["../../UP", "BTC/USD", "BTC_USD", "CON", "贵州茅台", "X" * 300]
    rows = {"ex_time": "2024-03-01 10:00:00", "type": 1, "side": "B", "volume": 100, "order_id": 1}
    tickscope.convert(pd.DataFrame({"symbol": symbols, "price": range(1, 7), **rows}), tmp_path / "a" / "store")
    assert len(list((tmp_path / "a" / "store" / "events" / "date=2024-03-01").iterdir())) == 6
    for price, symbol in enumerate(symbols, 1):
        day = tickscope.load(tmp_path / "a" / "store", symbol=symbol)
        assert (day.symbol, made.levels(day.book("10:00").bids)) == (symbol, [(price, 100)])
