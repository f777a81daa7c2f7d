"""Binance and Tardis: level updates with fractional sizes."""

import gzip
import json

import pandas as pd
import pytest

import tickscope
from tests.made import levels
from tests.readers.files import errors, write
from tickscope import DataError
from tickscope.readers.sources import message_lines

NOON = 1709294400000
"""2024-03-01 12:00 UTC, in milliseconds."""


def diff(second, first, last, bids=(), asks=()):
    data = {"e": "depthUpdate", "E": NOON + 1000 * second, "s": "BTCUSDT", "U": first, "u": last, "b": bids, "a": asks}
    return {"stream": "btcusdt@depth@100ms", "data": data}


def quote(update, bid, ask):
    data = {"u": update, "s": "BTCUSDT", "b": bid[0], "B": bid[1], "a": ask[0], "A": ask[1]}
    return {"stream": "btcusdt@bookTicker", "data": data}


MESSAGES = [
    diff(0, 8, 9, [["90.0", "7"]]),
    diff(1, 10, 12, [["100.0", "0.5"]]),
    {"lastUpdateId": 10, "bids": [["100.0", "1.25"]], "asks": [["101.0", "2"], ["102.0", "3"]]},
    quote(12, ("100.0", "0.5"), ("101.0", "2")),
    {"e": "trade", "E": NOON + 2000, "T": NOON + 2000, "s": "BTCUSDT", "t": 1, "p": "101.0", "q": "2", "m": False},
    diff(2, 13, 14, asks=[["101.0", "0"]]),
    diff(3, 15, 15, [["101.5", "0.00000001"]]),
    quote(15, ("101.5", "0.00000001"), ("102.0", "3")),
    diff(4, 16, 17, [["101.5", "0"], ["100.0", "0"]]),
    quote(17, ("95.0", "4"), ("102.0", "3")),  # deeper than the first book reached
]


def recorded(folder, messages):
    return write(
        folder, "btc.log", *(f"{NOON + place}000000 {json.dumps(each)}" for place, each in enumerate(messages))
    )


def test_a_recording_is_rebuilt_and_proved_by_its_own_quotes(tmp_path):
    day = tickscope.load(recorded(tmp_path, MESSAGES + MESSAGES[4:6]))
    bids = [levels(day.book(f"12:00:0{second}").bids) for second in (0, 1, 3, 4)]
    assert bids == [[(100, 1.25)], [(100, 0.5)], [(101.5, 1e-8), (100, 0.5)], [(95, 4)]]
    assert day.trades[["price", "qty", "side"]].to_numpy().tolist() == [[101, 2, "buy"]]
    assert day.check().summary.loc["book", "checked"] == 3 and day.check().findings.empty
    assert tickscope.load(day.save(tmp_path / "saved")).replay.digest == day.replay.digest


def test_batches_with_different_decimals_make_one_day(tmp_path, monkeypatch):
    whole = tickscope.load(recorded(tmp_path, MESSAGES))
    monkeypatch.setattr(message_lines, "_BATCH_CHARACTERS", 400)
    assert tickscope.load(tmp_path).replay.digest == whole.replay.digest


def test_a_lost_diff_is_one_finding_and_the_book_that_it_crossed_is_mended(tmp_path):
    day = tickscope.load(recorded(tmp_path, MESSAGES[:5] + MESSAGES[6:]))
    for each in day, tickscope.load(day.save(tmp_path / "saved")):
        (finding,) = each.check().findings.itertuples()
        assert finding.cause == "lost row" and "13 to 14" in finding.message
        assert levels(each.book("12:00:03").asks) == [(102, 3)]
        assert [each.book(time).degraded for time in ("12:00:00", "12:00:04")] == [False, True]


def test_a_wrong_size_fails_its_quote(tmp_path):
    day = tickscope.load(recorded(tmp_path, [*MESSAGES[:3], quote(12, ("100.0", "0.50000001"), ("101.0", "2"))]))
    assert day.check().summary.loc["book", "failed"] == 1


def test_a_recording_without_a_whole_book_or_without_diffs(tmp_path):
    late = tickscope.load(recorded(tmp_path, MESSAGES[:2] + MESSAGES[3:]))
    assert late.book("12:00:01").partial and errors(late) == []
    quotes = tickscope.load(recorded(tmp_path, [MESSAGES[3], MESSAGES[4], MESSAGES[7]]))
    assert (levels(quotes.book("12:00:05").bids), len(quotes.trades), errors(quotes)) == ([(101.5, 1e-8)], 1, [])


