"""The model as a layout's columns: decoding, the other way round."""

from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tickscope.model import ASK, BID, DAY, MISSING, SECOND, Array, Events, Feed, Kind, Snapshots, flag
from tickscope.readers.layout import Layout
from tickscope.readers.matching import level_name, spellings
from tickscope.readers.vocabulary import KINDS, MEANINGS, PRICE_FACTS, USUAL_CODES

Fields = dict[str, Any]
"""By field: an array, a list of arrays (one for each level), or one value for every row."""


def blanked(values: Array, blank: Array) -> pa.Array:
    return pa.array(values, mask=np.asarray(blank))


def spelled(layout: Layout, field: str, values: Array) -> pa.Array:
    """Each value as the first code that means it, or blank."""
    shared = layout.codes.get("side") if field == "aggressor" else None
    given = layout.codes.get(field, shared or USUAL_CODES[field])
    first = {int(MEANINGS[field][meaning]): str(code) for code, meaning in reversed(list(given.items()))}
    return pa.array(list(first.values()), pa.string()).take(pc.index_in(values.astype(np.int64), pa.array(list(first))))


def clock_column(time: Array, dated: bool = False) -> pa.Array:
    """Times that are written as 09:30:00.120, with the date if `dated`, and with more decimals only where needed."""
    unit, size = ("ns", 1) if (time % 1_000_000).any() else ("ms", 1_000_000)
    if dated:
        return pa.array(time // size, pa.timestamp(unit))
    of_day = time % DAY // size
    return pa.array(of_day, pa.time64("ns")) if size == 1 else pa.array(of_day.astype(np.int32), pa.time32("ms"))


def packed_clock(time: Array) -> Array:
    """HHMMSSmmm."""
    seconds, milliseconds = np.divmod(time % DAY // (SECOND // 1000), 1000)
    return (seconds // 3600 * 10_000 + seconds // 60 % 60 * 100 + seconds % 60) * 1000 + milliseconds


def _prices(feed: Feed, layout: Layout, prices: Any) -> Any:
    value = np.asarray(prices) * layout.price_scale / feed.instrument.price_scale
    return value if layout.price_scale == 1 else np.rint(value).astype(np.int64)


def event_fields(feed: Feed, events: Events, layout: Layout) -> Fields:
    """All but the times, whose spelling is the vendor's."""
    trade, status = events.of(Kind.TRADE), events.of(Kind.STATUS)
    detailed = events.kind | (events.flags & (flag.MARKET | flag.OWN_BEST)).astype(np.int64) << 8
    knows_markets = "market" in layout.codes.get("kind", {}).values()
    by_reference = "order_id" not in layout.columns  # then a cancel names its order as a trade would
    own = events.id * ~trade * by_reference
    fields = {
        "seq": blanked(events.seq, events.seq == MISSING),
        "price": _prices(feed, layout, events.price),
        "qty": events.qty * ~status,
        "order_id": blanked(events.id, trade | status),
        "trade_id": blanked(events.id, ~trade),
        "buy_order_id": events.buy_id + own * (events.side > 0),
        "sell_order_id": events.sell_id + own * (events.side < 0),
    }
    coded = {
        "kind": detailed if knows_markets else events.kind,
        "order_type": detailed,
        "trade_type": np.where(trade, KINDS["trade"], KINDS["cancel"]),
        "side": events.side,
        "aggressor": events.side * trade,
        "status": np.where(status, events.qty, MISSING),
    }
    fields |= {name: spelled(layout, name, values) for name, values in coded.items() if name in layout.columns}
    if "status" in layout.columns and layout.columns["status"] == layout.columns.get("side"):
        fields["side"] = fields["status"] = pc.if_else(status, fields["status"], fields["side"])
    return fields


def snapshot_fields(feed: Feed, snapshots: Snapshots, layout: Layout) -> Fields:
    """All but the times. What no snapshot gives is left out."""
    counts = {"cum_volume": snapshots.volume, "trade_count": snapshots.trades, "after": snapshots.after}
    counts |= {"bid_total": snapshots.totals[:, BID], "ask_total": snapshots.totals[:, ASK]}
    fields: Fields = {name: blanked(n, n == MISSING) for name, n in counts.items() if (n != MISSING).any()}
    if (snapshots.last_price != MISSING).any() or not snapshots.depth:
        fields["last_price"] = _prices(feed, layout, np.maximum(snapshots.last_price, 0))
    if not np.isnan(snapshots.turnover).all():
        fields["turnover"] = blanked(snapshots.turnover, np.isnan(snapshots.turnover))
    if snapshots.phase.any():
        fields["status"] = spelled(layout, "status", snapshots.phase)
    for side, name in ((BID, "bid"), (ASK, "ask")):
        empty, orders = snapshots.qty[:, side].T == 0, snapshots.orders[:, side].T
        fields[f"{name}_price"] = list(map(blanked, _prices(feed, layout, snapshots.price[:, side].T), empty))
        fields[f"{name}_qty"] = list(map(blanked, snapshots.qty[:, side].T, empty))
        if (snapshots.orders != MISSING).any():
            fields[f"{name}_orders"] = list(map(blanked, orders, orders == MISSING))
        if snapshots.queue.size:
            fields[f"{name}_queue"] = _listed(snapshots.queue[:, side])
    return fields


def _listed(queue: Array) -> pa.Array:
    """Each queue in one cell; blank where it is not given. The first keeps its padding, which tells the length."""
    given = queue[:, 0] != MISSING
    written = np.logical_or.accumulate(queue[:, ::-1] != 0, axis=1)[:, ::-1]
    written[:, 0] = written[np.argmax(given)] = True
    offsets = np.append(0, np.cumsum(written.sum(axis=1))).astype(np.int32)
    lists = pa.ListArray.from_arrays(offsets, pa.array(queue[written]).cast(pa.string()))
    return pc.if_else(given, pc.binary_join(lists, "|"), None)


def fact_fields(feed: Feed, layout: Layout) -> Fields:
    stated = {name: getattr(feed.instrument, name) for name in PRICE_FACTS}
    return {name: _prices(feed, layout, price).item() for name, price in stated.items() if price}


def as_table(layout: Layout, fields: Mapping[str, Any], rows: int) -> pa.Table:
    """The fields that the layout has, under its names. Columns of levels stand level by level."""
    columns, levels = {}, []
    for field, column in layout.columns.items():
        values, names = fields.get(field), spellings(column)
        if isinstance(values, list):
            numbered = next(name for name in (*(name for name in names if "{}" in name), *names) if "{" in name)
            levels += [(level, level_name(numbered, level), cells) for level, cells in enumerate(values)]
        elif values is not None:
            whole = next(name for name in names if "{" not in name)
            columns[whole] = values if isinstance(values, pa.Array | np.ndarray) else pa.repeat(values, rows)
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
