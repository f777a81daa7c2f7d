"""The native layout, as people export it and as `day.save` writes it."""

from dataclasses import replace

import pandas as pd
import pytest

import tickscope
from tests import made
from tests.readers.files import NATIVE, SAMPLES, differences, errors, write
from tests.readers.test_foreign import LOBSTER, MBO, MBP
from tickscope.day import Day
from tickscope.model import MISSING, Gap, Ordering

EXAMPLES = SAMPLES / "worked_examples"


def test_the_rebuild_example():
    day = tickscope.load(EXAMPLES / "rebuild")
    book = day.book("09:30:01")
    assert (made.levels(book.bids), made.levels(book.asks)) == ([(10.00, 600)], [(10.01, 200)])
    assert (made.queue(book, 10.00), errors(day)) == ([(None, 500), (1001, 100)], [])


def test_the_merge_example():
    day = tickscope.load(EXAMPLES / "merge")
    book = day.book("09:30:06")
    assert (day.trades["trade_id"].tolist(), len(day.snapshots)) == ([1, 2, 3, 4, 5], 3)
    assert (book.cum_volume, book.last_price, errors(day)) == (3700, 9.97, [])


def test_a_third_file_lists_the_resting_orders(tmp_path):
    rows = ["DEMO,B,10.00,500,5", "DEMO,S,10.01,200,16", "DEMO,S,10.01,100,17"]
    resting = write(tmp_path, "start.csv", "symbol,side,price,volume,order_id", *rows)
    day = tickscope.load([EXAMPLES / "rebuild", resting])
    book = day.book("09:30:01")
    assert (made.queue(book, 10.00), made.queue(book, 10.01)) == ([(5, 500), (1001, 100)], [(16, 200)])
    assert day.check().summary.loc["book", "failed"] == 0
    with pytest.raises(tickscope.DataError, match="alone make no day"):
        tickscope.load(resting)


def test_a_trade_names_its_order_with_or_without_a_side(tmp_path):
    rows = [
        "DEMO,XX,1,09:30:00.1,,1,10,100,B,1,,",
        "DEMO,XX,2,09:30:00.2,,1,10,100,B,2,,",
        "DEMO,XX,3,09:30:00.3,,2,10,10,B,2,1,S",
        "DEMO,XX,4,09:30:00.4,,2,10,20,,2,2,S",
        "DEMO,XX,5,09:30:00.5,,2,10,30,,2,3,",
        "DEMO,XX,6,09:30:00.6,,3,,25,,1,,",
    ]
    day = tickscope.load(write(tmp_path, "events.csv", NATIVE, *rows))
    assert made.queue(day.book("09:31"), 10) == [(1, 75), (2, 40)]


@pytest.fixture(scope="module")
def shanghai():
    return tickscope.load(SAMPLES / "datayes", symbol="609999")


def exported(day, folder):
    """What a user's own export would hold: no word on ordering or remainders."""
    events = pd.read_csv(day.save(folder) / "events.csv")
    return events.drop(columns=["ordering", "remainders", "replay_flags"], errors="ignore")


def test_an_export_of_remainders_is_seen_as_one(shanghai, tmp_path):
    day = tickscope.load([exported(shanghai, tmp_path), tmp_path / "snapshots.csv"])
    assert (day.replay.feed.remainders, day.replay.digest) == (True, shanghai.replay.digest)


@pytest.mark.parametrize("first_trade", [1, 10**7])
def test_an_export_numbered_per_stream_is_seen_as_one(shanghai, tmp_path, first_trade):
    events = exported(shanghai, tmp_path)
    trade = events["type"] == 2
    events["seq"] = events.groupby(trade).cumcount() + trade * (first_trade - 1) + 1
    day = tickscope.load([events, tmp_path / "snapshots.csv"])
    assert (day.replay.feed.ordering, errors(day)) == ("per_stream", [])
    assert day.depth().equals(shanghai.depth())


def without_numbers(folder):
    feed = tickscope.readers.read_feed(SAMPLES / "datayes", symbol="009999")
    return Day(replace(feed, events=feed.events.replace(seq=MISSING), ordering=Ordering.TIME))


def odd(folder):
    events = [made.add("09:30:00.000000001", made.BUY, 0.0001, 5, 2**62), made.status("09:31:00", 8)]
    feed = made.feed(events, symbol='=cmd|"a,b"', date=None, from_open=False, gaps=(Gap(3, 4, 5, 6),), prev_close=1.5)
    return Day(replace(feed, instrument=replace(feed.instrument, price_scale=10**6, zone="Europe/London")))


DAYS = {
    "shanghai": lambda folder: tickscope.simulate("dive", 3000),
    "shenzhen": lambda folder: tickscope.simulate("limit-down", 3000, symbol="309999", date="2022-03-01"),
    "per stream": lambda folder: tickscope.load(SAMPLES / "wind", symbol="609999"),
    "without numbers": without_numbers,
    "snapshots": lambda folder: tickscope.load(SAMPLES / "insight" / "simulated_tick.csv"),
    "rebuild": lambda folder: tickscope.load(EXAMPLES / "rebuild"),
    "lobster": lambda folder: tickscope.load([write(folder, name, *lines) for name, lines in LOBSTER.items()]),
    "databento": lambda folder: tickscope.load([write(folder, "a.csv", *MBO), write(folder, "b.csv", *MBP)]),
    "odd": odd,
}


