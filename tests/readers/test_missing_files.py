"""A file that ought to be data is read, or fails by name. Anything else in a folder is passed over."""

import gzip
import os
import shutil
import stat
from pathlib import Path

import pytest

import tickscope
from tests.readers.files import NATIVE, SAMPLES, differences, errors, write
from tickscope import DataError
from tickscope.readers import read_feed
from tickscope.writers import native

ORDERS, TRADES = "simulated_mdl_4_19_0.csv", "simulated_Transaction.csv"
HARMS = {
    "empty": lambda data: b"",
    "blank lines": lambda data: b"\r\n\r\n",
    "zeros": lambda data: bytes(4096),
    "header alone": lambda data: data[: data.index(b"\n") + 1],
    "cut in the header": lambda data: data[:30],
    "no header": lambda data: data[data.index(b"\n") + 1 :],
    "web page": lambda data: b"<!DOCTYPE html>\n<html><body>Sorry, try again, later</body></html>\n",
    "json": lambda data: b'{"code": 403, "error": "expired", "id": 7}\n',
    "message": lambda data: b"403 Forbidden\n",
    "message with a comma": lambda data: b"Error,code\nAccessDenied,403\n",
    "sentences": lambda data: b"Sorry, your session has ended, for now.\nLog in again.\n",
    "message in Chinese": lambda data: "登录已过期\n请联系管理员\n".encode(),
    "gzip": gzip.compress,
}


@pytest.fixture
def folder(tmp_path):
    return Path(shutil.copytree(SAMPLES / "datayes" / "20240301", tmp_path / "data" / "20240301"))


@pytest.fixture(scope="module")
def clean():
    return read_feed(SAMPLES / "datayes", symbol=609999)


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", [ORDERS, TRADES, "simulated_MarketData.csv"])
def test_a_data_file_that_cannot_be_read_fails_the_load_by_name(folder, name, harm):
    (folder / name).write_bytes(HARMS[harm]((folder / name).read_bytes()))
    with pytest.raises(DataError) as caught:
        read_feed(folder, symbol=609999)
    assert caught.value.file == name


@pytest.mark.parametrize("harm", ["empty", "header alone", "web page"])
def test_a_failed_download_is_not_stored_and_the_good_one_then_is(folder, tmp_path, clean, harm):
    good = (folder / ORDERS).read_bytes()
    (folder / ORDERS).write_bytes(HARMS[harm](good))
    with pytest.raises(DataError, match=ORDERS):
        tickscope.convert(folder, tmp_path / "store", symbol=609999, progress=False)
    (folder / ORDERS).write_bytes(good)
    tickscope.convert(folder, tmp_path / "store", symbol=609999, progress=False)
    assert len(tickscope.load(tmp_path / "store", symbol=609999).events) == clean.events.size


def test_other_files_are_passed_over(folder, clean):
    write(folder, "README.txt", "Downloaded on Friday, by the desk.")
    write(folder, "trade notes.txt", "Look at the open.")
    (folder / "trades.xlsx").write_bytes(b"PK\x03\x04")
    write(folder, "index.html", "<html></html>")
    write(folder, "watchlist.csv", "code", "609999")
    write(folder, "tickers.csv", "code,name", "609999,Demo")
    write(folder, "pnl.csv", "day,profit,fees")
    (folder / "notes.csv").touch()
    (folder / "simulated_mdl_6_33_0.csv").write_text((folder / "simulated_mdl_6_33_0.csv").read_text().split("\n")[0])
    assert differences(read_feed(folder, symbol=609999), clean) == []


def test_a_stream_that_is_only_there_in_a_format_that_cannot_be_opened_fails_by_name(folder):
    (folder / ORDERS).unlink()
    (folder / "orders.rar").write_bytes(b"Rar!\x1a\x07\x01")
    with pytest.raises(DataError, match=r"orders\.rar: it is a RAR archive"):
        read_feed(folder, symbol=609999)


