"""Two real days read with pandas alone and replayed in a dict, to test the research tables against."""

import zipfile
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

ZONE = "Asia/Shanghai"


class Raw(NamedTuple):
    """Prices are in fen. A `sign` is 1 to buy and -1 to sell, and for a trade that of its aggressor."""

    events: pd.DataFrame
    """With the best quotes after each, and the `step_` quotes that its order met."""
    trades: pd.DataFrame
    orders: pd.DataFrame

    def at(self, text):
        return pd.Timestamp(f"{self.events['time'].iloc[0].date()} {text}", tz=ZONE)

    def continuous(self, time):
        morning = (time >= self.at("09:30")) & (time < self.at("11:30"))
        return morning | ((time >= self.at("13:00")) & (time < self.at("14:57")))

    def quotes_at(self, time):
        return self.events.iloc[self.events["time"].searchsorted(time, "right") - 1]

    def mid_after(self, time, horizon):
        """In yuan; missing unless both moments are in one session."""
        later = time + pd.Timedelta(horizon)
        quotes = self.quotes_at(later)
        same_session = self.continuous(time) & self.continuous(later)
        return np.where(same_session, (quotes["bid"] + quotes["ask"]) / 200, np.nan)

    def minute(self, time):
        """The label of the bar that holds each time."""
        label = time.dt.ceil("min").clip(self.at("09:31"), self.at("15:00"))
        return label.mask(label == self.at("13:00"), self.at("13:01")).mask(label == self.at("11:31"), self.at("11:30"))

    def trading_time(self, time):
        sessions = (("09:15", "09:25"), ("09:30", "11:30"), ("13:00", "15:00"))
        parts = [time.clip(self.at(start), self.at(end)) - self.at(start) for start, end in sessions]
        return parts[0] + parts[1] + parts[2]


def shenzhen(archive):
    """A stock in Wind's layout, which must have no market orders."""
    with zipfile.ZipFile(archive) as files:
        adds, trades = (
            pd.read_csv(files.open(f"{archive.stem}/{name}.csv"), encoding="gbk") for name in ("逐笔委托", "逐笔成交")
        )
    names = {"交易所委托号": "seq", "成交编号": "seq", "叫买序号": "buy", "叫卖序号": "sell"}
    adds = adds.rename(columns=names | {"委托价格": "price", "委托数量": "qty"})
    trades = trades.rename(columns=names | {"成交价格": "price", "成交数量": "qty"})
    adds = adds.assign(kind="add", id=adds["seq"], sign=np.where(adds["委托代码"] == "B", 1, -1))
    adds["price"] = adds["price"].mask(adds["委托类型"] == "U", 0)
    kind, sign = np.where(trades["成交代码"] == "C", "cancel", "trade"), np.where(trades["buy"] > trades["sell"], 1, -1)
    events = pd.concat([adds, trades.assign(kind=kind, sign=sign, id=trades[["buy", "sell"]].max(axis=1))])
    stamps = events["自然日"].astype(str) + events["时间"].astype(str).str.zfill(9)
    return _replay(events.assign(time=pd.to_datetime(stamps, format="%Y%m%d%H%M%S%f"), price=events["price"] // 100))


def shanghai(folder, symbol):
    """A stock in Huatai Insight's layout."""
    names = {"ApplSeqNum": "seq", "OrderNO": "id", "TradeBuyNo": "buy", "TradeSellNo": "sell"}
    names |= {f"{stream}{name}": name.lower() for stream in ("Order", "Trade") for name in ("Price", "Qty", "BSFlag")}
    orders, trades = (
        pd.read_csv(folder / f"{name}.zip").query(f"SecurityID == '{symbol}.SH'").rename(columns=names)
        for name in ("SHorders", "SHtrans")
    )
    orders["kind"] = orders["OrderType"].map({2: "add", 10: "cancel"})
    events = pd.concat(
        [orders, trades.assign(kind="trade", id=trades["buy"].where(trades["bsflag"] == 1, trades["sell"]))]
    )
    time = pd.to_datetime(events["MDDate"] + events["MDTime"], format="%Y.%m.%d%H:%M:%S.%f")
    sign = events["bsflag"].map({0: 0, 1: 1, 2: -1})
    return _replay(events.assign(time=time, sign=sign, price=(events["price"] * 100).round()))


def _replay(events):
    events = events.sort_values("seq", ignore_index=True)[["time", "kind", "sign", "price", "qty", "id", "buy", "sell"]]
    events["time"] = events["time"].dt.as_unit("ns").dt.tz_localize(ZONE)
    in_auction = (events["kind"] == "trade") & ~events["time"].dt.strftime("%H:%M").between("09:30", "14:56")
    events.loc[in_auction, "sign"] = 0
    book, resting, orders, states = {1: defaultdict(dict), -1: defaultdict(dict)}, {}, {}, []

    def quotes():
        best = [max(book[1], default=np.nan), min(book[-1], default=np.nan)]
        return [*best, *(sum(book[sign].get(price, {}).values()) for sign, price in zip((1, -1), best, strict=True))]

    def reduce(order_id, qty):
        sign, price = resting[order_id]
        level = book[sign][price]
        level[order_id] -= qty
        if not level[order_id]:
            del level[order_id], resting[order_id]
        if not level:
            del book[sign][price]

    now = met = quotes()
    for row in events.itertuples():
        price = row.price or (now[0] if row.sign > 0 else now[1])
        if row.kind != "cancel" and row.sign and row.id not in orders:
            met = now
            orders[row.id] = {"time": row.time, "sign": row.sign, "bid": met[0], "ask": met[1], "limit": np.nan}
            orders[row.id] |= {"ahead": 0, "orders_ahead": 0}
        if row.kind == "add":
            level = book[row.sign][price]
            orders[row.id] |= {"limit": price, "ahead": sum(level.values()), "orders_ahead": len(level)}
            level[row.id], resting[row.id] = row.qty, (row.sign, price)
        for order_id in {"add": [], "cancel": [row.id], "trade": [row.buy, row.sell]}[row.kind]:
            if order_id in resting:
                reduce(order_id, row.qty)
        now = quotes()
        states.append([price, *now, *met])
    sides = ["bid", "ask", "bid_qty", "ask_qty"]
    events[["price", *sides, *(f"step_{name}" for name in sides)]] = states
    trades = events[events["kind"] == "trade"].reset_index(drop=True)
    table = pd.DataFrame.from_dict(orders, "index")
    table["open"] = table.index.isin(resting)
    return Raw(events, trades.assign(value=trades["price"] * trades["qty"] / 100), table)
