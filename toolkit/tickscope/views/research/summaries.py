"""An anatomy, an order's story and a ghost order as HTML: a heading, sentences and small tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from tickscope.analysis import (
    SIGNS,
    Anatomy,
    OrderStory,
    WhatIf,
    length_text,
    price_text,
    size_of,
    time_text,
    words_for,
)
from tickscope.engine import Replay
from tickscope.language import Message, Terms
from tickscope.markets.wording import origin_labels, size_heading
from tickscope.views.pages import render

_TEMPLATE = "research/result.html"
_FIRST_ROWS, _LAST_ROWS = 8, 3

ORDER = Message("Order {name}", "委托 {name}")
_INFERRED = Message("{name} (inferred)", "{name}（推断）")
_DIVE = Message("Dive from {start} to {end}", "跳水：{start} 至 {end}")
_SPIKE = Message("Spike from {start} to {end}", "急拉：{start} 至 {end}")
_GHOST = Message("Ghost order", "虚拟委托")
_EVENTS, _FILLS = Message("Events", "委托记录"), Message("Fills", "成交明细")
_QUEUE = Message("Place in the queue", "排队位置")
_MARKOUT = Message("Markout", "成交后的浮动盈亏")
_LARGEST = Message("Largest {sell} orders", "最大的几笔{sell}单")
_FIRST, _RECOVERY = Message("What came first", "迹象的先后"), Message("Recovery", "恢复情况")
_NOT_SHOWN, _NO_BURST = Message("cannot be shown", "无法判断"), Message("no burst", "不明显")
_NOT_YET = Message("not yet", "尚未恢复")
_RANGE = Message("{first} to {last}", "{first} 至 {last}")
_MORE = Message("{count:,} more", "另有 {count:,} 行")
_TERMS = Terms(
    {
        "degraded": "数据存疑",
        "inferred": "推断",
        "estimate": "估计值",
        "fill, as aggressor": "主动成交",
        "add": "挂单",
        "fill": "成交",
        "cancel": "撤单",
        "modify": "改单",
        "release": "进入订单簿",
        "lost": "去向不明",
        "sweep": "主动",
        "resting": "被动",
        "time": "时间",
        "event": "事件",
        "price": "价格",
        "qty": "数量",
        "against": "对手委托",
        "how": "方式",
        "horizon": "时长",
        "per share": "每股",
        "bps": "基点",
        "ahead": "前方排队",
        "remaining": "未成交",
        "order": "委托号",
        "share": "占比",
        "levels": "档数",
        "prices": "成交价",
        "sign": "迹象",
        "start": "开始",
        "end": "结束",
        "times usual": "相对平时",
        "measure": "指标",
        "before": "之前",
        "at trough": "极值处",
        "after": "之后",
        "back in": "恢复用时",
        "rested": "挂单时长",
        "spread": "价差",
        "depth": "深度",
    },
)


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def anatomy_text(replay: Replay, found: Anatomy) -> str:
    """The heading and the sentences."""
    title = _DIVE if found.direction == "down" else _SPIKE
    return render(
        _TEMPLATE,
        title=title(start=time_text(found.start), end=time_text(found.trough)),
        badges=badges(replay, degraded=found.degraded),
        sentences=found.sentences,
        unknown=found.unknown,
    )


def anatomy_tables(replay: Replay, found: Anatomy) -> str:
    """The sweeps, and beside them the signs and the recovery."""
    return render(_TEMPLATE, tables=[[_sweeps(replay, found)], [_signs(replay, found), _recovery(replay, found)]])


def order_html(replay: Replay, story: OrderStory) -> str:
    """An order's story and its events."""
    events = story.events.assign(event=story.events["event"].mask(story.events["aggressive"], "fill, as aggressor"))
    table = text_table(
        replay, _EVENTS(), events, time=_clock, event=_term, price=_price(replay), qty=_size(replay), against=str
    )
    return render(
        _TEMPLATE,
        title=ORDER(name=story.order_id),
        badges=badges(replay, inferred=story.inferred, degraded=story.degraded),
        sentences=story.sentences,
        tables=[[table], [_queue(replay, story.queue)]],
    )


