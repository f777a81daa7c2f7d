"""What reached the exchange on a real day: its orders, cancels and changes of phase, in their real order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.engine import ANONYMOUS, Cause, Replay, Start, orders_table, per_day
from tickscope.language import Message
from tickscope.model import Array, Kind, Phase, flag
from tickscope.model.columns import count_below, count_up_to

LIMIT, CANCEL, MARKET, OWN_BEST, KILLED, PHASE = range(6)
"""What an arrival is. A MARKET order has its worst real fill as its limit, and a KILLED one had no fill to go by."""

_REFUSAL = Message(
    "{symbol} cannot be rerun: {reason}. day.what_if places a ghost order without one.",
    "{symbol} 无法重新撮合：{reason}。可改用 day.what_if 放置虚拟委托。",
)
_NO_ORDERS = Message("this data has no single orders", "该数据没有逐笔委托")
_NOT_WHOLE = Message(
    "this data lacks some of the book's orders, since it starts late or is cut at a depth",
    "该数据起点晚于开盘或只含部分档位，缺少部分委托",
)
_UNNAMED = Message("this data's trades do not name both of their orders", "该数据的成交没有给出买卖双方的委托号")
_AMENDED = Message(
    "this market amends orders, and the matcher takes only orders and whole cancels",
    "该市场允许改单，而撮合引擎只接受委托和全额撤单",
)


class History(NamedTuple):
    """Parallel arrays, with a row for each arrival."""

    time: Array
    """It never runs backwards."""
    what: Array
    order_id: Array
    side: Array
    price: Array
    qty: Array
    """For a change of phase, the `Phase`."""
    position: Array
    """Where in the real day it had not yet arrived."""
    ends_step: Array
    """False where the next arrival belongs with it, as the exchange's cancel of a market order's remainder does."""

    def take(self, rows: Array | slice) -> "History":
        return History(*(values[rows] for values in self))


@per_day
def why_not(replay: Replay) -> Message | None:
    """Why this day's orders cannot be matched again; None if they can."""
    events, effects = replay.events, replay.log.effects
    trades = events.trade_rows()
    cut_down = (effects["cause"] == Cause.CANCEL) & (effects["count"] == 0) & (effects["order"] != ANONYMOUS)
    if not replay.has_orders and not replay.feed.instructions:
        reason = _NO_ORDERS
    elif replay.feed.depth_limited or replay.alignment.start is not Start.OPEN:
        reason = _NOT_WHOLE
    elif not (events.buy_id[trades].all() and events.sell_id[trades].all()):
        reason = _UNNAMED
    elif cut_down.any() or np.isin(events.kind, (Kind.MODIFY, Kind.CLEAR)).any():
        reason = _AMENDED
    else:
        return None
    return _REFUSAL.with_fields(symbol=replay.instrument.symbol, reason=reason)


def has_faults(replay: Replay) -> bool:
    """Whether the day's own replay met an event or a snapshot that did not fit."""
    return bool(replay.log.outcome.any() or replay.alignment.mismatched.any())


@per_day
def history_of(replay: Replay) -> History:
    if reason := why_not(replay):
        raise ValueError(reason())
    parts = [_phase_changes(replay), _orders(replay), _cancels(replay)]
    history = History(*map(np.concatenate, zip(*parts, strict=True)))
    history = history.take(np.argsort(history.position, kind="stable"))
    step, is_phase = count_up_to(replay.steps, history.position), history.what == PHASE
    ends_step = (np.diff(step, append=-1) != 0) | is_phase
    return history._replace(time=np.maximum.accumulate(history.time), ends_step=ends_step)


def _arrivals(replay: Replay, position: Array, *columns: Array | int) -> History:
    what, order_id, side, price, qty = (np.broadcast_to(values, len(position)) for values in columns)
    return History(replay.timeline.clock[position], what, order_id, side, price, qty, position, position < 0)


