"""Binance: recordings of its streams, and the trades and best quotes in its public archives.

A recorded line is a message in JSON, which may follow its arrival time in nanoseconds and a space.
"""

import json
import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from tickscope.language import StoredMessage
from tickscope.model import ASK, BID, DAY, Array, DataError, Events, Feed, Gap, Kind, Snapshots, Unit, flag
from tickscope.readers.assemble.level_feed import as_level_feed, updates_before_the_book
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import matching
from tickscope.readers.layout import FROM_A_DESCRIPTION, ColumnName, Layout, Recording
from tickscope.readers.vocabulary import codes

# What a row is part of travels in the high bits of its flags until the day is whole.
_DIFF, _QUOTE, _BEST_LEVELS = 1 << 13, 1 << 14, 1 << 15
_NOT_A_MESSAGE = StoredMessage(
    "this line is not a whole message as Binance writes them. If the file was cut short, delete the line.",
    "这一行不是完整的 Binance 消息。如果文件被截断，请删除这一行。",
)
_COMPARED = StoredMessage(
    "Of the feed's {count:,} quotes, the {paired:,} that share an update id with a diff are the snapshots.",
    "数据的 {count:,} 条报价中，与增量消息更新号相同的 {paired:,} 条用作快照。",
)
_INVERSE = StoredMessage(
    "A coin-margined contract is worth a fixed sum, so the turnover here, price times contracts, is not money.",
    "币本位合约的面值固定，因此这里的成交额（价格乘以张数）不是金额。",
)

_PAIRS = pa.list_(pa.list_(pa.string()))
_STAMPS = {"s": pa.string(), "E": pa.int64(), "T": pa.int64(), "u": pa.int64()}
_FIELDS = {
    "diff": _STAMPS | {"U": pa.int64(), "pu": pa.int64(), "b": _PAIRS, "a": _PAIRS},
    "book": _STAMPS | {"symbol": pa.string(), "lastUpdateId": pa.int64(), "bids": _PAIRS, "asks": _PAIRS},
    "quote": _STAMPS | dict.fromkeys("bBaA", pa.string()),
    "trade": _STAMPS | {"t": pa.int64(), "p": pa.string(), "q": pa.string(), "m": pa.bool_(), "f": pa.int64()},
}
_PATTERNS = {
    "diff": r'"depthUpdate"',
    "book": r'"lastUpdateId"',
    "quote": r'"u": ?\d.*"B": ?"|"B": ?".*"u": ?\d',
    "trade": r'"e": ?"(trade|aggTrade)"',
}
_ROW = pa.schema(
    {"line": pa.int64(), "kind": pa.string(), "side": pa.string(), "price": pa.string(), "qty": pa.string()}
    | dict.fromkeys(("seq", "order_id", "trade_id", "flags"), pa.int64())
)


def _to_rows(lines: pa.Array) -> pa.Table:
    """A row for each trade and each level. A diff has one more, whose `order_id` is the first update id in it."""
    lines = pc.utf8_trim_whitespace(lines)
    if (broken := ~matching(lines, r"^((\d+\s+)?\{.*\})?$")).any():
        raise DataError(_NOT_A_MESSAGE(), line=int(np.argmax(broken)) + 1)
    bodies = pc.utf8_ltrim(lines, "0123456789 \t")
    # Only a connection to several streams wraps each message, with its stream's name.
    bodies = pc.if_else(
        matching(bodies, r'"data": ?\{'), bodies, pc.binary_join_element_wise('{"data":', bodies, "}", "")
    )
    parts, facts = [], []
    for name, pattern in _PATTERNS.items():
        if len(line := np.flatnonzero(matching(bodies, pattern)) + 1):
            messages = _parsed(bodies.take(line - 1), line, _FIELDS[name])
            parts += _rows_of(name, messages, line)
            facts.append(_facts_of(messages, line))
    if not parts:
        return _ROW.empty_table()
    rows = pa.concat_tables(parts).sort_by("line")
    of_lines = _completed(pd.concat(facts).sort_index(), lines)
    of_rows = pa.table(of_lines).take(of_lines.index.searchsorted(rows["line"].to_numpy()))
    return pa.table({name: table[name] for table in (of_rows, rows) for name in table.column_names})


