"""A-share layouts. The rows written by hand follow each vendor's description, not this package's writers."""

import numpy as np
import pytest

import tickscope
from data_samples.vendors import VENDORS, write_vendor
from tests import made
from tests.readers.files import errors, write
from tickscope.model import MISSING, Phase, flag
from tickscope.readers import read_feed

ORDERS_6_33 = (
    "ChannelNo,ApplSeqNum,MDStreamID,SecurityID,SecurityIDSource,Price,OrderQty,Side,"
    "TransactTime,OrdType,LocalTime,SeqNo"
)
TRADES_6_36 = (
    "ChannelNo,ApplSeqNum,MDStreamID,BidApplSeqNum,OfferApplSeqNum,SecurityID,SecurityIDSource,LastPx,LastQty,ExecType,"
    "TransactTime,LocalTime,SeqNo"
)
WIND_ORDERS = "万得代码,交易所代码,自然日,时间,委托编号,交易所委托号,委托类型,委托代码,委托价格,委托数量,"
WIND_TRADES = "万得代码,交易所代码,自然日,时间,成交编号,成交代码,委托代码,BS标志,成交价格,成交数量,叫卖序号,叫买序号,"
# Number, time, side, type, price, size. 1 and 2 cross in the call; 5 is a market buy; 7 joins the best bid.
SHENZHEN_ORDERS = [
    (1, "09:15:00.010", "1", "2", 10.00, 300),
    (2, "09:16:00.020", "2", "2", 10.00, 100),
    (4, "09:30:00.030", "2", "2", 10.02, 200),
    (5, "09:30:01.040", "1", "1", 999999999.9999, 500),
    (7, "09:30:02.050", "1", "U", 0, 100),
]
SHENZHEN_TRADES = [
    (3, "09:25:00.000", 1, 2, 10.00, 100),
    (6, "09:30:01.040", 5, 4, 10.02, 200),
    (8, "09:30:03.060", 1, 0, 0, 200),
]


def digits(time):
    return time.replace(":", "").replace(".", "")


def datayes(folder):
    orders = [f"2011,{n},011,000001,102 ,{p},{q},{ord(s)},{t},{ord(k)},{t},{n}" for n, t, s, k, p, q in SHENZHEN_ORDERS]
    trades = [
        f"2011,{n},011,{b},{s},000001,102 ,{p},{q},{70 if p else 52},{t},{t},{n}{',' * (n % 2)}"
        for n, t, b, s, p, q in SHENZHEN_TRADES
    ]
    write(folder, "20240301_mdl_6_33_0.csv", ORDERS_6_33, *orders)
    write(folder, "20240301_mdl_6_36_0.csv", TRADES_6_36, *trades)


def wind(folder):
    start = "000001.SZ,000001,20240301"
    orders = [
        f"{start},{int(digits(t))},,{n},{k.replace('2', '0')},{'BS'[int(s) - 1]},"
        f"{2**64 - 1 if k == '1' else round(p * 1e4)},{q},"
        for n, t, s, k, p, q in SHENZHEN_ORDERS
    ]
    trades = [
        f"{start},{int(digits(t))},{n},{'0' if p else 'C'},\0,{'BS'[s > b] if p else ' '},{round(p * 1e4)},{q},{s},{b}"
        for n, t, b, s, p, q in SHENZHEN_TRADES
    ]
    write(
        folder,
        "000001.SZ/逐笔委托.csv",
        WIND_ORDERS,
        "000001.SZ,000001,0,0,0,0,\0,\0,0,0,",
        *orders,
        encoding="gb18030",
    )
    write(folder, "000001.SZ/逐笔成交.csv", WIND_TRADES, *trades, encoding="gb18030")


def quant360(folder):
    header = "OrderQty,OrdType,TransactTime,ExpirationDays,Side,ApplSeqNum,Contactor,SendingTime,Price,ChannelNo"
    orders = [
        f"{q},{k},20240301{digits(t)},0,{s},{n},,20240301{digits(t)},{p},2011" for n, t, s, k, p, q in SHENZHEN_ORDERS
    ]
    write(folder, "order_new_STK_SZ_20240301/000001.csv", header, *orders)
    header = "ApplSeqNum,BidApplSeqNum,SendingTime,Price,ChannelNo,Qty,OfferApplSeqNum,Amt,ExecType,TransactTime"
    trades = [
        f"{n},{b},20240301{digits(t)},{p},2011,{q},{s},0,{'F' if p else 4},20240301{digits(t)}"
        for n, t, b, s, p, q in SHENZHEN_TRADES
    ]
    write(folder, "tick_new_STK_SZ_20240301/000001.csv", header, *trades)


