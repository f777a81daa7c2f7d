"""A comparison and an account as sentences and small tables."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from tickscope.analysis import price_text, size_of, time_text
from tickscope.engine import Replay
from tickscope.language import Message, Terms, translated
from tickscope.markets.costs import TradingTerms, terms_of
from tickscope.markets.wording import SIDES, size_heading
from tickscope.rerun import MEANING, Account, Comparison
from tickscope.views.pages import render
from tickscope.views.research.summaries import TextTable, badges, size_cell

_MOST_ROWS = 10
_Record = dict[Hashable, Any]

WORDS = Terms(
    {
        **{"real": "真实行情", "rerun": "重新撮合", "simulated": "模拟数据", "original": "原始行情"},
        **{"first": "前者", "second": "后者", "difference": "差值", "trough": "最低价", "peak": "最高价"},
        **{"last": "最新价", "vwap": "成交均价", "volume": "成交量", "trades": "成交笔数", "position": "持仓"},
        **{"bid depth": "买盘深度", "ask depth": "卖盘深度", "depth": "深度", "price": "价格", "time": "时间"},
        **{"side": "方向", "qty": "数量", "filled": "已成交", "status": "状态", "fee": "费用", "as": "身份"},
        **{"market": "市价", "taker": "主动", "maker": "被动", "auction": "集合竞价", "sent": "已报"},
        **{"open": "未成交", "cancelled": "已撤", "refused": "废单", "Orders": "委托", "Fills": "成交"},
        **{"Account": "账户", "your buys": "你的买入", "your sales": "你的卖出", "price gap": "价差"},
        **{"depth gap": "深度差", "books part": "订单簿分离", "together": "重新重合"},
    }
)
_COMPARED = Message(
    "{symbol} from {start} to {end}: {other} against {day}", "{symbol} {start} 至 {end}：{other}对照{day}"
)
_MORE = Message("{count:,} more", "另有 {count:,} 行")
_NO_ORDERS = Message("This rerun has no orders of your own.", "这次重新撮合没有你自己的委托。")
_TRADED = Message(
    "{orders:,} {orders:order|orders} ({refused:,} refused) bought {bought:unit} and sold {sold:unit} in {fills:,} "
    "{fills:fill|fills}. The position went from {holding} to {position}.",
    "{orders:,} 笔委托（{refused:,} 笔被拒）共成交 {fills:,} 笔：买入 {bought:unit}，卖出 {sold:unit}。"
    "持仓由 {holding} 变为 {position}。",
)
_PROFIT = Message(
    "Profit against not trading is {profit:+,.2f} at the last price of {last}, after {fees:,.2f} in fees. "
    "Cash changed by {cash:+,.2f}.",
    "按最新价 {last} 计，扣除费用 {fees:,.2f} 后，相对不交易的盈亏为 {profit:+,.2f}。现金变动 {cash:+,.2f}。",
)
_EXECUTION = Message(
    "Before fees, the fills gained {arrival:+,.2f} against the arrival price, and {gain:+,.2f} against the VWAP of "
    "{vwap}.",
    "不计费用，成交相对到达价的盈亏为 {arrival:+,.2f}，相对成交均价 {vwap} 的盈亏为 {gain:+,.2f}。",
)
_NO_TERMS = Message(
    "This market's taxes and settlement rules are not known, so only the commission is charged.",
    "该市场的税费和交收规则未知，因此只计佣金。",
)


def word(english: str) -> str:
    return str(WORDS(english.replace("_", " ")))


def names_of(days: tuple[Replay, Replay]) -> tuple[str, str]:
    """What to call each of two versions of a day."""
    day, other = ("rerun" if each.feed.rerun else "original" if each.feed.simulated else "real" for each in days)
    return (word(day), word(other)) if day != other else (word("first"), word("second"))


def comparison_html(days: tuple[Replay, Replay], found: Comparison) -> str:
    replay, (day, other) = days[0], names_of(days)

    def cell(measure: str, value: float) -> str:
        if pd.isna(value):
            return "–"
        if measure in ("volume", "bid_depth", "ask_depth"):
            return size_cell(replay, value)
        return f"{value:,.0f}" if measure == "trades" else price_text(replay, value, extra=2 * (measure == "vwap"))

    columns = {str(measure): [cell(str(measure), each) for each in row] for measure, row in found.summary.iterrows()}
    rows = [list(row) for row in zip((day, other, word("difference")), *columns.values(), strict=True)]
    times = {"start": time_text(found.start), "end": time_text(found.end)}
    return render(
        "research/result.html",
        title=_COMPARED(symbol=replay.instrument.symbol, day=day, other=other, **times),
        badges=badges(days[0]) | badges(days[1]),
        sentences=found.sentences,
        unknown=[MEANING()] if any(each.feed.rerun for each in days) else [],
        tables=[[TextTable("", ["", *map(word, columns)], rows)]],
    )


def account_messages(replay: Replay, account: Account) -> list[Message]:
    orders, fills = account.orders, account.fills
    if orders.empty:
        return [_NO_ORDERS]
    sizes = {name: fills["qty"][fills["side"] == side].sum() for name, side in (("bought", "buy"), ("sold", "sell"))}
    sizes |= {"holding": account.holding, "position": account.position}
    counts = {"orders": len(orders), "refused": int((orders["status"] == "refused").sum()), "fills": len(fills)}
    sentences = [_TRADED.with_fields(**counts, **{name: size_of(replay, size) for name, size in sizes.items()})]
    if len(fills):
        last, vwap = price_text(replay, account.last_price), price_text(replay, account.vwap, extra=2)
        sentences.append(
            _PROFIT.with_fields(profit=account.profit, last=last, fees=account.fees["total"], cash=account.cash)
        )
        sentences.append(_EXECUTION.with_fields(arrival=account.against_arrival, gain=account.against_vwap, vwap=vwap))
    return [*sentences, _NO_TERMS] if terms_of(replay.instrument) == TradingTerms() else sentences


def account_html(replay: Replay, account: Account) -> str:
    def begin(row: _Record) -> list[str]:
        price = word("market") if pd.isna(row["price"]) else price_text(replay, row["price"])
        return [time_text(row["time"]), str(SIDES(row["side"])), price, size_cell(replay, row["qty"])]

    def status(row: _Record) -> str:
        return f"{word(row['status'])} ({translated(row['reason'])})" if row["reason"] else word(row["status"])

    def table(title: str, more_headings: list[str], rows: list[list[str]], count: int) -> TextTable:
        headings = [*map(word, ("time", "side", "price")), size_heading(replay.instrument, word("qty"))]
        rest = [[_MORE(count=count - len(rows))]] if count > len(rows) else []
        return TextTable(word(title), [*headings, *map(word, more_headings)], rows + rest)

    orders, fills = (each.head(_MOST_ROWS).to_dict("records") for each in (account.orders, account.fills))
    order_rows = [[*begin(row), size_cell(replay, row["filled"]), status(row)] for row in orders]
    fill_rows = [[*begin(row), word(row["liquidity"]), f"{row['fee']:,.2f}"] for row in fills]
    return render(
        "research/result.html",
        title=word("Account"),
        badges=badges(replay),
        sentences=account_messages(replay, account),
        unknown=[MEANING()],
        tables=[
            [table("Orders", ["filled", "status"], order_rows, len(account.orders))],
            [table("Fills", ["as", "fee"], fill_rows, len(account.fills))],
        ],
    )
