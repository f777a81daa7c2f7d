"""CTP, vn.py, RiceQuant and JoinQuant: snapshots whose trading day opens the evening before."""

import enum
import sys

import pandas as pd
import pytest

import tickscope
from tests.readers.files import errors
from tickscope.engine import PlayClock

STAMPS = pd.to_datetime(
    ["2024-03-01 21:00:00.5", "2024-03-01 22:59:59.0", "2024-03-04 09:00:00.5", "2024-03-04 14:59:59.0"]
)
VOLUME = pd.Series([10, 30, 35, 60])


def ctp(symbol="rb2405", trading="20240304 " * 4, action="20240301 20240301 20240304 20240304", multiplier=10):
    rows = {"TradingDay": trading.split(), "InstrumentID": symbol, "ExchangeID": "", "LastPrice": 3800.0}
    rows |= {"Volume": VOLUME, "Turnover": VOLUME * 3800.0 * multiplier, "UpdateTime": STAMPS.strftime("%H:%M:%S")}
    rows |= {"UpdateMillisec": STAMPS.microsecond // 1000, "ActionDay": action.split()}
    for side, price in (("Bid", 3799.0), ("Ask", 3801.0)):
        rows |= {f"{side}Price1": price, f"{side}Volume1": 5, f"{side}Price2": sys.float_info.max, f"{side}Volume2": 0}
    return pd.DataFrame(rows)


def assert_is_monday(day, venue="SHFE"):
    instrument, book = day.replay.instrument, day.book("15:00")
    assert (str(day.date), instrument.venue, instrument.unit, errors(day)) == ("2024-03-04", venue, "contracts", [])
    assert day.snapshots["time"].dt.tz_localize(None).tolist() == STAMPS.tolist()
    assert (book.cum_volume, book.turnover, book.bids["qty"].tolist()) == (60, 60 * 38_000, [5])
    assert day.replay.snapshots.depth == 1


CALENDAR, MONDAY = "20240301 20240301 20240304 20240304", "20240304 " * 4


@pytest.mark.parametrize(
    ("rows", "venue"),
    [
        (ctp(), "SHFE"),
        (ctp("m2405", action=MONDAY), "DCE"),
        (ctp("SR405", trading=CALENDAR, multiplier=1), "CZCE"),
        (ctp("SR405", multiplier=1), "CZCE"),
        (ctp(trading=CALENDAR), "SHFE"),
        (ctp().drop(columns="ActionDay"), "SHFE"),
    ],
)
def test_each_exchanges_way_of_dating_the_night(rows, venue, tmp_path):
    rows.to_csv(tmp_path / "ticks.csv")
    assert_is_monday(tickscope.load(rows), venue)
    assert_is_monday(tickscope.load(tmp_path), venue)


def test_the_night_is_fetched_from_the_file_of_its_calendar_day(tmp_path, tmp_path_factory):
    store = tmp_path_factory.mktemp("store")
    for date, rows in ctp()[::-1].groupby("ActionDay", sort=False):
        rows[::-1].to_csv(tmp_path / f"{date}.csv")
        tickscope.convert(tmp_path, store, date="2024-03-04")
    assert_is_monday(tickscope.load(tmp_path, date="2024-03-04"))
    assert_is_monday(tickscope.load(store))


@pytest.mark.parametrize(("time", "action"), [("19:05:00", "20240301"), ("15:00:00", "20240304")])
def test_the_last_session_sent_again_at_login_is_left_out(time, action):
    stale = ctp()[:1].assign(UpdateTime=time, ActionDay=action, Volume=900, Turnover=900 * 38_000)
    day = tickscope.load(pd.concat([stale, ctp()]))
    assert_is_monday(day)
    assert "Left out 1 row" in str(day)


def test_an_unlisted_products_multiplier_comes_from_its_turnover():
    assert tickscope.load(ctp("zz2405", multiplier=25).assign(ExchangeID="DCE")).replay.instrument.multiplier == 25


def test_vnpy_ricequant_and_joinquant():
    exchange, money = enum.Enum("Exchange", {"SHFE": "SHFE"}).SHFE, VOLUME * 38_000.0
    vnpy = {"symbol": "rb2405", "exchange": exchange, "datetime": STAMPS.tz_localize("Asia/Shanghai")}
    vnpy |= {"volume": VOLUME * 1.0, "turnover": money, "last_price": 3800.0, "last_volume": 0.0}
    vnpy |= {"bid_price_1": 3799.0, "ask_price_1": 3801.0, "bid_volume_1": 5.0, "ask_volume_1": 5.0}
    rice = {"order_book_id": "RB2405", "datetime": STAMPS, "trading_date": pd.Timestamp("2024-03-04"), "last": 3800.0}
    rice |= {"volume": VOLUME, "total_turnover": money, "a1": 3801.0, "b1": 3799.0, "a1_v": 5.0, "b1_v": 5.0}
    join = {"time": STAMPS.strftime("%Y%m%d%H%M%S.%f").astype(float), "current": 3800.0, "volume": VOLUME}
    join |= {"money": money, "position": 9, "a1_p": 3801.0, "a1_v": 5.0, "b1_p": 3799.0, "b1_v": 5.0}
    days = {
        "vn.py": tickscope.load(pd.DataFrame(vnpy)),
        "RiceQuant": tickscope.load(pd.DataFrame(rice).set_index(["order_book_id", "datetime"])),
        "JoinQuant": tickscope.load(pd.DataFrame(join), symbol="RB2405.XSGE"),
    }
    for name, day in days.items():
        assert_is_monday(day)
        assert day.replay.feed.layout == name


@pytest.mark.parametrize("date", ["20181008", "20181009", "20181010", "20181011", "20181012"])
def test_real_days_of_rubber_equal_their_daily_bars(real_data, date):
    bar = pd.read_csv(real_data / "ctp" / "ru1901-daily-bars.zip", dtype={"Date": str}).set_index("Date").loc[date]
    day = tickscope.load(real_data / "ctp" / "ru1901-ticks.zip", date=date)
    book, has_night = day.book("15:00:01"), date != "20181008"
    assert (book.last_price, book.cum_volume, errors(day)) == (bar["Close"], bar["Volume"], [])
    assert day.snapshots["time"][0].hour == (21 if has_night else 9)
    assert round(PlayClock.of(day.replay).length / 60e9) == 225 + 120 * has_night
