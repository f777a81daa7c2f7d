"""A whole rerun: from what users ask for to a feed that says how it was made, and an account."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from numbers import Real

import numpy as np

from tickscope.engine import Length, Moment, Replay, When, moment_of
from tickscope.language import Message, StoredMessage, translated
from tickscope.model import Feed
from tickscope.rerun import arguments
from tickscope.rerun.account import Account, account_of
from tickscope.rerun.broker import Broker
from tickscope.rerun.distance import Distance, distance, trades_between
from tickscope.rerun.history import PHASE, History, book_at, end_of_data, has_faults, history_of
from tickscope.rerun.run import Run
from tickscope.rerun.strategy import drive

_MOST_IDS_LISTED = 5

_WITHOUT = StoredMessage("Rerun without {count:order|orders} {ids}.", "重新撮合时去掉了委托 {ids}。")
_WITHOUT_MANY = StoredMessage("Rerun with {count:,} real orders left out.", "重新撮合时去掉了 {count:,} 笔真实委托。")
_WITH_OWN = StoredMessage(
    "Rerun with {count:,} {count:order|orders} of your own ({refused:,} refused); see .account.",
    "重新撮合时加入了 {count:,} 笔自己的委托（{refused:,} 笔被拒），详见 .account。",
)
_STRETCH = StoredMessage(
    "Rerun from the real book at {start} until {end}.", "从 {start} 的真实订单簿起重新撮合至 {end}。"
)
_SAME = StoredMessage(
    "Distance from history: none. Its {count:,} trades equal the real ones in order, price, size, buyer and seller.",
    "与历史的偏离：无。{count:,} 笔成交的顺序、价格、数量和买卖双方均与真实成交一致。",
)
_APART = StoredMessage(
    "Distance from history: the trades differ from {time} on, and {kept:,} of the {count:,} real ones recur unchanged.",
    "与历史的偏离：成交自 {time} 起出现差异，{count:,} 笔真实成交中有 {kept:,} 笔原样重现。",
)
_UNEXPLAINED = StoredMessage(
    "Nothing was changed, so the data is faulty or the exchange followed another rule there.",
    "未作任何改动却出现差异，说明数据有误，或交易所在此处适用了其他规则。",
)
_FAULTY = StoredMessage(
    "The day's own data has faults (see its check), which can move a rerun too.",
    "原始数据本身有错误（见其校验报告），这也会使重新撮合的结果偏离。",
)
_NO_SUCH_ORDER = Message(
    "Order {order_id} neither rests at the rerun's start nor arrives during it, so it cannot be left out.",
    "委托 {order_id} 在重新撮合开始时不在订单簿中，期间也未到达，无法去掉。",
)
_BACKWARDS = Message("`end` comes before `start`.", "`end` 早于 `start`。")
_NOTHING = Message("No order rests or arrives from {start} to {end}.", "{start} 至 {end} 之间没有任何委托。")
_OUTSIDE = Message(
    "An instruction of yours would arrive at {time}, outside the rerun, which lasts from {start} to {end}.",
    "你的一条指令将在 {time} 到达，不在重新撮合的区间（{start} 至 {end}）内。",
)
_BAD_COMMISSION = Message(
    "commission is a share of the traded value from 0 to 0.003, such as 0.0001, not {given!r}.",
    "commission 是成交金额的比例，范围 0 至 0.003（如 0.0001），而不是 {given!r}。",
)
_REFUSED = Message(
    "{count:,} of your orders {count:was|were} refused, the first because {reason}. See .account.orders.",
    "你有 {count:,} 笔委托被拒，第一笔的原因：{reason}。详见 .account.orders。",
)


def rerun(
    replay: Replay,
    *,
    without: arguments.OrderIds | None = None,
    orders: arguments.OwnOrders | None = None,
    strategy: object = None,
    latency: Length | None = None,
    start: When | None = None,
    end: When | None = None,
    holding: float = 0,
    commission: float = 0,
) -> tuple[Feed, Account]:
    """`Day.rerun` describes the arguments."""
    history, left_out, rows = history_of(replay), arguments.order_ids(without), arguments.own_rows(orders)
    if not isinstance(commission, Real) or not 0 <= commission <= 0.003:
        raise ValueError(_BAD_COMMISSION(given=commission))
    first = arguments.start_of(replay, start)
    last = end_of_data(replay) if end is None else min(moment_of(replay, end).time, end_of_data(replay))
    if end is not None and last < first.time:
        raise ValueError(_BACKWARDS())
    held = holding or next((row.get("qty") for row in rows if row.get("side") == "hold"), 0)
    held_units = arguments.size_units(replay.instrument, held, "holding") if held else 0
    history = _without(replay, _between(history, first, last), first, left_out)
    run = Run(replay, history, first, left_out, held_units, arguments.latency_of(latency))
    arguments.send_rows(replay, run.broker, rows)
    last = _reaching_own_orders(replay, run, last, end)
    if strategy is not None:
        drive(run, strategy, replay.market.phases, last)
    run.run_to(last)
    if strategy is None and (refused := [order for order in run.broker.orders.values() if order.reason]):
        warnings.warn(_REFUSED(count=len(refused), reason=translated(refused[0].reason)), stacklevel=3)
    feed = described(replay, run, last, left_out, is_stretch=start is not None or end is not None)
    return feed, account_of(run.broker, feed.events, float(commission))


def _between(history: History, start: Moment, end: int) -> History:
    """What arrives after a moment and up to a time, and every change of phase that is still to come."""
    is_past = (history.position < start.position) | ((history.what == PHASE) & (history.time < start.time))
    history = history.take(~is_past & ((history.time <= end) | (history.what == PHASE)))
    return history._replace(time=np.maximum(history.time, start.time))


def _without(replay: Replay, history: History, start: Moment, left_out: set[int]) -> History:
    if not left_out:
        return history
    arriving = history.order_id[history.side != 0]
    if unknown := left_out - set(arriving.tolist()) - {order[0] for order in book_at(replay, start.position)}:
        raise ValueError(_NO_SUCH_ORDER(order_id=min(unknown)))
    return history.take(~np.isin(history.order_id, list(left_out)))


def _reaching_own_orders(replay: Replay, run: Run, last: int, end: When | None) -> int:
    """The rerun's last time. A scenario played by hand goes on for as long as one has orders for it."""
    clock, times = replay.instrument.clock_text, [sent.time for sent in run.broker.pending]
    if replay.feed.instructions:
        last = max([last, *times]) if end is None else moment_of(replay, end).time
    for sent in run.broker.pending:
        if sent.time < run.start.time or (sent.time > last and not sent.is_cancel):
            raise ValueError(_OUTSIDE(time=clock(sent.time), start=clock(run.start.time), end=clock(last)))
    return last