def _orders(replay: Replay) -> History:
    """Every order at its whole size. The table already gives an unpublished one its worst fill as its price."""
    table, events, instrument = per_day(orders_table)(replay), replay.events, replay.instrument
    order_id, position = table["order_id"].to_numpy(), table["position"].to_numpy() - 1
    event = replay.timeline.events_at(position)
    side = events.side[event]
    price = np.rint(table["price"].fillna(0).to_numpy() * instrument.price_scale).astype(np.int64)
    qty = np.rint(table["qty"].to_numpy() * instrument.size_scale).astype(np.int64)
    what = np.select([events.has(flag.MARKET)[event], events.has(flag.OWN_BEST)[event]], [MARKET, OWN_BEST], LIMIT)
    if (market := what == MARKET).any():
        worst = pd.Series(events.price * events.side).groupby(events.aggressor_id()).max()
        price[market] = worst.reindex(order_id[market], fill_value=0).to_numpy() * side[market]
        what[market & (price == 0)] = KILLED
    return _arrivals(replay, position, what, order_id, side, price, qty)


def _cancels(replay: Replay) -> History:
    rows = np.flatnonzero(replay.events.of(Kind.CANCEL))
    return _arrivals(replay, replay.timeline.position_after(rows) - 1, CANCEL, replay.events.id[rows], 0, 0, 0)


def _phase_changes(replay: Replay) -> History:
    """Each phase starts at its time, unless the trades show that the exchange got there a little later."""
    tape, phases = replay.tape, replay.market.phases
    time, phase = phases.start[1:].copy(), phases.phase[1:].astype(np.int64)
    position = count_below(replay.timeline.clock, time)
    first_print = np.append(count_below(tape.time, time), len(tape.time))
    calling = False
    for change, code in enumerate(phase.tolist()):
        prints = np.arange(first_print[change], first_print[change + 1])
        in_auction, was_calling, calling = tape.side[prints] == 0, calling, gathers(Phase(code), calling)
        if was_calling and not calling and in_auction[:1].any():
            position[change], time[change] = tape.position[prints[0]] - 1, tape.time[prints[0]]
        elif calling and not was_calling and not in_auction.all():
            position[change] = tape.position[prints[~in_auction][-1]]
    nothing = np.zeros(len(time), np.int64)
    return History(time, nothing + PHASE, nothing, nothing, nothing, phase, position, nothing > 0)


def gathers(phase: Phase, gathered: bool) -> bool:
    """Whether orders gather without matching in a phase, given whether they did before it. A halt outlasts lunch."""
    return gathered if phase == Phase.LUNCH else phase.is_call or phase == Phase.PRE_OPEN


def book_at(replay: Replay, position: int) -> list[tuple[int, int, int, int, bool]]:
    """The id, side, price and size of every order in the real book, and whether the price cage holds it.

    They are listed so that a cage lets in just those that are in the book: first a side whose best price is not through
    the previous close, then the other, each in its priority, and last the held orders.
    """
    log, events = replay.log, replay.events
    effects = log.effects[: replay.timeline.effect_end[position]]
    effects = effects[effects["order"] != ANONYMOUS]
    qty = np.bincount(effects["order"], effects["change"], len(log.order_event)).astype(np.int64)
    live = np.flatnonzero(qty > 0)
    event, price = log.order_event[live], log.levels["price"][log.order_level[live]]
    held = log.order_level[live] == len(log.levels) - 1
    side = events.side[event]
    first_side = -1 if price[~held & (side > 0)].max(initial=0) > (replay.instrument.prev_close or 0) else 1
    order = np.lexsort((-side * price, np.where(held, 2, side != first_side)))
    columns = events.id[event], side, np.where(held, events.price[event], price), qty[live], held
    return list(zip(*(values[order].tolist() for values in columns), strict=True))


def end_of_data(replay: Replay) -> int:
    """The last time that the data speaks for. A closing call that has nothing to trade needs no message to end."""
    last, phases = int(replay.snapshots.time.max(initial=replay.span[1])), replay.market.phases
    for start, end in phases.spans(Phase.CLOSING_AUCTION):
        if start <= last < end:
            bid, ask = replay.depth(np.array([replay.timeline.size]), 1).price[0, :, 0]
            return last if bid >= ask else end
    return last
