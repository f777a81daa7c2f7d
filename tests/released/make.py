"""Write what a release stores, from made-up rows: `python tests/released/make.py FOLDER`, with that release installed.

FOLDER gets the vendor files, a store of them all, and for each day a saved day, a baseline, a case file and what the
release reported. A folder that has been committed is never written again: later releases must open it as it is.
"""

import json
import sys
from pathlib import Path

import tickscope

_DATABENTO = "ts_recv,ts_event,publisher_id,instrument_id,symbol,action,side,price,size,flags,sequence"


def _databento(symbol, publisher, minute):
    def rows(*rests):
        stamps = [f"{minute}:0{rest.split(',')[5]}.000000001Z" for rest in rests]
        return [f"{stamp},{stamp},{publisher},7,{symbol},{rest}" for stamp, rest in zip(stamps, rests, strict=True)]

    orders = rows("A,B,99.75,5,128,1,1", "A,A,100.25,8,128,2,2", "A,B,99.75,3,128,3,3")
    orders += rows("T,B,100.25,2,0,4,0", "F,A,100.25,2,0,4,2", "M,A,100.25,6,128,4,2", "C,B,99.75,5,128,5,1")
    books = rows("A,B,99.75,3,128,3,99.75,100.25,8,8,2,1", "M,A,100.25,6,128,4,99.75,100.25,8,6,2,1")
    books += rows("C,B,99.75,5,128,5,99.75,100.25,3,6,1,1")
    levels = "bid_px_00,ask_px_00,bid_sz_00,ask_sz_00,bid_ct_00,ask_ct_00"
    return {"mbo.csv": [f"{_DATABENTO},order_id", *orders], "mbp.csv": [f"{_DATABENTO},{levels}", *books]}


def _native(symbol, market, date):
    return {
        "events.csv": [
            "symbol,market,seq,ex_time,local_time,type,price,volume,side,order_id,trade_id,bs_flag",
            f"{symbol},{market},1,{date} 10:00:00.120,{date} 10:00:00.125,1,10.00,200,B,1,,",
            f"{symbol},{market},2,{date} 10:00:01.000,{date} 10:00:01.005,1,10.02,300,S,2,,",
            f"{symbol},{market},3,{date} 10:00:02.350,{date} 10:00:02.355,2,10.00,100,B,1,1,S",
        ],
        "snapshots.csv": [
            "symbol,ex_time,prev_close,last_price,cum_volume,bid_price_1,bid_volume_1,ask_price_1,ask_volume_1",
            f"{symbol},{date} 10:00:06.000,10.01,10.00,100,10.00,100,10.02,300",
        ],
    }


_LOBSTER = "LOBS_2024-03-01_34200000_57600000_{}_1.csv"
VENDOR_FILES = {
    "STOCK": _databento("STOCK", 2, "2024-07-01T14:00"),  # New York, in summer
    "FUTURE": _databento("FUTURE", 1, "2024-03-01T15:00"),  # Chicago, by day
    "EVENING": _databento("EVENING", 1, "2024-03-01T01:00"),  # Chicago, on the evening before
    "SUNDAY": _databento("SUNDAY", 1, "2024-03-03T23:10"),  # Chicago, in Monday's session, which it dated Sunday
    "OIL": _databento("OIL", 57, "2024-07-01T09:00"),  # a venue that the release showed in UTC
    "LOBS": {
        _LOBSTER.format("message"): [
            "34200.1,1,11,100,100000,1",
            "34200.25,1,12,50,100100,-1",
            "34201,4,11,40,100000,1",
        ],
        _LOBSTER.format("orderbook"): ["100200,300,100000,100", "100100,50,100000,100", "100100,50,100000,60"],
    },
    "OWN": _native("OWN", "XX", "2024-03-01"),
    "609999": _native("609999", "SSE", "2024-03-01"),
}


def report(day):
    """What a user can see of a day, as JSON."""
    last = day.book(day.events.iloc[-1])
    return {
        "date": str(day.date),
        "digest": day.digest,
        "times": [time.isoformat() for time in day.events["time"]],
        "snapshot_times": [time.isoformat() for time in day.snapshots["time"]],
        "trades": day.trades[["price", "qty"]].to_numpy().tolist(),
        "book": [side[["price", "qty"]].to_numpy().tolist() for side in (last.bids, last.asks)],
        "ok": day.check().ok,
    }


def main(folder):
    reports = {}
    for name in ("saved", "baselines", "cases"):
        (folder / name).mkdir(parents=True)
    for symbol, files in VENDOR_FILES.items():
        source = folder / "vendor" / symbol
        source.mkdir(parents=True)
        for name, lines in files.items():
            (source / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        tickscope.convert(source, folder / "store")
        day = tickscope.load(source)
        day.save(folder / "saved" / symbol)
        day.baseline(folder / "baselines" / f"{symbol}.json")
        tickscope.load(folder / "saved" / symbol).baseline(folder / "baselines" / f"{symbol}-saved.json")
        day.case(folder / "cases" / f"{symbol}.yaml").note(day.trades.iloc[0], "The only trade")
        reports[symbol] = report(day)
    lines = ",\n".join(f"{json.dumps(symbol)}: {json.dumps(seen)}" for symbol, seen in reports.items())
    (folder / "reports.json").write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
