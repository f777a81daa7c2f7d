"""Anyone's own table: under usual names, in any container, or with the layout that an error offers."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import tickscope
from tests.made import levels
from tests.readers.files import errors, write
from tickscope import DataError

TIMES = pd.to_datetime(["2024-03-01 09:30:00.120", "2024-03-01 09:30:03.000", "2024-03-01 09:30:06.000"])


def table(time, bid_price, bid_qty, ask_price, ask_qty, numbers="12", **more):
    columns = {time: TIMES, **more}
    for step, number in enumerate(numbers):
        values = {bid_price: 10 - step, bid_qty: 300, ask_price: 11.5 + step, ask_qty: 400}
        columns |= {name.format(number): value for name, value in values.items()}
    return pd.DataFrame(columns)


def assert_is_the_book(day, depth=2):
    book = day.book("09:30:06")
    assert (levels(book.bids), levels(book.asks)[0]) == ([(10, 300), (9, 300)][:depth], (11.5, 400))
    assert day.snapshots["time"].dt.tz_localize(None).tolist() == TIMES.tolist()


USUAL = table("timestamp", "bid_price_{}", "bid_quantity_{}", "offer_price_{}", "offer_quantity_{}", "01", symbol="X")


@pytest.mark.parametrize(
    "rows",
    [
        USUAL,
        USUAL.set_index("timestamp").rename_axis(None),
        table("time", "bp{}", "bv{}", "ap{}", "av{}"),
        table("datetime", "bid{}", "bid{}_size", "ask{}", "ask{}_size"),
        table("ts", "BidPx{}", "BidSz{}", "AskPx{}", "AskSz{}", ["01", "02"]),
        table("时间", "买{}价", "买{}量", "卖{}价", "卖{}量", "一二"),
        table("timestamp", "买{}价", "买{}量", "卖{}价", "卖{}量", "一二"),
        table("时间", "买价{}", "买量{}", "卖价{}", "卖量{}", 最新价=10),
        pl.from_pandas(USUAL).with_columns(pl.col("symbol").cast(pl.Categorical)),
        pa.table(USUAL),
    ],
)
def test_usual_names_load_by_themselves(rows):
    assert_is_the_book(tickscope.load(rows))


def test_one_level_needs_no_number_and_may_have_decimal_commas(tmp_path):
    table("time", "bid", "bid_size", "ask", "ask_size", "1").to_csv(tmp_path / "x.csv", sep=";", decimal=",")
    assert_is_the_book(tickscope.load(tmp_path), depth=1)


def test_feather_and_workbooks(tmp_path):
    USUAL.to_feather(tmp_path / "x.feather")
    with pd.ExcelWriter(tmp_path / "x.xlsx") as workbook:
        pd.DataFrame({"about": ["our quotes"]}).to_excel(workbook, sheet_name="notes")
        USUAL.to_excel(workbook, sheet_name="quotes", startrow=2, index=False)
    for name in ("x.feather", "x.xlsx"):
        assert_is_the_book(tickscope.load(tmp_path / name))
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-200])
        with pytest.raises(DataError, match=name):
            tickscope.load(tmp_path / name)


def test_a_bad_cell_in_a_workbook_is_named_by_sheet_and_row(tmp_path):
    USUAL.assign(bid_price_0=[10, "oops", 10]).to_excel(tmp_path / "x.xlsx", index=False)
    with pytest.raises(DataError, match=r'x.xlsx \[Sheet1\], line 3: bid_price_0 is "oops"'):
        tickscope.load(tmp_path / "x.xlsx")


@pytest.mark.parametrize("volume", [[5, 7, 10], [5, 2, 3]], ids=["running", "for each row"])
def test_volume_is_a_running_total_only_if_it_never_falls(volume):
    day = tickscope.load(USUAL.assign(last=10.0, volume=volume))
    assert (day.book("09:30:06").cum_volume, errors(day)) == (10, [])


def test_the_turnover_shows_lots():
    book = tickscope.load(USUAL.assign(symbol="600000", last=10.0, volume=[5, 7, 10], amount=[5e3, 7e3, 1e4])).book(
        "10:00"
    )
    assert (book.cum_volume, book.bids["qty"][0]) == (1000, 30_000)


def test_fractional_sizes_and_the_tables_own_time_zone():
    late = (TIMES + pd.Timedelta("14h")).tz_localize("America/New_York")
    day = tickscope.load(USUAL.assign(timestamp=late, bid_quantity_0=0.1 + 0.2))
    assert (str(day.date), day.book("23:31").bids["qty"][0]) == ("2024-03-01", 0.3)


def test_a_point_that_may_mark_thousands_is_refused(tmp_path):
    file = write(
        tmp_path, "x.csv", "time;bid;bid_size;ask;ask_size", "09:30:00;10,5;1.200;11,5;4", "09:30:01;10,5;300;11,5;4"
    )
    with pytest.raises(DataError, match="thousands"):
        tickscope.load(file)


def pasted(rows):
    with pytest.raises(DataError, match="no known layout") as caught:
        tickscope.load(rows)
    return tickscope.load(rows, layout=eval(str(caught.value).split("\n\n")[1]))


def test_the_offered_layout_works_when_pasted():
    assert_is_the_book(
        pasted(table("snap_time", "L{}_BidRate_px", "L{}_BidShares", "L{}_OfferRate_px", "L{}_OfferShares"))
    )
    trades = pd.DataFrame({"timestamp": TIMES, "price": 10.5, "size": [1, 2, 3], "side": ["buy", "sell", "buy"]})
    assert pasted(trades).trades[["qty", "side"]].to_numpy().tolist() == [[1, "buy"], [2, "sell"], [3, "buy"]]


def test_bars_are_called_bars():
    with pytest.raises(DataError, match="holds bars"):
        tickscope.load(pd.DataFrame(np.ones((2, 5)), columns=["open", "high", "low", "close", "volume"]))


def test_an_unknown_status_is_named_on_the_card():
    rows = table("ex_time", "bid_price_{}", "bid_volume_{}", "ask_price_{}", "ask_volume_{}", status="FROZEN")
    assert "FROZEN" in str(tickscope.load(rows))


def test_real_fund_under_its_owners_names(real_data):
    day = tickscope.load(real_data / "sse-etf")
    assert (day.symbol, len(day.snapshots), day.replay.snapshots.depth, errors(day)) == ("510050", 8166, 10, [])