def described(real: Replay, run: Run, last: int, left_out: set[int], is_stretch: bool) -> Feed:
    """What a run has published, with notes on what was changed and how far that led from history."""
    feed, clock = run.feed(until=min(last, real.span[1])), real.instrument.clock_text
    if not run.matcher.rows:
        raise ValueError(_NOTHING(start=clock(run.start.time), end=clock(last)))
    real_trades = trades_between(real, run.start.position, int(real.position_at(last)))
    apart = distance(real_trades, feed.events.take(feed.events.trade_rows()))
    stretch = [_STRETCH(start=clock(max(run.start.time, real.span[0])), end=clock(last))] if is_stretch else []
    faults = [_FAULTY()] if has_faults(real) else []
    return replace(feed, notes=(*stretch, *faults, *_notes(feed, run.broker, left_out, apart)))


def _notes(feed: Feed, broker: Broker, left_out: set[int], apart: Distance) -> Iterator[str]:
    if len(left_out) > _MOST_IDS_LISTED:
        yield _WITHOUT_MANY(count=len(left_out))
    elif left_out:
        yield _WITHOUT(count=len(left_out), ids=", ".join(map(str, sorted(left_out))))
    if broker.orders:
        yield _WITH_OWN(count=len(broker.orders), refused=sum(bool(order.reason) for order in broker.orders.values()))
    if apart.first_difference is None:
        yield _SAME(count=apart.trades)
        return
    yield _APART(time=feed.instrument.clock_text(apart.first_difference), kept=apart.kept, count=apart.trades)
    if not left_out and not broker.numbers:
        yield _UNEXPLAINED()
