"""The quoting strategy of `strategy.py` on the peers' backtest engines. This runs in their own environment.

python strategy_peers.py REPEATS EVENTS.npz

It prints JSON: for each peer, the CPU seconds of each repeat, and how many orders and fills the strategy had. Only the
engine's run is timed, not converting or loading the data. Logging, risk checks and reports are off. The day comes
resolved into changes to single orders, with its trades.
"""

import json
import sys
import time
from itertools import groupby

import numpy as np

ADD, CHANGE, DELETE, TRADE = range(4)
SIZE, LATENCY, SECOND = 100, 20_000_000, 1_000_000_000


def rows(data):
    return zip(*(data[name].tolist() for name in ("time", "action", "buy", "tick", "left", "order")), strict=True)


def nautilus_data(data, instrument):
    """The changes of one stamp go in one batch, which spares the engine from matching between them."""
    from nautilus_trader.model.data import BookOrder, OrderBookDelta, OrderBookDeltas, TradeTick
    from nautilus_trader.model.enums import AggressorSide, BookAction, OrderSide
    from nautilus_trader.model.identifiers import TradeId
    from nautilus_trader.model.objects import Price, Quantity

    actions, sides = (BookAction.ADD, BookAction.UPDATE, BookAction.DELETE), (OrderSide.SELL, OrderSide.BUY)
    batches, trades = [], []
    for now, stamp in groupby(rows(data), lambda row: row[0]):
        deltas = []
        for _, action, buy, tick, left, order in stamp:
            price, size = Price(tick / 100, 2), Quantity(left, 0)
            if action == TRADE:
                side = AggressorSide.BUYER if buy else AggressorSide.SELLER
                trades.append(TradeTick(instrument.id, price, size, side, TradeId(str(len(trades))), now, now))
            else:
                change = BookOrder(sides[buy], price, size, order)
                deltas.append(OrderBookDelta(instrument.id, actions[action], change, 0, 0, now, now))
        if deltas:
            batches.append(OrderBookDeltas(instrument.id, deltas))
    return trades, batches


def nautilus_trader(data, repeats):
    from nautilus_trader.backtest.engine import BacktestEngine, BacktestEngineConfig
    from nautilus_trader.backtest.models import LatencyModel
    from nautilus_trader.config import LoggingConfig, RiskEngineConfig
    from nautilus_trader.model.currencies import CNY
    from nautilus_trader.model.enums import AccountType, BookType, OmsType, OrderSide
    from nautilus_trader.model.identifiers import InstrumentId, Symbol
    from nautilus_trader.model.instruments import Equity
    from nautilus_trader.model.objects import Money, Price, Quantity
    from nautilus_trader.trading.strategy import Strategy

    name, size, hours = InstrumentId.from_str("DEMO.SIM"), Quantity(SIZE, 0), data["hours"].tolist()
    instrument = Equity(name, Symbol("DEMO"), CNY, 2, Price(0.01, 2), size, 0, 0)

    class Quoter(Strategy):
        def on_start(self):
            self.quotes, self.sent, self.fills = {}, 0, 0
            self.subscribe_order_book_at_interval(name, BookType.L3_MBO, interval_ms=1000)

        def on_order_book(self, book):
            now = self.clock.timestamp_ns()
            if not any(start <= now < end for start, end in hours):
                return
            for side, best in ((OrderSide.BUY, book.best_bid_price()), (OrderSide.SELL, book.best_ask_price())):
                order = self.quotes.get(side)
                live = order is not None and not order.is_closed
                if best is None or (live and order.price == best):
                    continue
                if live:
                    self.cancel_order(order)
                self.quotes[side] = self.order_factory.limit(name, side, size, best)
                self.submit_order(self.quotes[side])
                self.sent += 1

        def on_order_filled(self, event):
            self.fills += 1

    seconds, parts = [], nautilus_data(data, instrument)
    quiet = {"logging": LoggingConfig(bypass_logging=True), "risk_engine": RiskEngineConfig(bypass=True)}
    for _ in range(repeats):
        engine, quoter = BacktestEngine(BacktestEngineConfig(run_analysis=False, **quiet)), Quoter()
        market = {"book_type": BookType.L3_MBO, "trade_execution": True, "latency_model": LatencyModel(LATENCY)}
        engine.add_venue(name.venue, OmsType.NETTING, AccountType.MARGIN, [Money(9e9, CNY)], CNY, **market)
        engine.add_instrument(instrument)
        for part in parts:
            engine.add_data(part)
        engine.add_strategy(quoter)
        start = time.process_time()
        engine.run()
        seconds.append(time.process_time() - start)
        engine.dispose()
    return seconds, quoter.sent, quoter.fills


def hftbacktest(data, repeats):
    """Its strategies are compiled by Numba, and compiling is not timed."""
    import hftbacktest as h
    from numba import njit

    @njit
    def quote(backtest, hours):
        quotes, sent = np.zeros(2, np.int64), 0
        while backtest.elapse(SECOND) == 0:
            now = backtest.current_timestamp
            if not ((hours[:, 0] <= now) & (now < hours[:, 1])).any():
                continue
            backtest.clear_inactive_orders(0)
            depth, orders = backtest.depth(0), backtest.orders(0)
            for side, best in enumerate((depth.best_bid, depth.best_ask)):
                order = orders.get(quotes[side])
                if not np.isfinite(best):
                    continue
                if order is not None:
                    if order.price == best:
                        continue
                    backtest.cancel(0, quotes[side], False)
                sent += 1
                quotes[side] = 10**12 + sent
                if side == 0:
                    backtest.submit_buy_order(0, quotes[side], best, SIZE, h.GTC, h.LIMIT, False)
                else:
                    backtest.submit_sell_order(0, quotes[side], best, SIZE, h.GTC, h.LIMIT, False)
        return sent

    # A trade is a fill of its resting order. An auction's trades have none.
    kept = (data["action"] != TRADE) | (data["order"] > 0)
    action, events = data["action"][kept], np.zeros(kept.sum(), h.event_dtype)
    kinds = np.array([h.ADD_ORDER_EVENT, h.MODIFY_ORDER_EVENT, h.CANCEL_ORDER_EVENT, h.FILL_EVENT], np.uint64)
    side = np.where(data["buy"][kept] != (action == TRADE), h.BUY_EVENT, h.SELL_EVENT).astype(np.uint64)
    events["ev"] = kinds[action] | side | np.uint64(h.LOCAL_EVENT | h.EXCH_EVENT)
    events["exch_ts"] = events["local_ts"] = data["time"][kept]
    events["px"], events["qty"], events["order_id"] = (data[name][kept] for name in ("tick", "left", "order"))
    seconds = []
    for _ in range(repeats + 1):
        asset = h.BacktestAsset().data(events).linear_asset(1.0).constant_order_latency(LATENCY, 0)
        asset = asset.l3_fifo_queue_model().no_partial_fill_exchange().trading_value_fee_model(0.0, 0.0)
        asset = asset.tick_size(1.0).lot_size(1.0).roi_lb(events["px"].min()).roi_ub(events["px"].max())
        backtest = h.ROIVectorMarketDepthBacktest([asset])
        start = time.process_time()
        sent = quote(backtest, data["hours"])
        seconds.append(time.process_time() - start)
        fills = backtest.state_values(0).num_trades
        backtest.close()
    return seconds[1:], sent, int(fills)


if __name__ == "__main__":
    repeats, data = int(sys.argv[1]), dict(np.load(sys.argv[2]))
    print(json.dumps({peer.__name__: peer(data, repeats) for peer in (nautilus_trader, hftbacktest)}))
