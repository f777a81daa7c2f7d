"""A limit queue's anatomy in a few sentences, which report what happened and claim no intent."""

import numpy as np
import pandas as pd

from tickscope.analysis.flow import Term, effects_on
from tickscope.analysis.limits.queue import LimitQueue
from tickscope.analysis.steps import last_of_each, phase_bounds, step_end
from tickscope.analysis.text import length_of, price_text, size_of, time_text
from tickscope.engine import Replay, Start
from tickscope.language import Message, joined
from tickscope.markets.wording import Size
from tickscope.model import ASK, BID

LIMITS = {BID: Message("limit-up", "涨停"), ASK: Message("limit-down", "跌停")}
BREAKS = {BID: Message("broke", "炸板"), ASK: Message("broke", "开板")}
_TAKERS = {BID: Message("sell", "卖"), ASK: Message("buy", "买")}
_CAUSES = {"cancelled": Message("cancels", "撤单"), "executed": Message("trades", "成交")}

_BROKE = Message(
    "The queue at {limit}, {price}, formed at {start}, peaked at {peak:unit} at {peaked}, and {broke} at {end}, after "
    "{length}.",
    "{start} 封{limit}（{price}），封单于 {peaked} 达到峰值 {peak}，{end} {broke}，封板历时 {length}。",
)
_HELD = Message(
    "The queue at {limit}, {price}, formed at {start}, peaked at {peak:unit} at {peaked}, and held to the end of "
    "the data, with {left}.",
    "{start} 封{limit}（{price}），封单于 {peaked} 达到峰值 {peak}，至数据结束仍未开板，剩余 {left}。",
)
_OUTFLOW = Message(
    "Of the {joined:unit} that joined it, {executed} ({executed_share:.1%}) were executed and {cancelled} "
    "({cancelled_share:.1%}) cancelled.",
    "累计排队 {joined}，其中成交 {executed}（{executed_share:.1%}），撤单 {cancelled}（{cancelled_share:.1%}）。",
)
_OVER_PEAK = Message(
    "More left than the peak held, since orders kept joining while others left.",
    "其间不断有委托加入和撤出，所以累计量大于峰值。",
)
_CORRECTED = Message(
    "Snapshots changed it by a net {size} that no event explains.", "另有净 {size}的变动来自快照，没有对应的逐笔记录。"
)
_ONE_WITHDREW = Message(
    "One order withdrew: {order}, with {size:unit} at {time}, after {rested} in the book.",
    "仅 1 笔委托撤单：委托 {order} 于 {time} 撤单 {size}，挂单时长 {rested}。",
)
_WITHDREW = Message(
    "{count:,} orders withdrew, after a median {rested} in the book. The largest ({order}) took out {size:unit} "
    "at {time}.",
    "共 {count:,} 笔委托撤单，挂单时长中位数 {rested}。最大一笔（委托 {order}）于 {time} 撤单 {size}。",
)
_LARGEST = Message("The largest {top} made {share:.0%} of the cancels.", "前 {top} 笔占撤单量的 {share:.0%}。")
_TRADED = Message(
    "{count:,} {side} {count:order|orders} traded against it. The largest ({order}) took {size:unit} at {time}.",
    "共 {count:,} 笔主动{side}单与封单成交，最大一笔（委托 {order}）于 {time} 成交 {size}。",
)
_FIRST_CANCEL = Message(
    "The first cancel came at {time}, with {size:unit} executed.", "首笔撤单在 {time}，此前已成交 {size}。"
)
_FIRST = Message(
    "In its last fall, from {size} at {since}, {cause} came first: they had taken {share:.0%} of that by {time}.",
    "封单自 {since} 的 {size}回落，{cause}在先：至 {time} 已消耗其 {share:.0%}。",
)
_THEN = Message("It took {cause} until {time}.", "{cause}至 {time} 才达到这一比例。")
_NEVER = Message("Its {cause} never did: they came to {size:unit}.", "同期{cause}仅 {size}，始终未达到这一比例。")
_AFTER = Message(
    "The price then went as far as {price} ({change:+.2%}), at {time}.",
    "开板后价格最远至 {price}（{change:+.2%}，{time}）。",
)
_FORMED_AGAIN = Message("The queue formed again at {time}.", "{time} 回封。")
_STAYED_OPEN = Message("It had not formed again by {time}.", "至 {time} 仍未回封。")
_NO_ORDERS = Message(
    "This data has no orders, so it cannot tell what was executed from what was cancelled, or who withdrew.",
    "该数据没有逐笔委托，无法区分成交与撤单，也无法得知哪些委托撤出。",
)
_LATE = Message(
    "This data starts late, so orders from before its start may be missing.",
    "该数据不是从开盘开始的，此前的委托可能缺失。",
)
_DEGRADED = Message(
    "Part of this span is degraded: a snapshot disagreed with the rebuild there.", "该时段内有快照与重建结果不一致。"
)


def spell(replay: Replay, queue: LimitQueue, series: pd.DataFrame) -> Message:
    peak, instrument = series.loc[series["queue"].idxmax()], replay.instrument
    return (_BROKE if queue.broke else _HELD).with_fields(
        limit=LIMITS[queue.side],
        broke=BREAKS[queue.side],
        price=price_text(replay, instrument.to_currency(queue.price)),
        start=_clock(replay, queue.start.time),
        end=_clock(replay, queue.end.time),
        length=length_of(pd.Timedelta(queue.end.time - queue.start.time)),
        peak=size_of(replay, peak["queue"]),
        peaked=time_text(peak["time"]),
        left=Size(replay.instrument, queue.ending),
    )


