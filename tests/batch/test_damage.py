"""Whichever file of a store is damaged, and however: scans go on and name it, and their advice mends the store."""

import re
import shutil
import warnings

import pandas as pd
import pytest

import tickscope
from tests.batch.markets import contents
from tickscope.scanning import FailedDaysWarning

INDEX = "days/date=2024-03-01/days.parquet"
DAMAGE = {
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:30]),
    "empty": lambda path: path.write_bytes(b""),
    "deleted": lambda path: path.unlink(),
    "another table": lambda path: pd.DataFrame({"symbol": [1]}).to_parquet(path),
    "a column renamed": lambda path: path.write_bytes(re.sub(rb"(lin|scal|tor)e", rb"\1f", path.read_bytes())),
}


def count_events(store, **options):
    return tickscope.scan(store, lambda day: len(day.events), workers=0, **options)


def assert_whole(copy, store):
    with warnings.catch_warnings(action="error", category=FailedDaysWarning):
        assert len(count_events(copy)) == 8
    ours, theirs = ({k: v for k, v in contents(path).items() if not k.startswith(".")} for path in (copy, store))
    assert ours == theirs


@pytest.mark.parametrize("how", DAMAGE)
@pytest.mark.parametrize(
    ("name", "left"), [(INDEX, 4), ("snapshots/date=2024-03-01/000002.parquet", 7), ("tickscope-store.json", 8)]
)
def test_a_scan_names_the_file_and_converting_again_mends_it(market, store, tmp_path, name, left, how):
    copy = shutil.copytree(store, tmp_path / "copy")
    DAMAGE[how](copy / name)
    with pytest.warns(FailedDaysWarning, match=f"{re.escape(str(copy / name))}.* damaged.*Convert"):
        assert len(count_events(copy)) == left
    assert tickscope.load(copy, symbol=1, date="2024-03-04").symbol == "000001"
    tickscope.convert(market, copy, **({"date": "2024-03-01", "overwrite": True} if how == "empty" else {}))
    assert_whole(copy, store)


def test_symbols_whose_index_was_lost_are_not_forgotten_when_only_one_is_converted_again(market, store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    DAMAGE["cut short"](copy / INDEX)
    tickscope.convert(market, copy, symbol=2)
    with pytest.warns(FailedDaysWarning, match="3 of 8 days"):
        assert count_events(copy).failed["symbol"].tolist() == ["000001", "000003", "000004"]
    tickscope.convert(market, copy)
    assert_whole(copy, store)


def test_damaged_bookkeeping_and_stray_folders_stop_nothing(market, store, tmp_path):
    copy = shutil.copytree(store, tmp_path / "copy")
    shutil.copytree(store / "days", copy / ".converting" / "ready" / "days")
    for path in [*copy.glob(".converted/*"), copy / ".converting" / "ready" / INDEX]:
        DAMAGE["cut short"](path)
    (copy / "days" / "date=2024-03-01 copy").mkdir()
    assert set(tickscope.convert(market, copy)["status"]) == {"unchanged"}
    assert_whole(copy, store)
