"""Spell an encoded feed's tables as a layout's columns, and write those as CSV."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tickscope.model import Kind, Phase, Side, flag
from tickscope.readers.detect.detect_layout import level_name, spellings
from tickscope.readers.layout import Layout
from tickscope.readers.vocabulary import MEANINGS, PRICE_FACTS
from tickscope.writers.arrow import ArrowFeed

Fields = dict[str, Any]
"""By a layout's field: a column, a list of columns (one for each level), or one value for every row."""


def event_fields(encoded: ArrowFeed, events: pa.Table, layout: Layout) -> Fields:
    """Some of a feed's `events`, but for their times, whose spelling is the vendor's."""
    kind, side, flags = events["kind"].cast(pa.string()), events["side"].cast(pa.string()), events["flags"].to_numpy()
    trade, status = pc.equal(kind, Kind.TRADE.name.lower()), pc.equal(kind, Kind.STATUS.name.lower())
    order_type = pc.if_else(
        flags & flag.MARKET != 0, "market", pc.if_else(flags & flag.OWN_BEST != 0, "own_best", kind)
    )
    side = side.fill_null(Side.NONE.name.lower())
    fields = {name: events[name] for name in ("seq", "order_id", "trade_id")}
    fields["price"] = _prices(layout, events["price"].fill_null(0))
    fields["qty"] = _sizes(encoded, events["qty"].fill_null(0))
    for name in ("buy", "sell"):
        ids = events[f"{name}_order_id"]
        if "order_id" not in layout.columns:  # then a cancel names its order as a trade would
            ids = pc.coalesce(ids, pc.if_else(pc.equal(side, name), events["order_id"], None))
        fields[f"{name}_order_id"] = ids.fill_null(0)
    meanings = {
        "kind": order_type if "market" in layout.codes_for("kind").values() else kind,
        "order_type": order_type,
        "trade_type": pc.if_else(trade, "trade", "cancel"),
        "side": side,
        "aggressor": pc.if_else(trade, side, "none"),
        "status": events["phase"],
    }
    fields |= {name: spelled(layout, name, words) for name, words in meanings.items() if name in layout.columns}
    if "status" in layout.columns and layout.columns["status"] == layout.columns.get("side"):
        fields["side"] = fields["status"] = pc.if_else(status, fields["status"], fields["side"])
    return fields


def snapshot_fields(encoded: ArrowFeed, layout: Layout) -> Fields:
    """A feed's snapshots, but for their times. What no snapshot gives is left out."""
    snapshots, depth = encoded.tables["snapshots"], encoded.facts["depth"]

    def given(column: pa.ChunkedArray) -> bool:
        return bool(column.null_count < len(column))

    fields: Fields = {name: _sizes(encoded, snapshots[name]) for name in ("cum_volume", "bid_total", "ask_total")}
    fields |= {"trade_count": snapshots["trade_count"], "turnover": snapshots["turnover"]}
    fields |= {"after": snapshots["after_event"], "status": spelled(layout, "status", snapshots["phase"])}
    fields = {name: column for name, column in fields.items() if given(column)}
    if given(snapshots["last_price"]) or not depth:
        fields["last_price"] = _prices(layout, snapshots["last_price"].fill_null(0))
    for side in ("bid", "ask"):
        price, qty, orders = (by_level(snapshots[f"{side}_{name}"], depth) for name in ("price", "qty", "orders"))
        # An auction shows its surplus as a size at a price of 0.
        shown = (pc.if_else(size.is_valid(), level.fill_null(0), None) for level, size in zip(price, qty, strict=True))
        fields[f"{side}_price"] = [_prices(layout, level) for level in shown]
        fields[f"{side}_qty"] = [_sizes(encoded, level) for level in qty]
        if any(given(pc.list_flatten(snapshots[f"{either}_orders"])) for either in ("bid", "ask")):
            fields[f"{side}_orders"] = orders
        if encoded.facts["queue_length"]:
            fields[f"{side}_queue"] = _queue_cells(encoded, snapshots[f"{side}_queue"].combine_chunks())
    return fields


def price_fact_fields(encoded: ArrowFeed, layout: Layout) -> Fields:
    """The previous close and the limits, where the feed states them."""
    stated = {name: encoded.facts[name] for name in PRICE_FACTS}
    return {name: _prices(layout, pa.array([price]))[0] for name, price in stated.items() if price}