def what_if_html(replay: Replay, ghost: WhatIf) -> str:
    """A ghost order's fate, its fills and its markout."""
    fills = ghost.fills.assign(how=ghost.fills["aggressive"].map({True: "sweep", False: "resting"}))
    gain = f"{{:+.{replay.market.decimals + 2}f}}".format
    return render(
        _TEMPLATE,
        title=_GHOST(),
        badges=badges(replay, estimate=not ghost.exact, degraded=ghost.degraded),
        sentences=ghost.sentences,
        tables=[
            [text_table(replay, _FILLS(), fills, time=_clock, how=_term, price=_price(replay), qty=_size(replay))],
            [_queue(replay, ghost.queue)],
            [
                text_table(
                    replay, _MARKOUT(), ghost.markout.reset_index(), horizon=str, per_share=gain, bps="{:+.1f}".format
                )
            ],
        ],
    )


def _sweeps(replay: Replay, found: Anatomy) -> TextTable:
    orders, prices = [], []
    for sweep in found.sweeps.itertuples():
        orders.append(order_name(sweep.order_id, sweep.inferred))
        first, last = price_text(replay, sweep.first_price), price_text(replay, sweep.last_price)
        prices.append(first if first == last else _RANGE(first=first, last=last))
    title = _LARGEST(sell=words_for(found.direction == "down").sell)
    sweeps = found.sweeps.assign(order=orders, prices=prices)
    return text_table(
        replay, title, sweeps, time=_clock, order=str, qty=_size(replay), share="{:.1%}".format, levels=str, prices=str
    )


def _signs(replay: Replay, found: Anatomy) -> TextTable:
    signs = found.signs.reset_index()
    signs["start"] = [
        _NOT_SHOWN() if pd.isna(sign.seen) else time_text(sign.time) if sign.seen else _NO_BURST()
        for sign in signs.itertuples()
    ]
    return text_table(
        replay,
        _FIRST(),
        signs,
        sign=lambda sign: str(SIGNS(sign)),
        start=str,
        end=time_text,
        qty=_size(replay),
        times_usual="{:.1f}×".format,
    )


def _recovery(replay: Replay, found: Anatomy) -> TextTable:
    rows = []
    for measure, row in found.recovery[found.recovery["recovered"].notna()].iterrows():
        write = _size(replay) if measure == "depth" else _price(replay)
        values = ["" if pd.isna(value) else write(value) for value in row[["before", "at_trough", "after"]]]
        rows.append(
            [_heading(replay, measure), *values, _NOT_YET() if pd.isna(row["took"]) else length_text(row["took"])]
        )
    return TextTable(
        _RECOVERY(), [_term(name) for name in ("measure", "before", "at trough", "after", "back in")], rows
    )


def _queue(replay: Replay, queue: pd.DataFrame) -> TextTable:
    moved = queue[~queue.duplicated(["price", "remaining", "ahead"])]
    return text_table(replay, _QUEUE(), moved, time=_clock, ahead=_size(replay), remaining=_size(replay))


def text_table(replay: Replay, title: str, table: pd.DataFrame, **writers: Callable[[Any], str]) -> TextTable:
    """The columns that `writers` names, each written by its function. The middle of a long table is left out."""
    left_out = len(table) - _FIRST_ROWS - _LAST_ROWS
    shown = pd.concat([table.head(_FIRST_ROWS), table.tail(_LAST_ROWS)]) if left_out > 1 else table
    rows = [
        ["" if pd.isna(value) else write(value) for value, write in zip(row, writers.values(), strict=True)]
        for row in shown[list(writers)].itertuples(index=False)
    ]
    if left_out > 1:
        rows.insert(_FIRST_ROWS, [_MORE(count=left_out)])
    return TextTable(title, [_heading(replay, name) for name in writers], rows)


def order_name(order_id: object, inferred: bool) -> str:
    """Empty for an order without an id that was not inferred."""
    name = "" if pd.isna(order_id) else str(order_id)
    return _INFERRED(name=name).strip() if inferred else name


def size_cell(replay: Replay, size: float) -> str:
    """A size as users count it, as a bare number in the chosen units."""
    return f"{size_of(replay, size):number}"


def _size(replay: Replay) -> Callable[[float], str]:
    return lambda size: size_cell(replay, size)


def badges(replay: Replay, **holds: bool) -> dict[str, bool]:
    return dict.fromkeys(origin_labels(replay.feed), True) | {_term(name): value for name, value in holds.items()}


def _term(code: str) -> str:
    return str(_TERMS(code))


def _heading(replay: Replay, column: str) -> str:
    name = _term(column.replace("_", " "))
    return size_heading(replay.instrument, name) if column in ("qty", "ahead", "remaining", "depth") else name


def _price(replay: Replay) -> Callable[[float], str]:
    return lambda price: price_text(replay, price)


def _clock(time: pd.Timestamp) -> str:
    return time.strftime("%H:%M:%S.%f")[:-3]
