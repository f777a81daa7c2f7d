import datetime as dt
import inspect
import time

import pandas as pd
import pytest

import tickscope
from tests import made
from tests.made import BUY, SELL, add, levels, trade


@pytest.fixture(scope="module")
def day():
    events = [
        add("11:29:58", BUY, 10, 300, 1),
        add("11:29:59.5", SELL, 10.01, 200, 2),
        trade("13:00:00", SELL, 10, 100, buy=1, sell=3),
        add("13:00:01", BUY, 9.99, 100, 4),
    ]
    return made.day(events, symbol="600000", venue="SSE", remainders=True, from_open=True)


@pytest.mark.parametrize(
    "when",
    [
        "11:29:59.5",
        " 11:29:59.500",
        "2024-03-01 11:29:59.5",
        dt.time(11, 29, 59, 500_000),
        pd.Timestamp("2024-03-01 03:29:59.5Z"),
    ],
)
def test_book_includes_events_stamped_at_the_time_however_it_is_written(day, when):
    assert levels(day.book(when).asks) == [(10.01, 200)]
    assert day.book(when).time == pd.Timestamp("2024-03-01 11:29:59.5", tz="Asia/Shanghai")


def test_book_before_the_first_event_is_empty(day):
    book = day.book("9:00")
    assert (book.bids.empty, book.last_price, book.cum_volume, book.phase) == (True, None, 0, "pre_open")


@pytest.mark.parametrize("when", ["noon", "25:00", "1031", "", 5, None, pd.NaT])
def test_what_is_not_a_time_is_refused_with_an_example(day, when):
    with pytest.raises((ValueError, TypeError), match=r"10:31:05\.120"):
        day.book(when)


def test_depth_grid_skips_lunch(day):
    depth = day.depth(levels=2, every="1s")
    assert depth["time"].dt.strftime("%H:%M:%S").tolist() == [
        "11:29:58",
        "11:29:59",
        "11:30:00",
        "13:00:00",
        "13:00:01",
    ]
    assert depth["bid_qty_1"].tolist() == [300, 300, 300, 200, 200]
    assert depth["bid_price_2"].fillna(0).tolist() == [0, 0, 0, 0, 9.99]


@pytest.mark.parametrize("options", [{"every": 3}, {"every": "0s"}, {"every": "often"}, {"levels": 0}])
def test_depth_names_the_parameter_that_is_wrong(day, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        day.depth(**options)


def test_changing_a_table_does_not_change_the_day(day):
    trades = day.trades
    trades.loc[0, "qty"] = 1
    assert day.trades["qty"].tolist() == [100]


def test_cursors_move_apart_by_trade_and_by_time(day):
    one, other = day.cursor(), day.cursor()
    assert one.step(by="trade").cum_volume == 100
    assert other.book.bids.empty
    assert one.back(by="1s").time.strftime("%H:%M:%S") == "11:29:59"
    assert one.run_to("09:00").time.strftime("%H:%M:%S") == "11:29:59"


def test_play_follows_the_real_clock_and_gives_lunch_no_time(day, monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time, "sleep", lambda seconds: now.append(now[-1] + seconds))
    monkeypatch.setattr(time, "perf_counter", lambda: now[-1])
    frames = []
    assert day.cursor().play(speed=2, on_frame=frames.append) == day.book("15:00")
    assert now[-1] == pytest.approx(1.5, abs=0.05)
    assert "lunch" not in {book.phase for book in frames}


def test_day_without_events_or_snapshots_is_empty_and_not_checked():
    day = made.day()
    assert day.events.empty and day.trades.empty and day.orders.empty and day.snapshots.empty
    assert day.cursor().step().bids.empty
    assert set(day.check().summary["status"]) == {"not checked"}


def test_real_day_closes_on_its_known_book(moutai):
    book = moutai.book("15:00:05")
    assert (levels(book.bids)[0], levels(book.asks)[0], book.cum_volume) == ((1844.97, 88), (1844.98, 800), 3_397_389)
    assert moutai.events["kind"].value_counts()[["add", "cancel", "trade"]].tolist() == [39_067, 15_668, 27_135]
    assert (~moutai.orders["inferred"]).sum() == 39_067
    assert moutai.orders["filled"].sum() == 2 * 3_397_389


@pytest.mark.parametrize("name", tickscope.__all__)
def test_every_public_name_and_method_has_a_docstring(name):
    public = getattr(tickscope, name)
    assert public.__doc__
    for method, member in inspect.getmembers(
        public, lambda each: inspect.isfunction(each) or isinstance(each, property)
    ):
        assert method.startswith("_") or member.__doc__, method