def _parsed(bodies: pa.Array, line: Array, fields: dict[str, pa.DataType]) -> pa.Table:
    schema = pa.schema({"stream": pa.string(), "data": pa.struct(fields)})
    options = pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore")

    def read(texts: list[str]) -> pa.Table:
        data = "\n".join(texts).encode()
        reading = pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1)
        table = pyarrow.json.read_json(pa.BufferReader(data), reading, options)
        return pa.table([table["stream"], *table["data"].flatten()], ["stream", *fields])

    texts = bodies.to_pylist()
    try:
        if len(messages := read(texts)) == len(texts):
            return messages
    except pa.ArrowInvalid:
        pass
    for number, text in zip(line.tolist(), texts, strict=True):
        try:
            json.loads(text), read([text])
        except ValueError:
            raise DataError(_NOT_A_MESSAGE(), line=number) from None
    raise DataError(_NOT_A_MESSAGE())


def _rows_of(name: str, messages: pa.Table, line: Array) -> list[pa.Table]:
    def rows(of: Array | None = None, **columns: Any) -> pa.Table:
        """`of` is each row's message, where a message has several rows."""
        of = np.arange(len(line)) if of is None else of
        given = {"line": line[of], **columns}
        whole = (given.get(field.name) for field in _ROW)
        cells = [pa.repeat(cell, len(of)) if cell is None or isinstance(cell, str | int) else cell for cell in whole]
        return pa.table(cells, _ROW.names).cast(_ROW)

    if name == "trade":
        side, summed = pc.if_else(messages["m"], "sell", "buy"), np.asarray(messages["f"].is_valid()) * flag.SUMMED
        ids = pc.coalesce(messages["t"], messages["f"])
        return [rows(kind="trade", side=side, price=messages["p"], qty=messages["q"], trade_id=ids, flags=summed)]
    update_id = messages["lastUpdateId" if name == "book" else "u"]
    if update_id.null_count:
        raise DataError(_NOT_A_MESSAGE(), line=int(line[np.argmax(update_id.is_null())]))
    if name == "quote":
        quote = partial(rows, kind="level", seq=update_id, flags=_QUOTE)
        return [quote(side=side, price=messages[key], qty=messages[key.upper()]) for side, key in _SIDES.items()]

    # The streams @depth5 to @depth20 give the best levels, in the same form as a diff or a whole book.
    best_only = matching(messages["stream"], r"@depth\d")
    flags, parts = np.where(best_only, _BEST_LEVELS, flag.RESTING if name == "book" else 0), []
    if name == "diff":
        first = pc.coalesce(pc.add(messages["pu"], 1), messages["U"])
        parts.append(rows(kind="diff", seq=update_id, order_id=first, flags=_DIFF).filter(~best_only))
    for side, key in zip(_SIDES, ("bids", "asks") if name == "book" else "ba", strict=True):
        lists = messages[key].combine_chunks()
        of, pairs = pc.list_parent_indices(lists).to_numpy(), lists.flatten()
        price, qty = (pc.list_slice(pairs, at, at + 1, return_fixed_size_list=True).values for at in (0, 1))
        parts.append(rows(of, kind="level", side=side, price=price, qty=qty, seq=update_id.take(of), flags=flags[of]))
    return parts


_SIDES = {"buy": "b", "sell": "a"}