@pytest.mark.parametrize(
    "damage", [lambda line: line[:-9], lambda line: line[:-1], lambda line: line.replace("101.5", "x")]
)
def test_a_damaged_line_is_named(tmp_path, damage):
    lines = recorded(tmp_path, MESSAGES).read_text().splitlines()
    with pytest.raises(DataError, match="line 7"):
        tickscope.load(write(tmp_path, "btc.log", *lines[:6], damage(lines[6]), *lines[7:]))


@pytest.mark.parametrize("header", [[], ["id,price,qty,quote_qty,time,is_buyer_maker"]])
def test_public_archives_of_trades(tmp_path, header):
    day = tickscope.load(write(tmp_path, "BTCUSDT-trades-2024-03-01.csv", *header, f"7,100.5,0.25,25.125,{NOON},True"))
    assert (day.symbol, day.trades["qty"][0], day.trades["side"][0], day.trades["time"][0].hour) == (
        "BTCUSDT",
        0.25,
        "sell",
        12,
    )
    summed = write(tmp_path, "BTCUSDT-aggTrades-2024-03-01.csv", f"7,100.5,0.25,1,3,{NOON}000,False,True")
    assert tickscope.load(summed).trades["aggregate"].all()


def tardis(folder, name, header, *rows):
    lines = (f"deribit,BTC-PERPETUAL,{NOON + 1000 * second}000,{NOON + 1000 * second}900,{row}" for second, row in rows)
    return write(folder, name, f"exchange,symbol,timestamp,local_timestamp,{header}", *lines)


UPDATES = [(0, "false,bid,1,1"), (1, "true,bid,100,10"), (1, "true,ask,101,20"), (1, "true,ask,102,30")]
UPDATES += [(2, "false,bid,101,5.5"), (2, "false,ask,101,0"), (4, "true,bid,99,1"), (4, "true,ask,103,2")]


def test_tardis_applies_a_message_whole_and_clears_at_each_snapshot(tmp_path):
    tardis(tmp_path, "book.csv", "is_snapshot,side,price,amount", *UPDATES)
    tardis(tmp_path, "trades.csv", "id,side,price,amount", (2, "a-1,buy,101,20"))
    tardis(
        tmp_path, "quotes.csv", "ask_amount,ask_price,bid_price,bid_amount", (2, "30,102,101,5.5"), (4, "2,103,99,1")
    )
    day = tickscope.load(tmp_path)
    assert [levels(day.book(f"12:00:0{second}").bids) for second in (2, 4)] == [[(101, 5.5), (100, 10)], [(99, 1)]]
    assert (day.replay.instrument.unit, day.book("12:00:04").cum_volume) == ("contracts", 20)
    assert day.check().summary.loc["book", "checked"] == 2 and day.check().findings.empty


def test_a_lost_delete_is_found_mended_and_marked(tmp_path):
    rows = [*UPDATES[:5], (3, "false,bid,100,11")]
    day = tickscope.load(tardis(tmp_path, "book.csv", "is_snapshot,side,price,amount", *rows))
    assert levels(day.book("12:00:02").asks) == [(102, 30)] and "Mended the book 1 time" in str(day)
    assert [day.book(f"12:00:0{second}").degraded for second in (1, 2, 3)] == [False, True, False]
    marked = day.rebuild("mark")
    assert levels(marked.book("12:00:02").asks)[0] == (101, 20) and marked.book("12:00:03").degraded
    for each in day, marked:
        assert each.check().findings["cause"].tolist() == ["lost delete"]


@pytest.mark.parametrize(("name", "quotes"), [("spot-btcusdt_20240808.gz", 564), ("cm-ethusd_perp_20240808.gz", 1345)])
def test_real_recordings_agree_with_every_quote_and_one_deleted_diff_is_one_finding(real_data, tmp_path, name, quotes):
    report = tickscope.load(real_data / "binance" / name).check()
    assert report.summary.loc["book", ["checked", "failed"]].tolist() == [quotes, 0] and report.findings.empty
    lines = pd.Series(gzip.decompress((real_data / "binance" / name).read_bytes()).decode().splitlines()[:9000])
    longest = lines[100:][lines[100:].str.contains("depthUpdate")].str.len().idxmax()
    findings = tickscope.load(write(tmp_path, "lost", *lines.drop(longest))).check().findings
    assert findings[["severity", "cause"]].to_numpy().tolist() == [["error", "lost row"]]