def outflow(replay: Replay, queue: LimitQueue) -> Message | None:
    if not replay.has_orders:
        return None
    executed, cancelled = queue.total(Term.EXECUTED), queue.total(Term.CANCELLED)
    corrected = queue.total(Term.REPAIRED) + queue.total(Term.UNEXPLAINED)
    entered = queue.starting + queue.total(Term.ADDED) + max(corrected, 0)
    text = _OUTFLOW.with_fields(
        joined=Size(replay.instrument, entered),
        executed=Size(replay.instrument, executed),
        executed_share=executed / entered,
        cancelled=Size(replay.instrument, cancelled),
        cancelled_share=cancelled / entered,
    )
    said = [text]
    if max(executed, cancelled) > queue.sizes().max():
        said.append(_OVER_PEAK)
    if corrected:
        said.append(_CORRECTED.with_fields(size=Size(replay.instrument, corrected)))
    return joined(said)


def who_withdrew(replay: Replay, withdrawals: pd.DataFrame, top: int) -> Message | None:
    if withdrawals.empty:
        return None
    count, rested = len(withdrawals), length_of(withdrawals["rested"].median())
    said = [
        (_WITHDREW if count > 1 else _ONE_WITHDREW).with_fields(
            count=count, rested=rested, **_largest(replay, withdrawals)
        )
    ]
    if 1 < top < count:
        said.append(_LARGEST.with_fields(top=top, share=withdrawals["share"].head(top).sum()))
    return joined(said)


def who_traded(replay: Replay, queue: LimitQueue, sweeps: pd.DataFrame) -> Message | None:
    return (
        None
        if sweeps.empty
        else _TRADED.with_fields(count=len(sweeps), side=_TAKERS[queue.side], **_largest(replay, sweeps))
    )


def what_came_first(
    replay: Replay, series: pd.DataFrame, high: int, signs: pd.DataFrame, share: float
) -> Message | None:
    """`high` is the row of `series` at which the last fall began."""
    if not signs["seen"].any():
        return None
    said, cancelled = [], series[series["cancelled"] > 0]
    if len(cancelled):
        first_cancel = cancelled.iloc[0]
        said.append(
            _FIRST_CANCEL.with_fields(
                time=time_text(first_cancel["time"]), size=size_of(replay, first_cancel["executed"])
            )
        )
    first, second = signs.itertuples()
    fall = {"size": size_of(replay, series["queue"].iloc[high]), "since": time_text(series["time"].iloc[high])}
    said.append(_FIRST.with_fields(cause=_CAUSES[first.Index], share=share, time=time_text(first.time), **fall))
    if second.seen:
        said.append(_THEN.with_fields(cause=_CAUSES[second.Index], time=time_text(second.time)))
    elif second.qty:
        said.append(_NEVER.with_fields(cause=_CAUSES[second.Index], size=size_of(replay, second.qty)))
    return joined(said)


def aftermath(replay: Replay, queue: LimitQueue, horizon: int) -> Message | None:
    """How far the price left the limit, until the queue formed again or `horizon` had passed."""
    if not queue.broke:
        return None
    timeline, tape = replay.timeline, replay.tape
    until = min(queue.end.time + horizon, phase_bounds(replay, queue.end.time)[1] + 1, replay.span[1])
    last = max(int(replay.position_at(until)), queue.end.position)
    numbers = effects_on(replay, queue.side, queue.price)
    after = step_end(replay, timeline.position_of_effect(numbers))
    standing = after[last_of_each(after) & (np.cumsum(replay.log.effects["change"][numbers]) > 0)]
    again = standing[(standing > queue.end.position) & (standing <= last)]
    # The order that broke the queue may have gone on through it, so its own trades count.
    prints = slice(max(tape.count_at(queue.end.position) - 1, 0), tape.count_at(again.min(initial=last)))
    away = np.abs(tape.price[prints] - queue.price) * (tape.time[prints] >= queue.end.time)
    said = []
    if away.any():
        furthest = prints.start + int(away.argmax())
        price = int(tape.price[furthest])
        shown = price_text(replay, replay.instrument.to_currency(price))
        said.append(
            _AFTER.with_fields(price=shown, change=price / queue.price - 1, time=_clock(replay, tape.time[furthest]))
        )
    if len(again):
        said.append(_FORMED_AGAIN.with_fields(time=_clock(replay, timeline.time_at(again[0]))))
    elif until > queue.end.time:
        said.append(_STAYED_OPEN.with_fields(time=_clock(replay, until)))
    return joined(said) if said else None


def cannot_show(replay: Replay, queue: LimitQueue) -> tuple[Message, ...]:
    """Sentences on what this data leaves open about a queue."""
    limits = (
        (_NO_ORDERS, not replay.has_orders),
        (_LATE, replay.has_orders and replay.alignment.start is not Start.OPEN),
        (_DEGRADED, replay.trust.degraded.overlaps(queue.start.position, queue.end.position)),
    )
    return tuple(message for message, holds in limits if holds)


def _largest(replay: Replay, orders: pd.DataFrame) -> dict[str, object]:
    largest = orders.iloc[0]
    return {"order": largest["order_id"], "size": size_of(replay, largest["qty"]), "time": time_text(largest["time"])}


def _clock(replay: Replay, time: int) -> str:
    return time_text(replay.instrument.timestamp(time))
