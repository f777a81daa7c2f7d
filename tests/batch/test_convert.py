"""Adding to a store, bad input, and kills."""

import gzip
import os
import random
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import filelock
import pytest

import tickscope
from data_samples.vendors import write_vendor
from tests.batch.markets import ORDERS, SNAPSHOTS, TRADES, contents, edit_lines, small_feeds, small_market
from tickscope.batch import conversion
from tickscope.batch.selection import Selection
from tickscope.batch.store import Store, is_store
from tickscope.scanning import FailedDaysWarning


def tables(store):
    return {name: data for name, data in contents(store).items() if not name.startswith(".")}


def digests(store):
    if not is_store(store):
        return {}
    return {day: tickscope.Day(Store.open(store).feed(day)).digest for day in Store.open(store).days(Selection())[0]}


def test_dates_and_symbols_added_bit_by_bit_make_the_same_store(market, store, tmp_path):
    before = contents(market)
    assert len(tickscope.convert(market / "20240304", tmp_path, symbol=[2, "000004.SZ"])) == 2
    assert len(tickscope.convert(market, tmp_path, end="2024-03-03")) == 4
    done = tickscope.convert(market / "20240304", tmp_path)
    assert done["status"].tolist() == ["added", "unchanged", "added", "unchanged"]
    assert tables(tmp_path) == tables(store)
    assert contents(market) == before


def test_finished_dates_are_not_read_again_unless_they_changed_or_went(market, tmp_path, monkeypatch):
    source, store = shutil.copytree(market, tmp_path / "files"), tmp_path / "store"
    (source / "README.txt").write_text("From the vendor.", encoding="utf-8")
    (source / "20240302").mkdir()
    read, real = [], conversion.partitioned

    def spy(reading, *more):
        read.append(reading.files[0][1].parent.name)
        return real(reading, *more)

    monkeypatch.setattr(conversion, "partitioned", spy)
    tickscope.convert(source, store)
    small_market(source / "20240305")
    assert tickscope.convert(source, store)["status"].tolist() == ["unchanged"] * 8 + ["added"] * 4
    assert read == ["20240301", "20240304", "20240305"]
    os.utime(source / "20240301" / ORDERS, (0, 0))
    shutil.rmtree(store / "events" / "date=2024-03-05")
    assert tickscope.convert(source, store)["status"].tolist() == ["unchanged"] * 8 + ["added"] * 4
    assert read[3:] == ["20240301", "20240305"]


def test_files_named_for_dates_that_they_do_not_hold_are_read_together(tmp_path):
    files = write_vendor(small_feeds()[0], tmp_path / "files" / "fetched-20250101", "insight")
    (tmp_path / "files" / "fetched-20250102").mkdir()
    (files / "trans.csv").rename(tmp_path / "files" / "fetched-20250102" / "trans.csv")
    assert tickscope.convert(tmp_path / "files", tmp_path / "store")["status"].tolist() == ["added"]
    assert tickscope.load(tmp_path / "store").digest == tickscope.load(tmp_path / "files").digest


def test_different_data_for_a_stored_day_replaces_it_only_when_asked(market, store, tmp_path):
    copy, snapshots = shutil.copytree(store, tmp_path / "copy"), market / "20240301" / "simulated_mdl_6_28_0.csv"
    with pytest.raises(tickscope.DataError, match="different data for this day, and keeps it"):
        tickscope.convert(snapshots, copy)
    assert contents(copy) == contents(store)
    assert tickscope.convert(snapshots, copy, symbol=1, overwrite=True)["status"].tolist() == ["replaced"]
    assert tickscope.load(copy, symbol=1, date="2024-03-01").events.empty
    assert set(tables(store)) - set(tables(copy)) == {"events/date=2024-03-01/000001.parquet"}


