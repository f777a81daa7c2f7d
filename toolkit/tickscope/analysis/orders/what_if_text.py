"""A ghost order's fate in a few sentences, and what the data leaves open about it."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_book, has_trades, limits_unknown
from tickscope.analysis.orders.ghost import Ghost
from tickscope.analysis.orders.story_text import AT_LIMIT, AT_MARKET, DEGRADED
from tickscope.analysis.text import price_text, size_of, time_text
from tickscope.engine import Moment, Replay, Start
from tickscope.language import Message, Terms
from tickscope.markets.wording import PHASES, SIDES, UNIT_NAMES
from tickscope.model import Phase

if TYPE_CHECKING:
    from tickscope.analysis.orders.what_if import WhatIf

_ARRIVES = Message(
    "A ghost order to {side} {size:unit} {limit} arrives at {time}.", "虚拟委托于 {time} 到达，{limit}{side} {size}。"
)
_HELD = Message(
    "It is outside the price cage, so it is held off the book until {time}.",
    "报价超出价格笼子，暂存至 {time} 才进入订单簿。",
)
_SWEEPS = Message(
    "It sweeps {size:unit} from {levels:,} {levels:level|levels} for {cost:,.2f}: {average} on average, {slippage}.",
    "主动吃掉 {levels:,} 档共 {size}，成交额 {cost:,.2f}，均价 {average}，{slippage}。",
)
_SLIPPAGE = Message("{price} a {unit} worse than the mid", "相对中间价每{unit}滑点 {price}")
_ONE = Terms(share="股", contract="张", coin="个")
_NO_MID = Message("with no mid to compare, as the book is one-sided", "盘口只有单边，没有中间价可比")
_JOINS = Message("It joins the queue {place}.", "进入队列，{place}。")
_REST_JOINS = Message("The rest joins the queue {place}.", "剩余部分进入队列，{place}。")
_AT_HEAD = Message("at its head", "排在队首")
_BEHIND = Message("behind {ahead:unit}", "前面有 {ahead}")
_BEHIND_AT_MOST = Message("behind at most {ahead:unit}", "前面至多有 {ahead}")
_BEHIND_UNKNOWN = Message("behind an unknown number of {unit}", "前面排了多少{unit}不得而知")
_AVERAGE = Message(" at {price} on average", "，均价 {price}")
_PART_FILLED = Message("{size:unit} filled{average}", "已成交 {size}{average}")
_NONE_FILLED = Message("nothing filled", "没有成交")
_ENDINGS = {
    "filled": Message("It is filled by {time}{average}.", "到 {time} 全部成交{average}。"),
    "cancelled": Message("It is cancelled at {time} with {part}.", "于 {time} 撤单，{part}。"),
    "open": Message("It is still open at the end of the data, with {part}.", "到数据结束时仍在排队，{part}。"),
}

_NO_REACTION = Message(
    "The market does not react to it: every recorded order and trade stays as it was.",
    "市场不会对它作出反应：所有真实的委托和成交都保持原样。",
)
_NO_BOOK = Message(
    "This data has no book, so the ghost fills only from trades through its price.",
    "该数据没有订单簿，只有成交价穿过委托价时，虚拟委托才会成交。",
)
_NO_ORDERS = Message(
    "This data has no orders: the ghost meets the last snapshot's levels, and fills from trades through its "
    "price, or at it once all that was shown there has traded.",
    "该数据没有逐笔委托：虚拟委托与最近一个快照的盘口撮合；此后成交价穿过委托价，或该价位原有的挂单全部成交后，它才会成交。",
)
_ONLY_SNAPSHOTS = Message(
    "This data has only snapshots: the ghost meets the last one's levels, and fills from an interval's volume "
    "when the last price is through its own. Take that as a rough estimate.",
    "该数据只有快照：虚拟委托与最近一个快照的盘口撮合；最新价穿过委托价时，按区间成交量成交。结果只是粗略估计。",
)
_TOTAL_ONLY = Message(
    "Its level is known only as a total, so cancels there are taken to come from behind it.",
    "该价位只知总量，因此假定撤单都来自排在它后面的委托。",
)
_STARTS_LATE = Message(
    "This data starts late, so orders from before its start may be missing from the book.",
    "该数据不是从开盘起的，订单簿中可能缺少此前的委托。",
)
_LIMITS_UNKNOWN = Message(
    "Its price was not checked against the day's limits, which need load(..., prev_close=).",
    "没有校验报价是否在涨跌停范围内，校验需要 load(..., prev_close=)。",
)
_NOT_TRADING = Message(
    "It arrives outside continuous trading ({phase}), so it waits and sweeps nothing.",
    "它到达时不在连续竞价阶段（{phase}），只排队等待，不会立即成交。",
)


def tell(replay: Replay, ghost: "WhatIf", admitted: Ghost) -> list[Message]:
    limit = AT_MARKET if ghost.price is None else AT_LIMIT.with_fields(price=price_text(replay, ghost.price))
    size, time = size_of(replay, ghost.qty), time_text(ghost.time)
    said = [_ARRIVES.with_fields(side=SIDES(ghost.side), size=size, limit=limit, time=time)]
    if admitted.start.position != ghost.position:
        entry = replay.instrument.timestamp(min(admitted.start, admitted.stop).time)
        said.append(_HELD.with_fields(time=time_text(entry)))
    if ghost.swept:
        said.append(_sweep(replay, ghost))
    if len(ghost.queue):
        said.append((_REST_JOINS if ghost.swept else _JOINS).with_fields(place=_place(replay, ghost)))
    average = _AVERAGE.with_fields(price=price_text(replay, ghost.average_price, 2))
    part = _PART_FILLED.with_fields(size=size_of(replay, ghost.filled), average=average)
    ending = _ENDINGS[ghost.status].with_fields(time=time_text(ghost.end), average=average)
    return [*said, ending.with_fields(part=part if ghost.filled else _NONE_FILLED)]


def _sweep(replay: Replay, ghost: "WhatIf") -> Message:
    taken, unit = ghost.fills[ghost.fills["aggressive"]], _ONE(replay.instrument.unit.removesuffix("s"))
    slippage = _SLIPPAGE.with_fields(price=price_text(replay, ghost.slippage, 2), unit=unit)
    return _SWEEPS.with_fields(
        size=size_of(replay, ghost.swept),
        levels=taken["price"].nunique(),
        cost=ghost.sweep_cost,
        average=price_text(replay, np.average(taken["price"], weights=taken["qty"]), 2),
        slippage=_NO_MID if np.isnan(ghost.slippage) else slippage,
    )


def _place(replay: Replay, ghost: "WhatIf") -> Message:
    ahead = ghost.queue["ahead"].iloc[0]
    if pd.isna(ahead):
        return _BEHIND_UNKNOWN.with_fields(unit=UNIT_NAMES(replay.instrument.unit))
    if not ahead:
        return _AT_HEAD
    return (_BEHIND if ghost.exact else _BEHIND_AT_MOST).with_fields(ahead=size_of(replay, ahead))


def caveats(replay: Replay, ghost: "WhatIf", arrival: Moment) -> list[Message]:
    said = [_NO_REACTION]
    if not has_book(replay):
        said.append(_NO_BOOK)
    elif not replay.rebuilt:
        said.append(_NO_ORDERS if has_trades(replay) else _ONLY_SNAPSHOTS)
    elif not ghost.exact:
        said.append(_TOTAL_ONLY)
    if replay.has_orders and replay.alignment.start is not Start.OPEN:
        said.append(_STARTS_LATE)
    if ghost.price is not None and limits_unknown(replay):
        said.append(_LIMITS_UNKNOWN)
    phase = Phase(replay.market.phases.at(arrival.time))
    if phase is not Phase.CONTINUOUS:
        said.append(_NOT_TRADING.with_fields(phase=PHASES(phase.label)))
    if ghost.degraded:
        said.append(DEGRADED)
    return said