@pytest.mark.parametrize("vendor", [datayes, wind, quant360])
def test_shenzhen_ticks(tmp_path, vendor):
    vendor(tmp_path)
    day = tickscope.load(tmp_path)
    assert (day.symbol, str(day.date), day.replay.feed.ordering, errors(day)) == ("000001", "2024-03-01", "shared", [])
    assert day.replay.events.side[day.replay.events.kind == 2].tolist() == [0, 1]
    assert made.levels(day.book("09:30:02.5").bids) == [(10.02, 400), (10.00, 200)]
    assert made.queue(day.book("09:31"), 10.02) == [(5, 300), (7, 100)]
    assert made.levels(day.book("09:31").bids) == [(10.02, 400)]
    assert day.replay.events.has(flag.WHOLE)[-1] and day.replay.events.side[-1] == 1


MERGED = [
    "BizIndex,Channel,SecurityID,TickTime,Type,BuyOrderNO,SellOrderNO,Price,Qty,TradeMoney,TickBSFlag,LocalTime,SeqNo",
    "1,1,600000,09:14:00.000,S,0,0,0,0,0,OCALL,09:14:00.010,1",
    "2,1,600000,09:15:00.010,A,0,21,10.01,300,0,S,09:25:00.100,2",
    "3,1,600000,09:25:00.020,S,0,0,0,0,0,TRADE,09:25:00.100,3",
    "4,1,600000,09:30:00.030,T,22,21,10.01,300,3003,B,09:30:00.100,4",
    "5,1,600000,09:30:00.030,A,22,0,10.01,200,300,B,09:30:00.100,5",
    "6,1,600000,09:30:01.040,D,22,0,0,200,0,B,09:30:01.100,6",
]


def test_shanghai_merged_stream(tmp_path):
    day = tickscope.load(write(tmp_path, "mdl_4_24_0.csv", *MERGED))
    assert day.replay.events.qty[[0, 2]].tolist() == [Phase.OPENING_AUCTION, Phase.CONTINUOUS]
    assert made.queue(day.book("09:30:01"), 10.01) == [(22, 200)]
    assert day.book("09:30:02").bids.empty and day.book("09:30:02").asks.empty
    assert (day.replay.feed.remainders, errors(day)) == (True, [])


def test_snapshots_with_lists_in_cells(tmp_path):
    header = (
        "QuotTime,NumTrades,Volume,LastPx,TradingPhaseCode,BidPrice,BidOrderQty,BidOrders,"
        "OfferPrice,OfferOrderQty,OfferOrders"
    )
    row = '20240301093003000,2,300,10.01,T0,"[10.0,9.99]","[300,100]","[100,200]","[10.02,0]","[50,0]","[]"'
    shown = read_feed(write(tmp_path, "000001.csv", header, row)).snapshots
    assert shown.price[0].tolist() == [[100_000, 99_900], [100_200, 0]]
    assert shown.queue[0].tolist() == [[100, 200], [MISSING, 0]]


def test_counters_and_levels_in_two_files_are_joined(tmp_path):
    counters = [
        "TradeDate OrigTime SecurityID LastPx NumTrades TotalVolumeTrade",
        "20240301 20240301093003000 000001 10.01 2 300",
    ]
    levels = [
        "TradeDate OrigTime SecurityID OfferPx1 BidPx1 OfferSize1 BidSize1 NUMORDERS_B1 "
        "ORDERQTY_B1 NUMORDERS_S1 ORDERQTY_S1",
        "20240301 20240301093003000 000001 10.02 10.00 50 300 2 100|200| 1 50|",
    ]
    for name, lines in (("am_hq_snap_spot.txt", counters), ("am_snap_level_spot.txt", levels)):
        write(tmp_path, name, *(line.replace(" ", "\t") for line in lines))
    shown = read_feed(tmp_path).snapshots
    assert (shown.volume.tolist(), shown.qty.tolist()) == ([300], [[[300], [50]]])
    assert shown.queue[0].tolist() == [[100, 200], [50, 0]]


def test_a_repeated_queue_row_does_not_shift_its_stamp(tmp_path):
    header = "UpdateTime,SecurityID,LastPrice,TradVolume,InstruStatus,BidPrice1,BidVolume1,AskPrice1,AskVolume1"
    write(tmp_path, "a.csv", header, *(f"09:30:03.000,600000,0,0,TRADE,10,{size},10.01,5" for size in (100, 300)))
    queues = (f"09:30:03.000,600000,B,{sizes}" for sizes in ("100,", "100,", "100,200"))
    write(tmp_path, "b.csv", "UpdateTime,SecurityID,Side,OrderQty1,OrderQty2", *queues)
    assert read_feed(tmp_path).snapshots.queue.tolist() == [[[100, 0], [MISSING, 0]], [[100, 200], [MISSING, 0]]]


@pytest.fixture(scope="module")
def simulated():
    return {symbol: tickscope.simulate("calm", 4000, symbol=symbol) for symbol in ("609999", "009999")}


