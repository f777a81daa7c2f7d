"""Cells as the model's rows. Whatever needs the whole symbol-day waits for `assemble`."""

from contextlib import suppress

import numpy as np

from tickscope.model import ASK, BID, DAY, MISSING, Array, DataError, Events, Kind, Snapshots, flag
from tickscope.readers.cells import Cells
from tickscope.readers.numbers import floats, integers, level_integers, level_prices, prices
from tickscope.readers.times import times
from tickscope.readers.vocabulary import KINDS, SKIP

_CANCEL_FLAGS = {"whole": flag.WHOLE, "remains": flag.REMAINS}


def decode_events(cells: Cells, time: Array, source: int) -> Events:
    """Rows of no use to a replay come out with the kind `SKIP`."""
    layout = cells.layout
    if "kind" in cells:
        code = cells.codes("kind", blank=None)
    else:
        code = np.full(len(cells), KINDS[layout.kind or ""], np.int32)
    for field, refined in (("order_type", int(Kind.ADD)), ("trade_type", int(Kind.TRADE))):
        if field in cells:
            rows = code == refined
            code = code * ~rows + cells.codes(field, rows, blank=refined)
    kind, flags = code.astype(np.int8), (code >> 8).astype(np.uint16)
    unpriced = flag.MARKET | flag.OWN_BEST
    priced = flags & unpriced == 0
    if "flags" in cells:
        flags |= integers(cells, "flags").astype(np.uint16)
    flags |= (kind == int(Kind.CANCEL)) * np.uint16(_CANCEL_FLAGS.get(layout.cancel_qty or "", 0))
    side = cells.codes("side", (kind != int(Kind.STATUS)) & (kind != SKIP)).astype(np.int8)
    kind[side == SKIP] = SKIP
    add, trade, cancel, status = (kind == int(which) for which in (Kind.ADD, Kind.TRADE, Kind.CANCEL, Kind.STATUS))
    order_id, buy_id, sell_id = (integers(cells, name) for name in ("order_id", "buy_order_id", "sell_order_id"))
    if ("buy_order_id" in cells or "sell_order_id" in cells) and not trade.all():
        side += ((buy_id != 0).astype(np.int8) - (sell_id != 0)) * ((add | cancel) & (side == 0))
        unnamed = ~trade & (order_id == 0)
        order_id = order_id + buy_id * (unnamed & (side > 0)) + sell_id * (unnamed & (side <= 0))
    cells.refuse("side", add & (side == 0), "but an order needs a side")
    if trade.any():
        # With an order id, `side` is that order's. One of unknown side stands as both until the day is whole.
        one = trade & (order_id != 0) & (buy_id == 0) & (sell_id == 0)
        aggressor = cells.codes("aggressor", trade).astype(np.int8)
        if layout.columns.get("aggressor") not in (None, layout.columns.get("side")):
            # Where a layout keeps aggressors apart, `side` is the filled order's even if that has no id.
            aggressor -= side * (trade & (aggressor == 0) & (order_id == 0) & (buy_id == 0) & (sell_id == 0))
        if one.any():
            own = np.where(side != 0, side, -aggressor)
            buy_id, sell_id = buy_id + order_id * (one & (own >= 0)), sell_id + order_id * (one & (own <= 0))
        side = side * ((aggressor == 0) & ~one) + aggressor
        order_id = np.where(trade, integers(cells, "trade_id"), order_id)

    price = prices(cells, "price", priced & (kind != SKIP) & ~status)
    qty = _quantities(cells, "qty", MISSING)
    if (suspect := (trade | add & (flags & unpriced == 0)) & (price == 0)).any():
        cells.refuse("price", suspect & np.isnan(floats(cells, "price")), "not a price")
    blank = qty == MISSING
    cells.refuse("qty", (add | trade) & blank, "but an order or a trade needs a quantity")
    if "flags" not in cells:
        cells.refuse("price", trade & (price == 0) & (qty > 0), "which a cancel may have but a trade may not")
    if blank.any():
        flags |= (cancel & blank) * np.uint16(flag.WHOLE)
        qty = qty * ~blank
    if status.any():
        qty = np.where(status, cells.codes("status", status, strict="status" not in layout.codes), qty)
    return Events.build(
        time,
        seq=integers(cells, "seq", MISSING),
        kind=kind,
        side=side,
        flags=flags,
        price=price,
        qty=qty,
        id=order_id,
        buy_id=buy_id * trade,
        sell_id=sell_id * trade,
        received=_received(cells, time),
        source=source,
        line=cells.line,
    )


