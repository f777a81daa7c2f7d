"""Naming a moment: by a time, or by a row of this day or another."""

import datetime as dt

import pandas as pd
import pytest

import tickscope
from tests import made
from tests.made import BUY, add
from tickscope import faults


@pytest.fixture(scope="module")
def calm():
    return tickscope.sample("calm")


@pytest.fixture(scope="module")
def dive():
    return tickscope.sample("dive")


def test_row_of_another_day_goes_by_its_time(calm, dive):
    for row in (dive.dives().iloc[0], dive.trades.iloc[5000], dive.snapshots.iloc[900], dive.book("10:31")):
        time = row.start if hasattr(row, "trough") else row.time
        book = calm.book(row)
        assert (book.time, book.position) == (time, calm.book(time).position)
        assert book.position != row.position


@pytest.mark.parametrize("table", ["events", "trades", "orders", "snapshots", "depth", "metrics", "dives"])
def test_row_of_this_day_is_exact(calm, dive, table):
    for day in (calm, dive, faults.shift(dive, "4s", "trade"), faults.lose(calm, "add", share=0.001)):
        rows = getattr(day, table)
        rows = rows() if callable(rows) else rows
        for row in rows.iloc[:: len(rows) // 150 + 1].itertuples():
            assert day.book(row).position == row.position


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ({"symbol": "009999"}, "009999"),
        ({"symbol": "609999.SZ"}, r"609999\.SZ"),
        ({"date": dt.date(2024, 3, 4)}, "2024-03-04"),
        ({"time": pd.Timestamp("2024-03-04 10:00", tz="Asia/Shanghai")}, "2024-03-04"),
        ({"time": "2024-02-29 10:00:00"}, "2024-02-29"),
    ],
)
def test_row_of_another_symbol_or_date_is_refused(calm, other, named):
    with pytest.raises(ValueError, match=named):
        calm.book({"time": "10:00", "position": 5} | other)


@pytest.mark.parametrize("symbol", [609999, "609999", "609999.SH", "sh609999", "609999.XSHG"])
def test_row_may_spell_this_days_symbol_in_any_usual_way(calm, symbol):
    assert calm.book({"time": "10:00", "symbol": symbol, "date": "2024-03-01"}) == calm.book("10:00")


def test_timestamp_is_refused_on_a_day_without_a_date():
    with pytest.raises(ValueError, match=r'has no date.*"10:00:00\.000"'):
        made.day([add("10:00:00", BUY, 10, 100, 1)], date=None).book("2024-03-01 10:00")


@pytest.mark.parametrize("text", ["093001", "93001", "93001000", "093001.0", "０９：３０：０１", "９３００１"])
def test_times_as_people_type_them(calm, text):
    assert calm.book(text).time == pd.Timestamp("2024-03-01 09:30:01", tz="Asia/Shanghai")