@pytest.mark.parametrize("vendor", [vendor for vendor in VENDORS if vendor != "chinese"])
def test_a_simulated_day_survives_each_layout(simulated, tmp_path, vendor):
    days = [day for day in simulated.values() if day.replay.instrument.venue in VENDORS[vendor]]
    write_vendor([day.replay.feed for day in days], tmp_path, vendor)
    for day in days:
        read = tickscope.load(tmp_path, symbol=day.symbol, date=day.date)
        assert read.depth().equals(day.depth())
        assert (read.trades["qty"].sum(), errors(read)) == (day.trades["qty"].sum(), [])


@pytest.mark.parametrize("vendor", ["wind", "insight"])
def test_the_call_after_a_halt_fills_both_orders_though_a_side_is_flagged(tmp_path, vendor):
    events = [
        made.add("09:30:00.010", made.SELL, 10.0, 300, 1),
        made.trade("09:31:00.020", made.BUY, 10.0, 100, buy=2, sell=1),
        made.add("09:33:00.030", made.BUY, 10.0, 500, 3),
        made.trade("09:41:00.040", made.BUY, 10.0, 200, buy=3, sell=1),
    ]
    day = tickscope.load(write_vendor(made.feed(events, symbol="600000", venue="SSE"), tmp_path, vendor))
    assert day.replay.events.side[[1, 3]].tolist() == [1, 0]
    assert made.levels(day.book("09:42").bids) == [(10.0, 300)]


def test_a_halt_is_seen_in_files_without_phases(tmp_path):
    exchange = tickscope.Exchange(symbol="009999", prev_close=10)
    exchange.limit("sell", 10.02, 300, at="09:30:01.030")
    exchange.limit("buy", 10.02, 100, at="09:30:05.040")
    exchange.halt("09:30:10.050")
    exchange.limit("buy", 10.05, 500, at="09:31:20.060")
    exchange.uncross("09:40:10.070")
    exchange.limit("sell", 10.0, 100, at="09:40:20.080")
    day = tickscope.load(write_vendor(exchange.feed(), tmp_path, "wind"))
    assert (day.book("09:35").phase, day.trades["side"].isna().tolist(), errors(day)) == ("halt", [0, 1, 0], [])


def test_both_shanghai_generations_load_as_one(simulated, tmp_path):
    day = simulated["609999"]
    write_vendor(day.replay.feed, tmp_path / "old", "datayes")
    write_vendor(day.replay.feed, tmp_path / "new", "datayes-merged")
    both = tickscope.load(tmp_path, date=day.date)
    assert (both.replay.digest, both.replay.repeats.events.size) == (day.replay.digest, 0)
    assert "the same day is read from" in repr(both)


def test_orders_without_their_trade_file_are_refused(simulated, tmp_path):
    write_vendor(simulated["609999"].replay.feed, tmp_path, "datayes")
    (tmp_path / "Transaction.csv").unlink()
    for source in (tmp_path, tmp_path / "mdl_4_19_0.csv"):
        with pytest.raises(tickscope.DataError, match="orders for 609999 but no trades"):
            tickscope.load(source)


def test_orders_of_a_call_need_no_trades(tmp_path):
    datayes(tmp_path)
    call = (tmp_path / "20240301_mdl_6_33_0.csv").read_text("utf-8").splitlines()[:3]
    assert len(tickscope.load(write(tmp_path, "call.csv", *call)).orders) == 2


def test_a_file_that_lacks_a_needed_column_is_not_passed_over(tmp_path):
    datayes(tmp_path)
    file = tmp_path / "20240301_mdl_6_36_0.csv"
    file.write_text(file.read_text("utf-8").replace("LastQty", "x"), "utf-8")
    with pytest.raises(tickscope.DataError, match="DataYes Shenzhen layout, but has no column LastQty"):
        tickscope.load(tmp_path)


def test_an_index_and_a_stock_with_one_code_stay_apart(tmp_path):
    levels = "BidPrice1,BidVolume1,AskPrice1,AskVolume1"
    write(
        tmp_path,
        "a.csv",
        f"UpdateTime,SecurityID,LastPrice,InstruStatus,TradVolume,{levels}",
        "09:30:03.000,000001,3000,TRADE,1,,,,",
    )
    write(
        tmp_path,
        "b.csv",
        f"UpdateTime,SecurityID,LastPrice,TradingPhaseCode,Volume,{levels}",
        "09:30:03.000,000001,10,T0,1,,,,",
    )
    last = {symbol: read_feed(tmp_path, symbol=symbol).snapshots.last_price for symbol in (1, "sz000001", "000001.SH")}
    np.testing.assert_equal(last, {1: [100_000], "sz000001": [100_000], "000001.SH": [30_000_000]})