def _facts_of(messages: pa.Table, line: Array) -> pd.DataFrame:
    """By line: the symbol, the exchange's stamp and the update id, where the message has them."""
    streams = pc.utf8_upper(pc.replace_substring_regex(messages["stream"], "@.*", ""))

    def first_of(*names: str) -> pa.ChunkedArray:
        return pc.coalesce(*(messages[name] for name in names if name in messages.column_names))

    columns = {"symbol": pc.coalesce(first_of("s", "symbol"), streams), "stamp": first_of("T", "E")}
    return pa.table(columns | {"id": first_of("u", "lastUpdateId")}).to_pandas().set_index(line)


def _completed(facts: pd.DataFrame, lines: pa.Array) -> pd.DataFrame:
    """Each line's symbol, time, arrival and date. Spot quotes and books have no stamp, and such books no symbol."""
    symbol, named = facts["symbol"], facts.dropna(subset=["symbol", "id"])
    for line in facts.index[symbol.isna()] if len(named) else ():
        symbol[line] = named["symbol"][(named["id"] - facts["id"][line]).abs().idxmin()]
    prefix = pc.extract_regex(lines.take(facts.index.to_numpy() - 1), r"^(?P<arrival>\d{19})\s").flatten()[0]
    arrival = pd.Series(prefix.cast(pa.int64()).cast(pa.timestamp("ns", "UTC")).to_pandas().array, facts.index)
    micros = facts["stamp"].where(facts["stamp"] > 1e14, facts["stamp"] * 1000)
    stamp = pd.to_datetime(micros.astype("Int64"), unit="us", utc=True).dt.as_unit("ns")
    # The recorder's clock can be seconds off, so an arrival time is moved by how far it usually is.
    skew = (stamp - arrival).median()
    time = stamp.fillna(arrival if pd.isna(skew) else arrival + skew).ffill().bfill()
    # A recording is cut by arrival, so its last messages can be stamped just after midnight.
    days = (arrival.fillna(time) - pd.Timestamp(0, tz="UTC")) // pd.Timedelta(DAY)
    date = pa.array(days, pa.int32(), from_pandas=True).cast(pa.date32()).cast(pa.string()).to_numpy(False)
    return pd.DataFrame({"symbol": symbol.astype("string"), "date": date, "time": time, "received": arrival}).astype(
        {"symbol": object, "date": object}
    )


def _once(rows: Events, number: Array) -> Events:
    """Sorted by a number that each message has to itself, without the messages that come a second time."""
    order = np.argsort(number, kind="stable")
    rows, number = rows.take(order), number[order]
    first = np.searchsorted(number, number)
    return rows.take((rows.source == rows.source[first]) & (rows.line == rows.line[first]))


def _as_snapshots(rows: Events) -> Snapshots:
    """One for each message. `after` holds its update id."""
    rows = _once(rows, rows.seq)
    _, first, message = np.unique(rows.seq, return_index=True, return_inverse=True)
    side = np.where(rows.side > 0, BID, ASK)
    rank = pd.Series(side).groupby(2 * message + side).cumcount().to_numpy()
    price, qty = np.zeros((2, len(first), 2, rank.max(initial=-1) + 1), np.int64)
    price[message, side, rank], qty[message, side, rank] = rows.price, rows.qty
    head = rows.take(first)
    return Snapshots.build(head.time, price=price, qty=qty, after=head.seq, source=head.source, line=head.line)