@pytest.mark.parametrize("name", DAYS)
def test_saving_loses_nothing(tmp_path, name):
    day = DAYS[name](tmp_path)
    again = tickscope.load(day.save(tmp_path / "saved"))
    assert differences(again.replay.feed, day.replay.feed) == []
    assert (again.replay.digest, again.replay.feed.simulated) == (day.replay.digest, day.replay.feed.simulated)
    assert again.check().summary["failed"].equals(day.check().summary["failed"])


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    assert pd.read_csv(odd(tmp_path).save(tmp_path) / "events.csv")["symbol"][0] == '\'=cmd|"a,b"'


def test_saving_replaces_another_day_only_when_told(shanghai, tmp_path):
    other = odd(tmp_path)
    (tmp_path / "notes.txt").write_text("mine", "utf-8")
    shanghai.save(shanghai.save(tmp_path))
    with pytest.raises(FileExistsError, match="overwrite=True"):
        other.save(tmp_path)
    assert tickscope.load(tmp_path).replay.digest == shanghai.replay.digest
    other.save(tmp_path, overwrite=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["events.csv", "notes.txt"]


def test_saving_never_mixes_with_other_data(shanghai, tmp_path):
    write(tmp_path, "old/mbo.csv", *MBO)
    with pytest.raises(FileExistsError, match="other market data"):
        shanghai.save(tmp_path, overwrite=True)
    assert [path.name for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("market", ["", "XX"])
@pytest.mark.parametrize("style", ["shanghai", "shenzhen"])
def test_trades_that_name_both_orders_need_no_aggressor(tmp_path, style, market):
    made_up = tickscope.simulate("calm", 4000, style=style)
    rows = pd.read_csv(made_up.save(tmp_path) / "events.csv", dtype_backend="numpy_nullable").query("type <= 3")
    columns = ["symbol", "seq", "ex_time", "type", "price", "volume", "side", "order_id"]
    rows = rows[[*columns, "buy_order_id", "sell_order_id", "replay_flags"]]
    day = tickscope.load(rows.assign(symbol="DEMO", market=market) if market else [rows, tmp_path / "snapshots.csv"])
    feed = day.replay.feed
    assert day.trades["side"].equals(made_up.trades["side"])
    assert feed.remainders == (style == "shanghai")
    assert any("aggressor" in note for note in feed.notes) == (bool(market) or style == "shanghai")
    assert market or errors(day) == []


def test_the_side_of_a_trade_without_ids_is_that_of_the_order_it_filled(tmp_path):
    rows = [
        "DEMO,XX,1,2024-03-01 10:00:00.100,,1,10.00,300,B,,,",
        "DEMO,XX,2,2024-03-01 10:00:01.100,,2,10.00,100,B,,,",
    ]
    day = tickscope.load(write(tmp_path, "events.csv", NATIVE, *rows))
    assert (day.trades["side"].tolist(), made.levels(day.book("10:00:02").bids)) == (["sell"], [(10.00, 200)])


@pytest.mark.parametrize(
    ("rows", "remainders", "bids"),
    [
        (["2,10.01,100,,,B,4,3"], True, []),
        (["2,10.01,300,,,B,4,3", "1,10.01,100,B,4,,,"], True, [(10.01, 100)]),
        (["1,10.01,400,B,4,,,", "2,10.01,300,,,B,4,3"], False, [(10.01, 100)]),
    ],
)
def test_one_shanghai_trade_shows_whether_orders_are_remainders(tmp_path, rows, remainders, bids):
    header = "symbol,ex_time,type,price,volume,side,order_id,bs_flag,buy_order_id,sell_order_id"
    rows = ["600000,10:00:00.100,1,10.01,300,S,3,,,", *(f"600000,10:00:01.100,{row}" for row in rows)]
    day = tickscope.load(write(tmp_path, "events.csv", header, *rows), date="2024-03-01")
    assert (day.replay.feed.remainders, made.levels(day.book("10:00:02").bids)) == (remainders, bids)


def test_shenzhen_ids_counted_from_zero_do_not_collide(tmp_path):
    rows = [f"DEMO,SZ,{id + 1},2024-03-01 10:00:0{id}.100,,1,10.00,100,B,{id},," for id in (0, 1)]
    day = tickscope.load(write(tmp_path, "events.csv", NATIVE, *rows))
    assert (day.replay.events.id.tolist(), made.levels(day.book("10:00:02").bids)) == ([0, 1], [(10.00, 200)])


def test_shenzhen_order_without_a_usable_price_is_a_market_order(tmp_path):
    rows = [
        "symbol,market,seq,ex_time,type,price,volume,side,order_id,buy_order_id,sell_order_id",
        "000001,SZ,1,2024-03-01 09:30:00.010,1,10.00,200,S,1,,",
        "000001,SZ,2,2024-03-01 09:30:01.020,1,-1.00,700,B,2,,",
        "000001,SZ,3,2024-03-01 09:30:01.020,2,10.00,200,,,2,1",
    ]
    (tmp_path / "events.csv").write_text("\n".join(rows) + "\n", encoding="utf-8")
    day = tickscope.load(tmp_path)
    assert day.book("09:31").bids[["price", "qty"]].to_numpy().tolist() == [[10, 500]]
    assert day.check().ok