def _quantities(cells: Cells, field: str, blank: int, levels: bool = False) -> Array:
    """In shares. Lots may be fractions."""
    scale = cells.layout.qty_scale
    if scale == 1 or field not in cells:
        return (level_integers if levels else integers)(cells, field, blank)
    lots = floats(cells, field, levels)
    return np.where(np.isnan(lots), blank, np.rint(lots * scale)).astype(np.int64)


def _received(cells: Cells, time: Array) -> Array | int:
    """Arrival times order nothing, so unreadable ones are left out."""
    with suppress(DataError):
        if "received" in cells:
            received = times(cells, "received")
            np.add(received, time // DAY * DAY, out=received, where=(received > 0) & (received < DAY))
            return np.maximum(received, 0, out=received)
    return 0


def decode_snapshots(cells: Cells, time: Array, source: int) -> Snapshots:
    """A level without a size is empty, whatever its price says."""
    columns = {}
    if "bid_price" in cells:
        price = [level_prices(cells, f"{side}_price") for side in ("bid", "ask")]
        qty = [_quantities(cells, f"{side}_qty", 0, levels=True) for side in ("bid", "ask")]
        depth = (max if "bid_price" in cells.found.lists else min)(part.shape[1] for part in price + qty)
        shown = np.maximum(_sides(qty, depth, 0), 0)
        columns = {"price": _sides(price, depth, 0) * (shown > 0), "qty": shown}
        _refuse_unpriced(cells, (columns["price"] == 0) & (shown > 0))
        if "bid_orders" in cells and "ask_orders" in cells:
            orders = [level_integers(cells, f"{side}_orders", MISSING) for side in ("bid", "ask")]
            columns["orders"] = _sides(orders, depth, MISSING)
    if "bid_queue" in cells and "ask_queue" in cells:
        queues = [_quantities(cells, f"{side}_queue", MISSING, levels=True) for side in ("bid", "ask")]
        queue = columns["queue"] = _sides(queues, max(queue.shape[1] for queue in queues), MISSING)
        np.maximum(queue[:, :, 1:], 0, out=queue[:, :, 1:])
    return Snapshots.build(
        time,
        phase=cells.codes("status", strict=False),
        last_price=prices(cells, "last_price") if "last_price" in cells else MISSING,
        volume=np.maximum(_quantities(cells, "cum_volume", MISSING), MISSING),
        trades=np.maximum(integers(cells, "trade_count", MISSING), MISSING),
        turnover=floats(cells, "turnover"),
        totals=np.maximum(
            np.column_stack([_quantities(cells, f"{s}_total", MISSING) for s in ("bid", "ask")]), MISSING
        ),
        after=integers(cells, "after", MISSING),
        source=source,
        line=cells.line,
        **columns,
    )


def _refuse_unpriced(cells: Cells, unpriced: Array) -> None:
    """A level with a size has a price, except the second, where an auction shows its surplus."""
    unpriced[:, :, 1:2] = False
    for side, field in ((BID, "bid_price"), (ASK, "ask_price")):
        if unpriced[:, side].any() and field not in cells.found.lists:
            blank = np.isnan(floats(cells, field, levels=True))[:, : unpriced.shape[2]]
            cells.refuse(field, (unpriced[:, side] & blank).T, "but its level has a size")


def _sides(pair: list[Array], depth: int, blank: int) -> Array:
    both = np.full((len(pair[BID]), 2, depth), blank, np.int64)
    for side in (BID, ASK):
        both[:, side, : pair[side].shape[1]] = pair[side][:, :depth]
    return both


def decode_queues(cells: Cells, time: Array, source: int) -> Snapshots:
    """Each row as a snapshot that holds one side's queue and nothing else."""
    sizes, side = _quantities(cells, "queue", 0, levels=True), cells.codes("side")
    cells.refuse("side", np.abs(side) != 1, "but a queue needs a side")
    queue = np.zeros((len(cells), 2, max(sizes.shape[1], 1)), np.int32)
    queue[:, :, 0] = MISSING
    queue[np.arange(len(cells)), np.where(side > 0, BID, ASK), : sizes.shape[1]] = sizes
    return Snapshots.build(time, queue=queue, source=source, line=cells.line)