def _finish(feed: Feed) -> Feed:
    rows = feed.events
    trade = rows.of(Kind.TRADE) & (rows.qty > 0)
    single = trade & ~rows.has(flag.SUMMED)
    trades = rows.take(single if single.any() else trade)
    trades, diffs = _once(trades, trades.id), rows.take(rows.has(_DIFF))
    diffs = _once(diffs, diffs.seq)

    updates = rows.take(rows.of(Kind.LEVEL) & ~rows.has(_QUOTE | _BEST_LEVELS) & (diffs.size > 0))
    updates = _once(updates, 2 * updates.seq + updates.has(flag.RESTING))
    in_book = updates.has(flag.RESTING)
    # A whole book takes its place by its id, and the time of the diff before it.
    diff_before = np.maximum(np.searchsorted(diffs.seq, updates.seq, "right") - 1, 0)
    updates = updates.replace(time=diffs.time[diff_before])
    number = 2 * updates.seq + in_book

    checks = next((marked for marked in (_BEST_LEVELS, _QUOTE) if rows.has(marked).any()), flag.RESTING)
    shown = _as_snapshots(rows.take(rows.has(checks))) if not feed.snapshots.size else feed.snapshots
    if updates.size:
        count, shown = shown.size, shown.take(np.isin(shown.after, diffs.seq))
        shown = shown.replace(after=np.searchsorted(number, 2 * shown.after, "right"))
        feed = replace(feed, gaps=_gaps(diffs, updates))
    feed = as_level_feed(feed, updates, in_book & (np.diff(number, prepend=-1) != 0), trades, shown)
    if updates.size and checks != flag.RESTING:
        feed = replace(feed, notes=(*feed.notes, _COMPARED(count=count, paired=feed.snapshots.size)))
    if re.search(r"USD_(PERP|\d{6})$", feed.instrument.symbol):
        feed = replace(feed, instrument=replace(feed.instrument, unit=Unit.CONTRACTS), notes=(*feed.notes, _INVERSE()))
    return feed


def _gaps(diffs: Events, updates: Events) -> tuple[Gap, ...]:
    """The update ids that lie between one diff and the next, from the first whole book on."""
    start = updates.take(np.array([updates_before_the_book(updates)]))
    if start.has(flag.RESTING)[0]:
        diffs = Events.concat([start, diffs.take(diffs.seq > start.seq[0])])
    return tuple(
        Gap(int(diffs.seq[i]) + 1, int(diffs.id[i + 1]) - 1, int(diffs.time[i]), int(diffs.time[i + 1]))
        for i in np.flatnonzero(diffs.id[1:] > diffs.seq[:-1] + 1)
    )


def _name_from_file(cells: Cells) -> None:
    """An archive's file is named like BTCUSDT-aggTrades-2024-08-08.csv."""
    if found := re.search(r"([A-Z0-9_]+)-(trades|aggTrades|bookTicker)-", cells.file):
        cells["symbol"] = pa.repeat(found[1], len(cells))
    if "raw_first_trade" in cells:
        cells["flags"] = np.full(len(cells), flag.SUMMED)


_binance = partial(Layout, "Binance", venue="Binance", size_scale=None, finish=_finish)

RECORDING = _binance(
    {name: name for name in ("symbol", "date", "time", "received", *_ROW.names[1:])},
    codes={"kind": codes(level="level", hidden="trade", other="diff")},
    recording=Recording(
        r'(?m)^\W?(\d+\s+)?\{.*"(depthUpdate|lastUpdateId|aggTrade|e": ?"trade|\w+@bookTicker)"', _to_rows
    ),
)

_archive = partial(_binance, adapt=_name_from_file, notes=(FROM_A_DESCRIPTION,))
_trades = partial(_archive, kind="hidden", codes={"aggressor": codes(sell="true", buy="false")})
_FIRST: dict[str, ColumnName] = {"trade_id": 0, "price": 1, "qty": 2}
TRADES = _trades(_FIRST | {"time": 4, "aggressor": 5}, filename=r"[A-Z0-9]-trades-\d{4}-\d\d")
SUMMED_TRADES = _trades(
    _FIRST | {"raw_first_trade": 3, "time": 5, "aggressor": 6}, filename=r"[A-Z0-9]-aggTrades-\d{4}-\d\d"
)
BEST_QUOTES = _archive(
    {"time": "transaction_time", "bid_price": "best_bid_price", "bid_qty": "best_bid_qty"}
    | {"ask_price": "best_ask_price", "ask_qty": "best_ask_qty", "after": "update_id"},
    only_with=("update_id",),
)

LAYOUTS = (RECORDING, TRADES, SUMMED_TRADES, BEST_QUOTES)