def test_a_suspended_symbol_may_have_files_without_rows(tmp_path):
    header = "symbol,ex_time,last_price,cum_volume,bid_price_1,bid_volume_1,ask_price_1,ask_volume_1"
    write(tmp_path, "snapshots.csv", header, "600000,09:30:03,0,0,,,,")
    write(tmp_path, "orders.csv", NATIVE)
    (tmp_path / "trades.csv").touch()
    assert "without rows: orders.csv, trades.csv" in read_feed(tmp_path).notes[-1]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("chart.png", b"\x89PNG\r\n\x1a\n\0\0,a;b\x01\x02,c", "a PNG image"),
        ("day.rar", b"Rar!\x1a\x07\x01\0,x,y", "a RAR archive"),
        ("day.bin", bytes(range(1, 256)) * 4, "a binary file"),
    ],
)
def test_a_binary_file_is_called_one(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(DataError, match=cause) as caught:
            read_feed(source)
        assert "Layout" not in str(caught.value) and "Header" not in str(caught.value)


def test_a_wrong_path_says_where_it_looked(folder, monkeypatch):
    monkeypatch.chdir(folder.parent.parent)
    with pytest.raises(DataError, match=r"Did you mean data\?") as caught:
        read_feed("dta/20240301")
    assert f"Looked in {Path.cwd()}," in str(caught.value)


with_links = pytest.mark.skipif(
    os.name == "nt", reason="few Windows users may make symbolic links, and Wine makes none"
)


@with_links
def test_linked_folders_are_read_once(folder, tmp_path, clean):
    (tmp_path / "elsewhere").mkdir()
    (folder / ORDERS).rename(tmp_path / "elsewhere" / ORDERS)
    (folder / "orders").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder.parent)
    (folder.parent / "latest").symlink_to(folder)
    feed = read_feed(folder.parent, symbol=609999)
    assert (differences(feed, clean), feed.notes) == ([], ())


@with_links
def test_a_broken_link_fails_unless_it_is_of_another_date(folder, tmp_path):
    (folder.parent / "20240304").symlink_to(tmp_path / "unmounted")
    with pytest.raises(DataError, match=r"20240304: .*leads nowhere"):
        read_feed(folder.parent, symbol=609999)
    assert read_feed(folder.parent, symbol=609999, date="2024-03-01").events.size
    with pytest.warns(Warning):
        outcome = tickscope.convert(folder.parent, tmp_path / "store", progress=False)
    assert "leads nowhere" in outcome.to_csv()


def test_a_folder_that_cannot_be_listed_fails(folder, monkeypatch):
    (folder / "locked").mkdir()
    iterdir = Path.iterdir

    def listing(path):  # permissions do not bind root, who may run the tests
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", listing)
    with pytest.raises(DataError, match=r"locked: .*Permission denied"):
        read_feed(folder, symbol=609999)


def with_another_size(file, column):
    header, *rows = (line.split(",") for line in file.read_text().splitlines())
    rows[len(rows) // 2][header.index(column)] += "0"
    return [",".join(row) for row in (header, *rows)]


@pytest.mark.parametrize("ending", [".bak", "~", ".orig", ".old"])
def test_a_backup_beside_its_original_is_passed_over(folder, clean, ending):
    write(folder, TRADES + ending, *with_another_size(folder / TRADES, "TradVolume"))
    feed = read_feed(folder, symbol=609999)
    assert differences(feed, clean) == [] and f"a backup: {TRADES}{ending}" in feed.notes[-1]


@pytest.mark.parametrize(("name", "column"), [(TRADES, "TradVolume"), ("simulated_MarketData.csv", "BidVolume1")])
def test_an_edited_copy_under_any_other_name_is_refused(folder, name, column):
    write(folder, "copy (2).csv", *with_another_size(folder / name, column))
    with pytest.raises(DataError, match=rf"copy \(2\).csv, line \d+: .*{name}.*edited copy"):
        read_feed(folder, symbol=609999)


def test_downloads_that_overlap_are_merged(folder):
    header, *rows = (folder / TRADES).read_text().splitlines()
    whole = tickscope.load(folder, symbol=609999)
    write(folder, TRADES, header, *rows[:700])
    write(folder, "rest.csv", header, *rows[500:])
    day = tickscope.load(folder, symbol=609999)
    assert (day.replay.digest, errors(day)) == (whole.replay.digest, [])


@pytest.mark.parametrize("earlier", [False, True])
def test_a_save_that_is_killed_between_its_files_leaves_no_day_that_loads(tmp_path, clean, monkeypatch, earlier):
    if earlier:
        native.save_native(read_feed(SAMPLES / "datayes", symbol=9999), tmp_path)

    def move(source, target):
        if target.name == "snapshots.csv":
            raise KeyboardInterrupt
        source.replace(target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(native, "move", move)
        native.save_native(clean, tmp_path, overwrite=True)
    for source in (tmp_path, tmp_path / "events.csv"):
        with pytest.raises(DataError, match="saving was cut short"):
            read_feed(source)
    assert differences(read_feed(native.save_native(clean, tmp_path, overwrite=earlier)), clean) == []


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_saving_again_keeps_a_files_mode(tmp_path, clean):
    for file in native.save_native(clean, tmp_path).iterdir():
        file.chmod(0o600)
    native.save_native(clean, tmp_path)
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}
