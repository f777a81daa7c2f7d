"""Gaps are recorded where a source holds whole channels, and nowhere else."""

import pandas as pd
import pytest

import tickscope
from data_samples.vendors import write_vendor
from tests.batch.markets import ORDERS, TRADES, small_market
from tickscope.batch import channels


def keep_rows(folder, condition):
    for name in (ORDERS, TRADES):
        table = pd.read_csv(folder / name, dtype={"SecurityID": str})
        table.query(condition).to_csv(folder / name, index=False)


@pytest.fixture
def files(tmp_path):
    return small_market(tmp_path / "20240301")


def test_a_clean_market_has_no_gaps_and_no_findings(store):
    health = tickscope.scan(store, "health", workers=0)
    assert health["ok"].all() and health["gaps"].eq(0).all() and not (store / "gaps").exists()


@pytest.mark.parametrize("block_bits", [22, 10])
def test_lost_numbers_reach_every_symbol_of_their_channel(files, tmp_path, monkeypatch, block_bits):
    monkeypatch.setattr(channels, "_BLOCK_BITS", block_bits)
    rows = pd.concat(pd.read_csv(files / name) for name in (ORDERS, TRADES)).query("ChannelNo == 2012")
    stamps = rows.set_index("ApplSeqNum")["TransactTime"]
    keep_rows(files, "not (ChannelNo == 2012 and (1020 <= ApplSeqNum <= 1030 or ApplSeqNum == 2000))")
    assert tickscope.convert(files, tmp_path / "store")["gaps"].tolist() == [0, 0, 2, 2]
    day = tickscope.load(tmp_path / "store", symbol=4)
    assert [gap[:2] for gap in day.replay.feed.gaps] == [(1020, 1030), (2000, 2000)]
    assert "missing" in set(day.check().timeline["state"])
    assert day.check().findings["message"].str.contains("1020 to 1030 are missing from this symbol's channel").any()
    first = pd.read_parquet(tmp_path / "store" / "gaps").iloc[0]
    assert [first["start"], first["end"]] == [pd.Timestamp(f"2024-03-01 {stamps[seq]}") for seq in (1019, 1031)]


def test_a_whole_channel_adds_its_gaps_to_a_symbol_that_was_converted_alone(files, tmp_path):
    keep_rows(files, "ApplSeqNum != 2000")
    assert tickscope.convert(files, tmp_path / "store", symbol=1)["gaps"].tolist() == [0]
    assert tickscope.convert(files, tmp_path / "store")["gaps"].tolist() == [1] * 4
    assert tickscope.convert(files, tmp_path / "store", symbol=1)["gaps"].tolist() == [1]


@pytest.mark.parametrize("kept", ["SecurityID in ('000001', '000002')", "SecurityID != '000001'"])
def test_symbols_cut_from_a_channel_leave_no_gaps(tmp_path, kept):
    files = small_market(tmp_path / "20240301", copies=6)
    keep_rows(files, kept)
    assert tickscope.convert(files, tmp_path / "store")["gaps"].eq(0).all()


def test_a_trade_file_alone_has_no_gaps(files, tmp_path):
    assert tickscope.convert(files / TRADES, tmp_path / "store")["gaps"].eq(0).all()


def test_symbols_that_each_count_for_themselves_share_no_gaps(tmp_path):
    days = [tickscope.Exchange(symbol) for symbol in ("000001", "000002")]
    for exchange, orders in zip(days, (30, 60), strict=True):
        for _ in range(orders):
            exchange.limit("buy", 10, 100)
    files = write_vendor([exchange.feed() for exchange in days], tmp_path / "20240301", "datayes")
    table = pd.read_csv(files / "mdl_6_33_0.csv")
    table["ApplSeqNum"] = table.groupby("SecurityID").cumcount() + 1
    table["TransactTime"] = table["TransactTime"].str[:-2] + "10"
    table.query("ApplSeqNum != 50").to_csv(files / "mdl_6_33_0.csv", index=False)
    assert tickscope.convert(files, tmp_path / "store")["gaps"].tolist() == [0, 0]
