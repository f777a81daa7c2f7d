"""分笔 lists: rows that each sum several trades."""

import pandas as pd
import pytest

import tickscope
from tests.readers.files import errors
from tickscope import DataError

ROWS = pd.DataFrame(
    {
        "time": ["09:25:03", "09:30:03", "09:31:06", "09:32:09", "13:00:03"],
        "price": [10.0, 10.02, 10.01, 9.8, 9.9],
        "change": 0.0,
        "lots": [50, 3, 0, 7, 2],
        "side": ["买盘", "买盘", "卖盘", "卖盘", "中性盘"],
    }
).assign(amount=lambda rows: rows["price"] * rows["lots"] * 100)


def named(*names, **changed):
    return ROWS.assign(**changed).set_axis(names, axis=1).drop(columns="-", errors="ignore")


def sides(buy, sell, none):
    return ROWS["side"].map({"买盘": buy, "卖盘": sell, "中性盘": none})


LISTS = {
    "tencent": named("成交时间", "成交价格", "价格变动", "成交量", "性质", "成交金额"),
    "eastmoney": named("时间", "成交价", "-", "手数", "买卖盘性质", "-"),
    "sina": named(
        "ticktime", "price", "prev_price", "volume", "kind", "-", lots=ROWS["lots"] * 100, side=sides(*"UDE")
    ),
    "tushare": named("time", "price", "change", "volume", "type", "amount")[::-1],
    "tushare in shares": named("TIME", "PRICE", "CHANGE", "VOLUME", "TYPE", "AMOUNT", lots=ROWS["lots"] * 100),
    "tushare dc": named("TIME", "PRICE", "-", "VOLUME", "TYPE", "-"),
    "pytdx": named("time", "price", "-", "vol", "buyorsell", "-", time=ROWS["time"].str[:5], side=sides(0, 1, 2)),
}


@pytest.mark.parametrize("name", LISTS)
def test_each_list_loads_as_a_frame_or_a_file_in_shares(name, tmp_path):
    for encoding in ("gbk", "utf-8"):
        LISTS[name].to_csv(tmp_path / f"{encoding}.csv", encoding=encoding)
    for day in map(tickscope.load, (LISTS[name], *tmp_path.iterdir())):
        trades = day.trades
        assert trades["qty"].tolist() == [5000, 300, 700, 200] and trades["aggregate"].all()
        assert trades["side"].astype(object).fillna("").tolist() == ["", "buy", "sell", ""]
        assert (day.book("12:00").phase, errors(day)) == ("lunch", [])


def test_an_aggregate_is_never_counted_as_one_trade_or_order(tmp_path):
    day = tickscope.load(tickscope.load(LISTS["tencent"], symbol="600000", date="2024-03-01").save(tmp_path))
    assert "4 aggregates" in str(day) and "4 trades" not in str(day)
    assert day.anatomy(day.dives().iloc[0]).sweeps.empty
    sided = day.metrics(every="1min").query("abs(trade_flow) > 0")
    assert sided["trade_flow"].tolist() == [300, -700] and sided["flow_small"].isna().all()
    assert day.money_flow()["active_main_net"].iloc[:3].isna().any()
    assert day.bars("1h")[["volume", "buy_volume", "sell_volume"]].sum().tolist() == [6200, 300, 700]


def test_indications_of_the_opening_call_are_no_volume():
    indication = LISTS["eastmoney"][:1].assign(时间="09:20:00")
    assert tickscope.load(pd.concat([indication, LISTS["eastmoney"]])).trades["qty"].sum() == 6200


def test_pytdx_pages_run_backwards_and_its_fund_prices_are_ten_times_too_high():
    rows = [("09:30", 23.51, 1), ("09:31", 23.52, 2), ("09:31", 23.53, 3), ("09:32", 23.54, 4)]
    rows = [{"time": time, "price": price, "vol": lots, "buyorsell": 0} for time, price, lots in rows]
    assert tickscope.load(rows[2:] + rows[:2], symbol="510050").trades["price"].tolist() == [2.351, 2.352, 2.353, 2.354]


def test_an_amount_that_fits_no_unit_is_refused():
    with pytest.raises(DataError, match="成交金额"):
        tickscope.load(LISTS["tencent"].assign(成交金额=ROWS["amount"] * 3))


@pytest.mark.parametrize(
    "rows",
    [
        named("time", "price", "-", "volume", "type", "-", side="buy"),
        named("timestamp", "price", "-", "volume", "direction", "turnover", side=1, lots=ROWS["lots"] * 100),
    ],
)
def test_own_trades_under_a_lists_names_are_not_taken_for_lots(rows, tmp_path):
    rows.to_csv(tmp_path / "mine.csv")
    for source in rows, tmp_path:
        with pytest.raises(DataError, match=r"tickscope\.Layout\("):
            tickscope.load(source)


def test_real_list_from_sina(real_data):
    file = real_data / "sina" / "600977-2018-01-15.csv"
    day, rows = tickscope.load(file), pd.read_csv(file)
    assert (day.symbol, str(day.date), errors(day)) == ("600977", "2018-01-15", [])
    assert day.bars()["volume"].sum() == 100 * rows["volume"].sum()
    assert day.book("15:00").turnover == pytest.approx(rows["turnover"].sum(), rel=1e-3)
