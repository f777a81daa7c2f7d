"""Layouts that users write, and the spellings of symbols and dates."""

import datetime as dt

import pytest

import tickscope
from tests import made
from tests.readers.files import SAMPLES, write
from tickscope import DataError, Layout
from tickscope.readers import normal_date, normal_symbol

COLUMNS = {"time": "t", "kind": "what", "side": "dir", "price": "px", "qty": "lots", "order_id": "ref"}
ROWS = ["t,what,dir,px,lots,ref", "09:30:00.1,新,买,1001,5,7", "09:30:00.2,撤,买,1001,1.5,7"]


def ours(**options):
    codes = {"kind": {"新": "add", "撤": "cancel"}}
    settings = {"columns": COLUMNS, "codes": codes, "price_scale": 100, "qty_scale": 100, "encoding": "gbk"}
    return Layout("ours", **settings | options)


@pytest.mark.parametrize(("cancel_qty", "left"), [("went", [(10.01, 350)]), ("remains", [(10.01, 150)]), ("whole", [])])
def test_units_codes_encoding_and_what_a_cancel_gives(tmp_path, cancel_qty, left):
    day = tickscope.load(write(tmp_path, "x.csv", *ROWS, encoding="gbk"), layout=ours(cancel_qty=cancel_qty))
    assert made.levels(day.book("09:31").bids) == left


def test_a_slip_in_a_column_name_is_an_error(tmp_path):
    with pytest.raises(DataError, match="ours layout, but has no column reff"):
        tickscope.load(write(tmp_path, "x.csv", *ROWS), layout=ours(columns=COLUMNS | {"order_id": "reff"}))


def test_a_users_layout_wins_over_a_built_in_one():
    layout = Layout("ours", {"time": "MDTime", "price": "TradePrice", "qty": "TradeQty"}, kind="trade", qty_scale=10)
    file = SAMPLES / "insight" / "simulated_trans.csv"
    assert tickscope.load(file, layout=layout).trades["qty"].sum() == 10 * tickscope.load(file).trades["qty"].sum()


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"columns": COLUMNS | {"prise": "x"}}, "Did you mean 'price'"),
        ({"columns": {"time": "t", "price": "p", "qty": "q"}}, 'needs a "kind"'),
        ({"columns": {"time": "t", "kind": "k", "price": "p"}}, "must also name qty"),
        ({"codes": {"side": {"0": "bid"}}}, "buy, sell"),
        ({"cancel_qty": "left"}, "went, remains, whole"),
        ({"zone": "Shanghai"}, "zone must be"),
    ],
)
def test_a_bad_layout_says_what_to_change(options, hint):
    with pytest.raises(ValueError, match=hint):
        ours(**options)


def test_an_unknown_file_shows_its_header_and_a_layout_that_runs():
    with pytest.raises(DataError, match=r"(?s)Header: ticker, stamp.*its names suggest") as caught:
        tickscope.load(SAMPLES / "in_house")
    draft = str(caught.value).split("\n\n")[1]
    assert eval(draft).columns["qty"] == "size"


def test_the_repr_of_a_layout_makes_it_again():
    assert vars(eval(repr(ours()))) == vars(ours())


@pytest.mark.parametrize(
    "symbol", [1, "1", 1.0, "000001", "000001.SZ", "sz000001", "000001.XSHE", "SZSE.000001", '="000001"']
)
def test_spellings_of_a_symbol(symbol):
    assert normal_symbol(symbol) == "000001"


@pytest.mark.parametrize(
    "date", [20230213, "2023-02-13", "2023/2/13", "13.2.2023", "2/13/2023", "2023年2月13日", "Feb 13, 2023", 44970]
)
def test_spellings_of_a_date(date):
    assert normal_date(date) == dt.date(2023, 2, 13)