def spelled(layout: Layout, field: str, meanings: pa.ChunkedArray | pa.Array) -> pa.Array:
    """Each meaning, such as "buy", as the layout's first code for it; blank where it has none."""
    value_of = MEANINGS[field]
    first = {value_of[meaning]: str(code) for code, meaning in reversed(list(layout.codes_for(field).items()))}
    words = [word for word, value in value_of.items() if value in first and word != Phase.UNKNOWN.label]
    codes = pa.array([first[value_of[word]] for word in words], pa.string())
    return codes.take(pc.index_in(meanings.cast(pa.string()), pa.array(words, pa.string())))


def by_level(lists: pa.ChunkedArray, depth: int) -> list[pa.Array]:
    """A column of lists as one column for each of their first places."""
    padded = pc.list_slice(lists, 0, depth, return_fixed_size_list=True) if depth else lists
    return [pc.list_element(padded, level) for level in range(depth)]


def clock_column(time: pa.ChunkedArray, dated: bool = False) -> pa.ChunkedArray:
    """Times that are written as 09:30:00.120, with the date if `dated`, and with more decimals only where needed."""
    is_fine = (np.asarray(time.drop_null().cast(pa.int64())) % 1_000_000).any()
    if dated:
        return time if is_fine else time.cast(pa.timestamp("ms"))
    return time.cast(pa.time64("ns") if is_fine else pa.time32("ms"))


def _prices(layout: Layout, prices: pa.Array) -> pa.Array:
    return prices if layout.price_scale == 1 else pc.round(pc.multiply(prices, layout.price_scale)).cast(pa.int64())


def _sizes(encoded: ArrowFeed, sizes: pa.Array) -> pa.Array:
    """Size units as exact decimals."""
    decimals = len(str(encoded.facts["size_scale"])) - 1
    if not decimals:
        return sizes
    whole = pa.chunked_array([sizes] if isinstance(sizes, pa.Array) else sizes).combine_chunks()
    return whole.cast(pa.decimal128(38, 0)).view(pa.decimal128(38, decimals))


def _queue_cells(encoded: ArrowFeed, queues: pa.ListArray) -> pa.Array:
    """Each queue in one cell, as 100|300; blank where it is not given. The first is padded, which tells the length."""
    sizes = pa.ListArray.from_arrays(queues.offsets, _sizes(encoded, queues.values).cast(pa.string()))
    cells = pc.if_else(queues.is_valid(), pc.binary_join(sizes, "|"), None)
    cells = pc.if_else(pc.equal(cells, ""), "0", cells)
    first = pc.index(queues.is_valid(), True).as_py()
    if first < 0:
        return cells
    padded = cells[first].as_py() + "|0" * (encoded.facts["queue_length"] - max(len(queues[first]), 1))
    return pa.concat_arrays([cells[:first], pa.array([padded]), cells[first + 1 :]])


def as_table(layout: Layout, fields: Mapping[str, Any], rows: int) -> pa.Table:
    """The fields that the layout has, under its names. Columns of levels stand level by level."""
    columns, levels = {}, []
    for field, column in layout.columns.items():
        values, names = fields.get(field), spellings(column)
        if isinstance(values, list):
            numbered = next(name for name in (*(name for name in names if "{}" in name), *names) if "{" in name)
            levels += [(level, level_name(numbered, level), cells) for level, cells in enumerate(values)]
        elif values is not None:
            is_column = isinstance(values, pa.Array | pa.ChunkedArray | np.ndarray)
            columns[next(name for name in names if "{" not in name)] = values if is_column else pa.repeat(values, rows)
    return pa.table(columns | {name: cells for _, name, cells in sorted(levels, key=lambda level: level[0])})


def write_csv(table: pa.Table, file: IO[bytes], header: bool = True, encoding: str = "utf-8") -> None:
    """Append a table to a binary file. `encoding` is the header's; cells are quoted only if one needs it."""
    if header:
        file.write((",".join(table.column_names) + "\n").encode(encoding))
    named = [table[name].unique() for name in ("symbol", "market") if name in table.column_names]
    quoted = any(set(str(text)) & set(',"\r\n') for texts in named for text in texts.to_pylist())
    options = pyarrow.csv.WriteOptions(
        include_header=False, batch_size=1 << 14, quoting_style="needed" if quoted else "none"
    )
    pyarrow.csv.write_csv(table, file, options)


def as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running text as a formula; reading drops it."""
    text = " ".join(text.splitlines())
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "'", "\t")) else text
