"""What a release stored opens whole today. make.py wrote the files, with that release; never write them again."""

import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pytest

import tickscope
from tests import made
from tests.batch.markets import contents
from tests.released.make import VENDOR_FILES, report

RELEASE = Path(__file__).parent / "0.1.0"
REPORTS = json.loads((RELEASE / "reports.json").read_text(encoding="utf-8"))
each_day = pytest.mark.parametrize("symbol", VENDOR_FILES)


def assert_as_released(day):
    """The release kept a LOBSTER level that had left the file's view: the offer at 10.02. Only that has gone."""
    shown, released = report(day), REPORTS[day.symbol]
    if day.symbol == "LOBS":
        assert released["book"][1] == [[10.01, 50], [10.02, 300]]
        released = released | {"book": [released["book"][0], [[10.01, 50]]], "digest": shown["digest"]}
    assert shown == released


def assert_verifies(day, baseline):
    assert day.verify(baseline).changed == (["engine", "digest"] if day.symbol == "LOBS" else [])


@each_day
def test_a_stored_day_is_what_the_release_showed(symbol):
    day = tickscope.load(RELEASE / "store", symbol=symbol)
    assert_as_released(day)
    assert_verifies(day, RELEASE / "baselines" / f"{symbol}.json")


@each_day
def test_a_saved_day_is_what_the_release_showed(symbol):
    day = tickscope.load(RELEASE / "saved" / symbol)
    assert_as_released(day)
    assert_verifies(day, RELEASE / "baselines" / f"{symbol}-saved.json")


@each_day
def test_the_vendors_files_still_match_their_baseline_and_case(symbol, tmp_path):
    day = tickscope.load(RELEASE / "vendor" / symbol)
    assert_verifies(day, RELEASE / "baselines" / f"{symbol}.json")
    case = day.case(shutil.copy(RELEASE / "cases" / f"{symbol}.yaml", tmp_path))
    [note] = case.notes
    assert (case.mismatch, note.exact, note.position) == (None, True, day.trades["position"][0])


def test_a_store_is_scanned_as_it_is_and_takes_more_days(tmp_path):
    store = shutil.copytree(RELEASE / "store", tmp_path / "store")
    assert tickscope.scan(store, "health", workers=0)["ok"].tolist() == [True] * len(REPORTS)
    assert contents(store) == contents(RELEASE / "store")

    rows = {"symbol": "NEW", "ex_time": "2024-03-01 10:00:00", "type": 1, "side": "B", "price": 5, "volume": 7}
    assert tickscope.convert(pd.DataFrame([rows]), store)["status"].tolist() == ["added"]
    for symbol in VENDOR_FILES:
        assert tickscope.convert(RELEASE / "vendor" / symbol, store)["status"].tolist() == ["unchanged"], symbol
        assert_as_released(tickscope.load(store, symbol=symbol))

    assert json.loads((store / "tickscope-store.json").read_bytes())["version"] == 2
    assert contents(store / "events").items() > contents(RELEASE / "store" / "events").items()

    # Other tools need the old files and the new to have the same columns.
    events = sum(len(seen["times"]) for seen in REPORTS.values()) + 1
    for table, count in (("events", events), ("days", len(REPORTS) + 1)):
        in_duckdb = duckdb.sql(f"select * from '{store.as_posix()}/{table}/*/*.parquet'").fetchall()
        assert len(pd.read_parquet(store / table)) == len(pl.read_parquet(store / table)) == len(in_duckdb) == count


def test_a_store_with_queues_and_phases():
    """A simulated day: sell 300 at 10.02, buy 200 at 10.00, buy 100 at 10.02."""
    day = tickscope.load(Path(__file__).parent / "first_store")
    book = day.book("15:00")
    assert (day.symbol, str(day.date), day.replay.feed.simulated) == ("009999", "2024-03-01", True)
    assert (made.levels(book.bids), made.levels(book.asks)) == ([(10.0, 200)], [(10.02, 200)])
    assert (book.last_price, book.cum_volume) == (10.02, 100)
    assert day.check().ok and day.check().health.passed == 1