def test_only_a_store_or_an_empty_folder_outside_the_source_is_written_to(market, store, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine", encoding="utf-8")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(FileExistsError, match="not a tickscope store"):
            tickscope.convert(market, target)
    with pytest.raises(ValueError, match="outside the source"):
        tickscope.convert(market, market / "store")
    with pytest.raises(ValueError, match="is a store already"):
        tickscope.convert(store, tmp_path / "second")
    with pytest.raises(tickscope.DataError, match="no such file"):
        tickscope.convert(tmp_path / "absent", tmp_path / "second")
    assert contents(tmp_path) == {"thesis.txt": b"mine"} and not (market / "store").exists()


def test_two_conversions_do_not_write_at_once(market, store):
    with filelock.FileLock(store / ".lock"), pytest.raises(BlockingIOError, match="Another conversion"):
        tickscope.convert(market, store)


def test_files_without_a_date_need_one(market, tmp_path):
    files = shutil.copytree(market / "20240301", tmp_path / "files")
    with pytest.raises(tickscope.DataError, match='Pass date="YYYY-MM-DD"'):
        tickscope.convert(files, tmp_path / "store")
    assert tickscope.convert(files, tmp_path / "store", date="2024-03-08")["date"].eq("2024-03-08").all()


def test_a_damaged_file_fails_its_date_until_it_is_mended(market, store, tmp_path):
    source, target = shutil.copytree(market, tmp_path / "files"), tmp_path / "store"
    edit_lines(source / "20240301" / TRADES, lambda lines: lines.insert(900, lines[900].replace(":", "?")))
    with pytest.warns(FailedDaysWarning, match=f"4 of 8 days were not converted:\n  000001 on 2024-03-01: {TRADES}"):
        done = tickscope.convert(source, target)
    assert done["status"].tolist() == ["failed"] * 4 + ["added"] * 4
    with pytest.raises(tickscope.DataError, match=r"could not be converted.*line 901"):
        tickscope.load(target, symbol=1, date="2024-03-01")
    with pytest.warns(FailedDaysWarning, match="4 of 8 days failed"):
        assert len(tickscope.scan(target, "health", workers=0)) == 4
    shutil.copy(market / "20240301" / TRADES, source / "20240301")
    tickscope.convert(source, target)
    assert tables(target) == tables(store)


BAD_DOWNLOADS = {
    "empty": lambda good: b"",
    "header only": lambda good: good.splitlines(keepends=True)[0],
    "error page": lambda good: b"<!DOCTYPE html>\n<html><body><h1>502 Bad Gateway</h1></body></html>\n",
    "gzip": gzip.compress,
}


@pytest.mark.parametrize("name", [ORDERS, SNAPSHOTS])
@pytest.mark.parametrize("bad", BAD_DOWNLOADS)
def test_a_day_with_a_bad_download_is_not_added_and_the_good_one_then_is(market, store, tmp_path, bad, name):
    source, target = shutil.copytree(market / "20240301", tmp_path / "20240301"), tmp_path / "store"
    good = (source / name).read_bytes()
    (source / name).write_bytes(BAD_DOWNLOADS[bad](good))
    for _ in range(2):
        with pytest.raises(tickscope.DataError, match=name):
            tickscope.convert(source, target)
    assert not (target / "events").exists()
    (source / name).write_bytes(good)
    assert tickscope.convert(source, target)["status"].tolist() == ["added"] * 4
    assert tables(target).items() <= tables(store).items()


def test_a_damaged_file_of_one_symbol_fails_that_symbol_alone(market, tmp_path):
    for symbol in ("000001", "000002"):
        feed = tickscope.load(market / "20240301", symbol=symbol).replay.feed
        folder = write_vendor(feed, tmp_path / "20240301" / f"{symbol}.SZ", "insight")
    edit_lines(folder / "trans.csv", lambda lines: lines.insert(9, lines[9].replace(":", "?")))
    (tmp_path / "20240301" / "000003.SZ.zip").write_bytes(b"PK cut short")
    with pytest.warns(FailedDaysWarning):
        done = tickscope.convert(tmp_path / "20240301", tmp_path / "store")
    assert done.set_index("symbol")["status"].to_dict() == {"000001": "added", "000002": "failed", "000003": "failed"}


def test_a_date_whose_files_are_of_no_known_layout_is_reported(market, tmp_path):
    source = shutil.copytree(market, tmp_path / "files")
    (source / "20240305").mkdir()
    (source / "20240305" / "ticks.csv").write_text("a,b,c\n1,2,3\n", encoding="utf-8")
    with pytest.warns(FailedDaysWarning, match="all symbols on 2024-03-05: ticks.csv"):
        tickscope.convert(source, tmp_path / "store")
    with pytest.warns(FailedDaysWarning, match="all symbols on 2024-03-05"):
        assert len(tickscope.scan(tmp_path / "store", "health", symbol=1, workers=0)) == 2


class Killed(BaseException):
    pass


def test_a_conversion_stopped_at_any_rename_shows_only_whole_days_and_resumes(market, tmp_path, monkeypatch):
    """It adds to a date that the store has, and then a new date."""
    store, start, real = tmp_path / "whole", tmp_path / "start", Path.replace
    market = [*market.glob("*/*_6_3*"), *market.glob("*/*_28_0*")]
    convert = partial(tickscope.convert, market, symbol=[1, 2])
    convert(store), convert(start, symbol=2, date="2024-03-01")
    whole = digests(store)
    for stop in range(100):
        target, left = shutil.copytree(start, tmp_path / str(stop)), [stop]

        def replace(path, to, left=left):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return real(path, to)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            try:
                convert(target)
                break
            except Killed:
                pass
        found = digests(target)
        assert found.items() <= whole.items() and len(found) in (1, 2, 4)
        convert(target)
        assert tables(target) == tables(store) and not Store.open(target).unfinished
    assert 10 < stop < 99


_KILLED = """
import os, sys, tickscope
source, store, left = sys.argv[1], sys.argv[2], [int(sys.argv[3])]
def count(event, arguments):
    if event in ("open", "os.rename", "os.mkdir", "os.rmdir") and str(arguments[0]).startswith(store):
        left[0] -= 1
        if left[0] == 0:
            os._exit(9)
sys.addaudithook(count)
tickscope.convert(source, store)
"""


def test_a_process_killed_at_random_points_and_run_again_equals_an_unbroken_one(market, store, tmp_path):
    target, chance, codes = tmp_path.resolve() / "store", random.Random(8), []
    for _ in range(3):
        command = [sys.executable, "-c", _KILLED, str(market), str(target), str(chance.randint(3, 60))]
        codes.append(subprocess.run(command, check=False).returncode)
        assert digests(target).items() <= digests(store).items()
    assert codes.count(9) >= 2 and set(codes) <= {0, 9}
    tickscope.convert(market, target)
    assert contents(target) == contents(store)


def test_a_scan_warns_of_an_unfinished_conversion(store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    (copy / ".converting").mkdir()
    with pytest.warns(FailedDaysWarning, match="has not finished"):
        tickscope.scan(copy, "dives", workers=0)
