"""A first draft of a case: the moments that matter in a dive or a limit queue, each with a factual sentence."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from tickscope import analysis
from tickscope.analysis import Anatomy, LimitAnatomy, length_text, price_text, time_text
from tickscope.analysis.dives.anatomy import Dive
from tickscope.analysis.text import amount_text
from tickscope.engine import Moment, Replay, moment_of
from tickscope.language import Message, joined

_SIGNS = {
    "offers piled up": Message(
        "Offers start to pile up, reaching {size} by {end}.", "卖盘开始堆积，至 {end} 最多达 {size}。"
    ),
    "bids piled up": Message(
        "Bids start to pile up, reaching {size} by {end}.", "买盘开始堆积，至 {end} 最多达 {size}。"
    ),
    "bids were pulled": Message("Bids start to be pulled: {size} by {end}.", "买单开始集中撤单，至 {end} 共 {size}。"),
    "offers were pulled": Message(
        "Offers start to be pulled: {size} by {end}.", "卖单开始集中撤单，至 {end} 共 {size}。"
    ),
    "heavy selling": Message("Heavy selling starts: {size} by {end}.", "主动卖出开始放量，至 {end} 共 {size}。"),
    "heavy buying": Message("Heavy buying starts: {size} by {end}.", "主动买入开始放量，至 {end} 共 {size}。"),
}
_SELL, _BUY = Message("sell", "卖"), Message("buy", "买")
_SWEEP = Message(
    "The largest {side} order takes {size} from {levels} {levels:level|levels}, ending at {price}.",
    "最大一笔主动{side}单成交 {size}，吃掉 {levels} 档，成交至 {price}。",
)
_TROUGH = Message("The trough: {price}, {change:.2%} below the start.", "最低点 {price}，较起点下跌 {change:.2%}。")
_TOP = Message("The top: {price}, {change:.2%} above the start.", "最高点 {price}，较起点上涨 {change:.2%}。")
_BACK = Message("The price is back at its start, {price}, after {length}.", "{length}后，价格回到起点 {price}。")

_FORMS = Message("A queue forms at {limit}, {price}, with {size}.", "封{limit}（{price}），初始封单 {size}。")
_LIMITS = {"up": Message("limit-up", "涨停"), "down": Message("limit-down", "跌停")}
_PEAK = Message("The queue peaks at {size}.", "封单达到峰值 {size}。")
_MELTED = Message("The queue is down to {size}, under a tenth of its peak.", "封单降至 {size}，不足峰值的一成。")
_SO_FAR = Message(
    "Since it formed, {executed} have been executed and {cancelled} cancelled.",
    "封板以来成交 {executed}，撤单 {cancelled}。",
)
_WITHDRAWAL = Message(
    "The largest cancel: {size}, after {length} in the book.", "最大一笔撤单 {size}，挂单时长 {length}。"
)
_HIT = Message("The largest {side} order takes {size} from the queue.", "最大一笔主动{side}单与封单成交 {size}。")
_BREAKS = {
    "up": Message("The queue breaks, after {length}.", "炸板，封板历时 {length}。"),
    "down": Message("The queue breaks, after {length}.", "跌停打开，封板历时 {length}。"),
}
_HOLDS = Message("The queue holds to the end of the data, with {size}.", "至数据结束仍未开板，剩余封单 {size}。")


class Pin(NamedTuple):
    """The arguments of one `case.note`."""

    at: Moment
    text: str
    until: Moment | None = None
    price: float | None = None
    order: int | None = None


def draft_pins(replay: Replay, dive: Dive) -> list[Pin]:
    """The pins for whatever `Day.anatomy` takes, in order of time."""
    if analysis.is_limit_queue(dive):
        pins = _limit_pins(replay, analysis.limit_anatomy(replay, dive))
    else:
        pins = _dive_pins(replay, analysis.anatomy(replay, dive))
    return sorted(pins, key=lambda pin: pin.at)


def _dive_pins(replay: Replay, found: Anatomy) -> Iterator[Pin]:
    down = found.direction == "down"
    start, trough = Moment(found.start.value, found.position), Moment(found.trough.value, found.trough_position)
    yield Pin(start, found.sentences[0], until=trough)
    for name, sign in found.signs[found.signs["seen"].fillna(False)].iterrows():
        text = _SIGNS[name](size=amount_text(replay, sign["qty"]), end=time_text(sign["end"]))
        yield Pin(moment_of(replay, sign), text)
    for sweep in found.sweeps.head(1).itertuples():
        size, price = amount_text(replay, sweep.qty), price_text(replay, sweep.last_price)
        text = _SWEEP(side=_SELL if down else _BUY, size=size, levels=sweep.levels, price=price)
        yield Pin(moment_of(replay, sweep), text, order=None if pd.isna(sweep.order_id) else sweep.order_id)
    change = abs(found.trough_price / found.start_price - 1)
    text = (_TROUGH if down else _TOP)(price=price_text(replay, found.trough_price), change=change)
    yield Pin(trough, text, price=found.trough_price)
    recovery = found.recovery.loc["price"]
    if recovery["recovered"]:
        text = _BACK(price=price_text(replay, found.start_price), length=length_text(recovery["took"]))
        yield Pin(moment_of(replay, recovery), text)


def _limit_pins(replay: Replay, found: LimitAnatomy) -> Iterator[Pin]:
    series = found.series

    def pin(row: int, sentence: Message, **fields: object) -> Pin:
        """At a row of the series, with what had left the queue by then."""
        now = series.iloc[row]
        said = [sentence(size=amount_text(replay, now["queue"]), **fields)]
        if row and replay.has_orders:
            said.append(_SO_FAR(**{name: amount_text(replay, now[name]) for name in ("executed", "cancelled")}))
        return Pin(moment_of(replay, now), str(joined(said)), price=found.price)

    peak, last = int(series["queue"].argmax()), len(series) - 1
    yield pin(0, _FORMS, limit=_LIMITS[found.limit], price=price_text(replay, found.price))
    if peak:
        yield pin(peak, _PEAK)
    melted = int(series.index[series["queue"] >= found.peak_qty / 10][-1]) + 1
    if melted < last:
        yield pin(melted, _MELTED)
    for cancel in found.withdrawals.head(1).itertuples():
        text = _WITHDRAWAL(size=amount_text(replay, cancel.qty), length=length_text(cancel.rested))
        yield Pin(moment_of(replay, cancel), text, order=cancel.order_id)
    for sweep in found.sweeps.head(1).itertuples():
        text = _HIT(side=_SELL if found.limit == "up" else _BUY, size=amount_text(replay, sweep.qty))
        yield Pin(moment_of(replay, sweep), text, order=sweep.order_id)
    if found.end is None:
        yield pin(last, _HOLDS)
    else:
        yield pin(last, _BREAKS[found.limit], length=length_text(found.end - found.start))
