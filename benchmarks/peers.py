"""Time the peers on one day's events. This runs in their own environment, and imports nothing of tickscope.

For each line "REPEATS EVENTS.npz" on standard input it prints a line of JSON: for each peer, the CPU seconds of each
repeat and the ten best levels that it ended on. Converting the input is never timed. dq-orderbook reads the exchange's
own rows. The others know nothing of trades that name two orders, so they get the day already resolved into changes to
single orders.
"""

import json
import sys
import time
from functools import cache

import numpy as np

LEVELS = 10
ADD, CHANGE, DELETE = range(3)


def timed(function):
    start = time.process_time()
    result = function()
    return time.process_time() - start, result


def changes(data, part=slice(None)):
    return zip(*(data[name][part].tolist() for name in ("action", "buy", "tick", "left", "order")), strict=True)


def sorted_containers(data, repeats):
    from sortedcontainers import SortedDict

    def apply(sides, rows):
        for action, buy, tick, left, order in rows:
            side = sides[buy]
            if action == ADD:
                level = side.get(tick)
                if level is None:
                    level = side[tick] = {}
                level[order] = left
            elif action == CHANGE:
                side[tick][order] = left
            else:
                level = side[tick]
                del level[order]
                if not level:
                    del side[tick]

    books, seconds = [(SortedDict(), SortedDict()) for _ in range(repeats)], np.zeros(repeats)
    for part in chunks(data):
        rows = list(changes(data, part))
        seconds += [timed(lambda book=book, rows=rows: apply(book, rows))[0] for book in books]
    asks, bids = ([[tick, sum(level.values())] for tick, level in side.items()] for side in books[0])
    return seconds.tolist(), [bids[::-1][:LEVELS], asks[:LEVELS]]


def chunks(data):
    """Python objects for twenty million rows do not fit in memory at once."""
    return (slice(start, start + 1_000_000) for start in range(0, len(data["action"]), 1_000_000))


def nautilus_trader(data, repeats):
    from nautilus_trader.core import nautilus_pyo3 as n

    instrument = n.InstrumentId.from_str("DEMO.SIM")
    actions, sides = (n.BookAction.ADD, n.BookAction.UPDATE, n.BookAction.DELETE), (n.OrderSide.SELL, n.OrderSide.BUY)
    price, size = cache(n.Price.from_int), cache(n.Quantity.from_int)
    books, seconds = [n.OrderBook(instrument, n.BookType.L3_MBO) for _ in range(repeats)], np.zeros(repeats)
    for part in chunks(data):
        deltas = [
            n.OrderBookDelta(
                instrument, actions[action], n.BookOrder(sides[buy], price(tick), size(left), order), 0, 0, 0, 0
            )
            for action, buy, tick, left, order in changes(data, part)
        ]
        batch = n.OrderBookDeltas(instrument, deltas)
        seconds += [timed(lambda book=book, batch=batch: book.apply_deltas(batch))[0] for book in books]
    ended = (books[0].bids(LEVELS), books[0].asks(LEVELS))
    return seconds.tolist(), [[[int(level.price.as_double()), int(level.size())] for level in side] for side in ended]


@cache
def backtest_loop():
    from numba import njit

    @njit
    def run(backtest):
        while backtest.elapse(10**12) == 0:
            pass

    return run


def hftbacktest(data, repeats):
    import hftbacktest as h

    rows = np.zeros(len(data["action"]), h.event_dtype)
    kinds = np.array([h.ADD_ORDER_EVENT, h.MODIFY_ORDER_EVENT, h.CANCEL_ORDER_EVENT], np.uint64)
    # Local events alone: it then keeps one book, not one for the exchange and one for the trader.
    rows["ev"] = (
        kinds[data["action"]] | np.where(data["buy"], h.BUY_EVENT, h.SELL_EVENT).astype(np.uint64) | h.LOCAL_EVENT
    )
    rows["exch_ts"] = rows["local_ts"] = np.arange(len(rows)) + 1
    rows["px"], rows["qty"], rows["order_id"] = data["tick"], data["left"], data["order"]
    low, high = int(data["tick"].min()), int(data["tick"].max())

    seconds, run = [], backtest_loop()
    for _ in range(repeats + 1):
        asset = h.BacktestAsset().data(rows).linear_asset(1.0).constant_order_latency(0, 0).l3_fifo_queue_model()
        asset = asset.no_partial_fill_exchange().trading_value_fee_model(0.0, 0.0).tick_size(1.0).lot_size(1.0)
        backtest = h.ROIVectorMarketDepthBacktest([asset.roi_lb(float(low)).roi_ub(float(high))])
        seconds.append(timed(lambda backtest=backtest: run(backtest))[0])
        depth, ticks = backtest.depth(0), range(low, high + 1)
        bids = [[tick, int(qty)] for tick in ticks[::-1] if (qty := depth.bid_qty_at_tick(tick)) > 0]
        asks = [[tick, int(qty)] for tick in ticks if (qty := depth.ask_qty_at_tick(tick)) > 0]
        backtest.close()
    return seconds[1:], [bids[:LEVELS], asks[:LEVELS]]


def dq_orderbook(data, repeats):
    from dq_orderbook import _orderbook_ext

    stamp, count = 100_000_000, len(data["kind"])
    columns = [np.full(count, stamp), np.arange(count)]
    columns += [data[name] for name in ("kind", "side", "price", "qty", "id", "buy_id", "sell_id", "order_type")]
    seconds = []
    for _ in range(repeats):
        took, raw = timed(
            lambda: _orderbook_ext.replay(*columns, bool(data["shanghai"]), stamp, stamp, 0, False, 1.0, LEVELS, 1.0)
        )
        seconds.append(took)
        last = int(raw["nrows"]) - 1
        ended = [
            zip(raw[f"{side}_px"][last].tolist(), raw[f"{side}_vol"][last].tolist(), strict=True)
            for side in ("bid", "ask")
        ]
        del raw
    return seconds, [[[int(price), int(qty)] for price, qty in side if qty > 0] for side in ended]


if __name__ == "__main__":
    for line in sys.stdin:
        repeats, path = line.strip().split(" ", 1)
        data, repeats = dict(np.load(path)), int(repeats)
        results = {peer.__name__: peer(data, repeats) for peer in (nautilus_trader, hftbacktest, dq_orderbook)}
        print(json.dumps(results | {"sortedcontainers": sorted_containers(data, min(repeats, 3))}), flush=True)
