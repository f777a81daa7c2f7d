"""Clock changes, night sessions, fractional sizes and feeds of level updates."""

import datetime as dt
from dataclasses import replace

import pandas as pd
import pytest

import tickscope
from tests import made
from tests.made import BUY, SELL, add, levels, snapshot, trade
from tickscope.day import Day
from tickscope.model import Kind, Unit

HEADER = "symbol,market,ex_time,type,price,volume,side,order_id\n"


def load(tmp_path, rows, **options):
    (tmp_path / "events.csv").write_text(HEADER + "\n".join(rows))
    return tickscope.load(tmp_path, **options)


def test_cancel_follows_its_add_on_the_night_that_clocks_go_back(tmp_path):
    rows = ["X,XNAS,2024-11-03T05:50:00Z,1,10,5,B,1", "X,XNAS,2024-11-03T06:10:00Z,3,10,5,B,1"]
    day = load(tmp_path, rows)
    assert day.events["time"].dt.strftime("%H:%M%z").tolist() == ["01:50-0400", "01:10-0500"]
    assert levels(day.book(pd.Timestamp("2024-11-03 06:00Z")).bids) == [(10, 5)]
    assert day.book("03:00").bids.empty and day.check().ok
    assert len(day.depth(1, "1min")) == 21


def test_fridays_night_session_opens_mondays_trading_day(tmp_path):
    times = ["2024-03-01 21:00:01", "2024-03-02 00:30:00", "2024-03-04 09:00:01"]
    day = load(tmp_path, [f"cu2405,SHFE,{time},1,70000,1,B,{number}" for number, time in enumerate(times, 1)])
    assert (day.date, day.events["order_id"].tolist()) == (dt.date(2024, 3, 4), [1, 2, 3])
    assert [day.book(time).phase for time in (*times, "2024-03-03 12:00")] == [*["continuous"] * 3, "pause"]
    assert len(day.depth(1, "1min")) < 5 * 60
    assert day.replay.instrument.unit == "contracts"


def test_chicagos_evening_session_is_not_cut_at_midnight_utc(tmp_path):
    rows = ["ESM5,GLBX,2025-05-08T23:59:58Z,1,100,5,B,1", "ESM5,GLBX,2025-05-09T00:00:01Z,2,100,2,B,1"]
    day = load(tmp_path, rows)
    book = day.book("19:30")
    assert (day.date, levels(book.bids), book.phase) == (dt.date(2025, 5, 9), [(100, 3)], "continuous")
    assert book.turnover == 100 * 2 * 50


def test_registered_venue_gives_its_clock_and_phases_and_keeps_its_short_codes(tmp_path):
    schedule = {"09:30": "continuous", "12:00": "lunch", "13:00": "continuous", "16:00": "closed"}
    tickscope.Venue("Harbour", "Asia/Tokyo", aliases=("HB",), schedule=schedule).register()
    day = load(tmp_path, ["700,hb,2024-03-01 11:59:00,1,300,100,B,1", "700,hb,2024-03-01 13:01:00,3,300,100,B,1"])
    assert (day.symbol, day.replay.instrument.venue, day.book("12:30").phase) == ("700", "Harbour", "lunch")
    assert day.events["time"][0] == pd.Timestamp("2024-03-01 02:59Z")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"zone": "Mars/Olympus"}, "zone"),
        ({"schedule": {"9.30": "continuous"}}, "09:30"),
        ({"schedule": {"09:30": "open"}}, "continuous"),
        ({"night": {"21:00": "continuous"}}, "day_starts"),
    ],
)
def test_venue_names_what_is_wrong_with_it(options, message):
    with pytest.raises(ValueError, match=message):
        tickscope.Venue("Harbour", **options)


def level(time, side, price, qty):
    return {**add(time, side, price, qty), "kind": Kind.LEVEL}


def coin_day(second_bid):
    events = [level("10:00:00", BUY, 100, 1500), level("10:00:00", SELL, 101, 250), trade("10:00:01", SELL, 100, 500)]
    events += [level("10:00:02", BUY, 100, 1000), level("10:00:03", SELL, 101, 0)]
    shown = [snapshot("10:00:02.5", [(100, second_bid)], [(101, 250)], last=100, volume=500)]
    feed = made.feed(events, shown, from_open=True)
    return Day(replace(feed, instrument=replace(feed.instrument, size_scale=1000, unit=Unit.COINS)))


def test_level_updates_set_sizes_and_trades_leave_them_alone():
    day = coin_day(1000)
    assert [levels(day.book(f"10:00:0{second}").bids) for second in range(3)] == [[(100, 1.5)]] * 2 + [[(100, 1.0)]]
    book = day.book("10:00:03")
    assert (levels(book.asks), book.cum_volume, book.turnover, book.precision) == ([], 0.5, 50, "level totals")
    assert (day.trades["qty"][0], day.snapshots["ask_qty_1"][0], day.depth(1, None)["ask_qty_1"][0]) == (
        0.5,
        0.25,
        0.25,
    )
    assert "1.5" in repr(day.book("10:00:00"))
    assert day.check().summary.loc["book", ["checked", "failed"]].tolist() == [1, 0]


def test_level_feed_that_departs_from_a_snapshot_fails_and_is_repaired():
    day = coin_day(900)
    assert not day.check().ok
    assert levels(day.book("10:00:03").bids) == [(100, 0.9)]
