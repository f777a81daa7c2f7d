"""LOBSTER and Databento, on files worked by hand."""

import pytest

import tickscope
from tests import made
from tests.readers.files import differences, errors, write
from tickscope.model import Phase, flag

MESSAGES, BOOKS = (f"DEMO_2024-03-01_34200000_57600000_{kind}_2.csv" for kind in ("message", "orderbook"))
LOBSTER = {
    MESSAGES: [
        "34200.1,1,11,100,100000,1",
        "34200.25,1,12,50,100100,-1",
        "34200.3,4,11,40,100000,1",
        "34200.4,5,0,70,100050,1",
        "34200.45,6,-1,500,100000,1",
        "34200.5,3,9,300,100200,-1",
        "34200.600000001,2,12,20,100100,-1",
        "34201,7,0,0,-1,-1",
    ],
    BOOKS: [
        "100200,300,100000,100,100300,400,-9999999999,0",
        "100100,50,100000,100,100200,300,-9999999999,0",
        *["100100,50,100000,60,100200,300,-9999999999,0"] * 3,
        "100100,50,100000,60,100300,400,-9999999999,0",
        *["100100,30,100000,60,100300,400,-9999999999,0"] * 2,
    ],
}
_HEAD = "ts_recv,ts_event,publisher_id,instrument_id,action,side,price,size,flags,sequence"


def _row(second, rest, stamped=None):
    time = f"2024-03-01T15:00:{second:02}.000000001Z"
    return f"{time},{stamped or time},1,77,{rest}"


MBO = [
    f"{_HEAD},order_id",
    _row(0, "A,B,99.75,5,40,1,1", "2024-02-28T10:00:00.000000000Z"),
    _row(0, "A,A,100.25,8,168,2,2", "2024-02-29T10:00:00.000000000Z"),
    _row(1, "A,B,99.75,3,128,3,3"),
    _row(2, "T,B,100.25,2,0,4,0"),
    _row(2, "F,A,100.25,2,0,4,2"),
    _row(2, "M,A,100.25,6,0,4,2"),
    _row(2, "N,N,,0,128,4,0"),
    _row(3, "M,B,99.75,9,130,5,1"),
]
MBP = [
    f"{_HEAD},bid_px_00,ask_px_00,bid_sz_00,ask_sz_00,bid_ct_00,ask_ct_00",
    _row(1, "A,B,99.75,3,128,3,99.75,100.25,8,8,2,1"),
    _row(2, "T,B,100.25,2,0,4,99.75,100.25,8,8,2,1"),
    _row(2, "M,A,100.25,6,128,4,99.75,100.25,8,6,2,1"),
    _row(3, "M,B,99.75,9,130,5,99.75,100.25,12,6,2,1"),
]


def lobster(folder, **changed):
    for name, lines in LOBSTER.items():
        write(folder, name, *changed.get(name.split("_")[4], lines))
    return tickscope.load(folder)


def test_lobster_keeps_hidden_trades_and_halts(tmp_path):
    day = lobster(tmp_path)
    assert day.trades[["price", "qty"]].to_numpy().tolist() == [[10.0, 40], [10.005, 70]]
    assert day.trades["side"].iloc[0] == "sell" and day.trades["side"].isna().iloc[1]
    assert made.levels(day.book("09:30:00.7").asks) == [(10.01, 30), (10.03, 400)]
    assert day.replay.market.phases.phase[-1] == Phase.HALT
    assert day.events["time"].iloc[-2].isoformat() == "2024-03-01T09:30:00.600000001-05:00"
    assert (day.check().summary.loc["book", "checked"], errors(day)) == (7, [])


def test_lobster_check_fails_on_a_wrong_message(tmp_path):
    day = lobster(tmp_path, message=[line.replace(",4,11,40,", ",4,11,30,") for line in LOBSTER[MESSAGES]])
    assert day.check().summary.loc["book", "failed"] == 1


def test_lobster_files_of_different_lengths_are_refused(tmp_path):
    with pytest.raises(tickscope.DataError, match=r"orderbook_2.csv, line 6: it ends after 6 rows"):
        lobster(tmp_path, orderbook=LOBSTER[BOOKS][:6])


def test_lobster_with_the_header_that_pandas_adds(tmp_path):
    assert lobster(tmp_path, message=["0,1,2,3,4,5", *LOBSTER[MESSAGES]]).replay.events.size == 7


def test_lobster_bad_first_row_is_no_title(tmp_path):
    with pytest.raises(tickscope.DataError, match='line 1: column 1 is "n/a"'):
        lobster(tmp_path, message=["n/a,1,11,100,100000,1", *LOBSTER[MESSAGES][1:]])


def test_databento_fills_count_once_and_snapshot_orders_rest(tmp_path):
    day = tickscope.load([write(tmp_path, "mbo.csv", *MBO), write(tmp_path, "mbp.csv", *MBP)])
    events = day.replay.events
    assert events.kind.tolist() == [6, 1, 1, 1, 2, 5, 5]
    assert events.has(flag.RESTING).tolist() == [0, 1, 1, 0, 0, 0, 0]
    assert events.has(flag.EXECUTED).tolist() == [0, 0, 0, 0, 0, 1, 0]
    assert events.has(flag.CONTINUES).tolist() == [1, 1, 0, 0, 1, 0, 0]
    assert str(day.events["time"].iloc[1]) == "2024-03-01 09:00:00.000000001-06:00"
    assert made.queue(day.book("09:01"), 99.75) == [(3, 3), (1, 9)]
    assert (day.symbol, day.book("09:01").cum_volume) == ("77", 2)
    assert (day.check().summary.loc["book", "checked"], errors(day)) == (3, [])


def test_databento_check_fails_on_a_lost_message(tmp_path):
    day = tickscope.load([write(tmp_path, "mbo.csv", *MBO[:3], *MBO[4:]), write(tmp_path, "mbp.csv", *MBP)])
    assert day.check().summary.loc["book", "failed"] >= 1


def test_databento_fixed_point_prices_equal_decimal_ones(tmp_path):
    fixed = [line.replace("99.75", "99750000000").replace("100.25", "100250000000") for line in MBO]
    fixed = [line.replace("N,N,,", "N,N,9223372036854775807,") for line in fixed]
    feeds = [tickscope.readers.read_feed(write(tmp_path, "mbo.csv", *lines)) for lines in (MBO, fixed)]
    assert differences(*feeds) == []


def test_databento_books_of_two_publishers_are_not_mixed(tmp_path):
    with pytest.raises(tickscope.DataError, match="GLBX and IFEU"):
        tickscope.load(write(tmp_path, "mbo.csv", *MBO, MBO[-1].replace(",1,77,", ",57,77,")))
