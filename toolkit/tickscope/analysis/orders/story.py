"""One order's story: its arrival, its place in the queue, its fills and its end."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import whole_number
from tickscope.analysis.orders.story_text import tell
from tickscope.analysis.steps import last_of_each, step_end
from tickscope.engine import ANONYMOUS, OFF_BOOK, Cause, Replay, When, frame, moment_of, optional, row_field
from tickscope.language import Message
from tickscope.model import Array, Kind, flag

_EVENT_NAMES = {
    Cause.ADD: "add",
    Cause.FILL: "fill",
    Cause.CANCEL: "cancel",
    Cause.MODIFY: "modify",
    Cause.RELEASE: "release",
    Cause.CLEAR: "cancel",
    Cause.SNAPSHOT: "lost",
    Cause.REPAIR: "lost",
}

_AN_ID = Message("An order id", "委托号")
_NO_SUCH_ORDER = Message("This day has no order {order_id}.", "当天没有委托号为 {order_id} 的委托。")
_NO_IDS = Message("This data names no orders at all.", "该数据不含委托号。")
_ALL_DROPPED = Message(
    "The replay had to drop every event of that order; day.check() says why.",
    "该委托的所有记录在重建时都无法使用，原因见 day.check()。",
)


@dataclass(frozen=True, eq=False, repr=False)
class OrderStory:
    """What happened to one order. As a moment, for `day.book` or `case.note`, it is the order's arrival."""

    order_id: int
    side: str
    price: float
    """Its limit. For an inferred order, the worst price at which it traded; NaN if nothing tells."""
    qty: float
    """Its full size, fills on arrival included; for an inferred order, as much as was seen."""
    filled: float
    cancelled: float
    remaining: float
    status: str
    """open, filled, cancelled or unknown."""
    inferred: bool
    """Whether the feed never published the order, so that it is known only from the events that name it."""
    time: pd.Timestamp
    position: int
    degraded: bool
    events: pd.DataFrame
    """Each add, fill, modify and cancel: `time`, `event`, `price`, `qty`, `aggressive`, `against` (the other order)."""
    queue: pd.DataFrame
    """A row for each change at its price while it rested: `price`, `remaining`, `ahead`, `orders_ahead`, `behind`."""
    queue_by_event: pd.DataFrame
    """As `queue`, which has one row for a whole step, but with a row for each event inside a step."""
    _sentences: tuple[Message, ...] = ()

    @property
    def sentences(self) -> tuple[str, ...]:
        """What happened, in words."""
        return tuple(map(str, self._sentences))

    @property
    def fills(self) -> pd.DataFrame:
        """The rows of `events` that are fills."""
        return self.events[self.events["event"] == "fill"].drop(columns="event").reset_index(drop=True)

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


class _Life(NamedTuple):
    mentions: Array
    """The events that name the order."""
    places: list[tuple[int, Array]]
    """Each order number under which it stood in a queue, with its effects there."""
    effects: Array
    """All of those effects."""
    uses: int
    """How many orders of the day had this id."""


def order(replay: Replay, order_id: int | When) -> OrderStory:
    """One order's story, by its id or by a row with an `order_id`."""
    given = order_id if pd.api.types.is_scalar(order_id) else row_field(order_id, "order_id")
    number = whole_number(int(given) if isinstance(given, str) and given.strip().isdigit() else given, _AN_ID)
    near = (
        0 if isinstance(order_id, int) or row_field(order_id, "time") is None else moment_of(replay, order_id).position
    )
    life = _life(replay, number, near)
    events, first = replay.events, life.mentions[0]
    buys = events.buy_id[first] == number if events.kind[first] == Kind.TRADE else events.side[first] > 0
    sign = 1 if buys else -1
    table, (queue, queue_by_event) = _events(replay, life, sign), _queues(replay, life)
    remaining, to_size = int(replay.log.effects["change"][life.effects].sum()), replay.instrument.to_size
    qty = {name: int(table["qty"][table["event"] == name].sum()) for name in ("add", "fill", "cancel", "lost")}
    # In a feed that publishes only what rests, the fills before the add belong to its size too.
    added = table["position"][table["event"] == "add"].min()
    size = qty["add"] + int(table["qty"][table["position"] < added].sum())
    inferred = not life.places
    swept = bool(table["aggressive"].any())
    status = "open" if remaining else "cancelled" if qty["cancel"] else "filled"
    if qty["lost"] or (inferred and not qty["cancel"] and not swept):
        status = "unknown"
    rested = table["price"][table["event"].isin(["add", "release"])].dropna()
    price = rested.iloc[0] if len(rested) else sign * (sign * table["price"]).max()
    start = int(table["position"].iloc[0])
    stop = replay.timeline.size if remaining else int(table["position"].iloc[-1])
    story = OrderStory(
        order_id=number,
        side="buy" if buys else "sell",
        price=float(price),
        qty=to_size(qty["fill"] + qty["cancel"] if inferred else size),
        filled=to_size(qty["fill"]),
        cancelled=to_size(qty["cancel"]),
        remaining=to_size(remaining),
        status=status,
        inferred=inferred,
        time=table["time"].iloc[0],
        position=start,
        degraded=bool(replay.trust.degraded.overlaps(start, stop)) or qty["lost"] > 0,
        events=table.assign(qty=to_size(table["qty"].to_numpy())),
        queue=queue,
        queue_by_event=queue_by_event,
    )
    return replace(story, _sentences=tuple(tell(replay, story, life.uses)))


def _life(replay: Replay, order_id: int, near: int) -> _Life:
    """Of the orders that had this id, the one that had last arrived by the position `near`, or else the first."""
    events = replay.events
    own_id = np.flatnonzero(events.id == order_id)
    own_id = own_id[events.kind[own_id] != Kind.TRADE]
    mentions = np.union1d(own_id, np.flatnonzero((events.buy_id == order_id) | (events.sell_id == order_id)))
    if not len(mentions):
        named = events.buy_id.any() or events.sell_id.any() or events.id[~events.of(Kind.TRADE)].any()
        raise KeyError(_NO_SUCH_ORDER(order_id=order_id) if named else _NO_IDS())
    numbers = np.flatnonzero(np.isin(replay.log.order_event, own_id, kind="table"))
    arrivals = np.unique(replay.log.order_event[numbers])
    if len(arrivals) > 1:
        arrived = replay.timeline.events_at(step_end(replay, near))
        which = max(int(np.searchsorted(arrivals, arrived)) - 1, 0)
        mentions = mentions[np.searchsorted(arrivals[1:], mentions, "right") == which]
        numbers = numbers[replay.log.order_event[numbers] == arrivals[which]]
    places = []
    for number in numbers.tolist():
        on_level = replay.log.queues.of_level(replay.log.order_level[number])
        places.append((number, on_level[replay.log.effects["order"][on_level] == number]))
    effects = np.concatenate([np.empty(0, np.int32), *(own for _, own in places)])
    return _Life(mentions, places, effects, len(arrivals))


def _events(replay: Replay, life: _Life, sign: int) -> pd.DataFrame:
    """The order's own effects, and the trades and cancels that name it and left no effect on it."""
    events, timeline, own = replay.events, replay.timeline, life.effects
    # A move is two effects, out and in; it is told once, with the size that it leaves.
    position, left = timeline.position_of_effect(own), np.cumsum(replay.log.effects["change"][own])
    moves = np.isin(replay.log.effects["cause"][own], (Cause.MODIFY, Cause.RELEASE))
    told = ~moves | np.append((position[1:] != position[:-1]) | ~moves[1:], True)[: len(own)]
    own, position, left, moves = own[told], position[told], left[told], moves[told]
    effects = replay.log.effects[own]
    filled = effects["cause"] == Cause.FILL
    price = replay.log.levels["price"][effects["level"]]
    # A fill is at its trade's price, which in an auction is not the order's own.
    cause = timeline.events_at(position[filled]) - 1
    price[filled] = np.where(events.flags[cause] & flag.EXECUTED, price[filled], events.price[cause])

    # What an unpublished order did, and a published one before it was added, left no effect on it.
    at, kind = timeline.position_after(life.mentions), events.kind[life.mentions]
    unseen = (kind == Kind.TRADE) & ~np.isin(step_end(replay, at), step_end(replay, position[filled]))
    if not life.places:
        unseen |= kind == Kind.CANCEL
    others = life.mentions[unseen]
    is_fill = (kind[unseen] == Kind.TRADE) | (events.flags[others] & flag.EXECUTED > 0)
    what = np.array([_EVENT_NAMES[cause] for cause in effects["cause"]] + np.where(is_fill, "fill", "cancel").tolist())
    position, price = np.append(position, at[unseen]), np.append(price, events.price[others])
    qty = np.append(np.where(moves, left, np.abs(effects["change"])), events.qty[others])
    rows = np.argsort(position, kind="stable")
    if not len(rows):
        raise KeyError(_ALL_DROPPED())
    what, position, price, qty = what[rows], position[rows], price[rows], qty[rows]
    event = timeline.events_at(position) - 1
    against = np.where(what == "fill", (events.sell_id if sign > 0 else events.buy_id)[event], 0)
    columns = {
        "event": what,
        "price": np.where(price == 0, np.nan, replay.instrument.to_currency(price)),
        "qty": qty,
        "aggressive": (what == "fill") & (events.kind[event] == Kind.TRADE) & (events.side[event] == sign),
        "against": optional(against, against == 0),
    }
    return frame(replay, timeline.time_at(position), position, columns)


def _queues(replay: Replay, life: _Life) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The order's place in its queue after each step, and after each event."""
    parts = [np.empty((7, 0), np.int64)]
    for number, own in life.places:
        level = replay.log.order_level[number]
        if replay.log.levels["side"][level] == OFF_BOOK:
            continue
        numbers = replay.log.queues.of_level(level)
        if replay.log.effects["change"][own].sum() == 0:
            numbers = numbers[: np.searchsorted(numbers, own[-1], "right")]
        effects, since = replay.log.effects.take(numbers), np.searchsorted(numbers, own[0])
        orders, change = effects["order"], effects["change"]
        own_size, ahead, behind = (
            np.where(among, change, 0) for among in (orders == number, orders < number, orders > number)
        )
        orders_ahead, anonymous = (
            np.where(orders < number, effects["count"], 0),
            np.where(orders == ANONYMOUS, change, 0),
        )
        totals = np.cumsum([own_size, ahead, orders_ahead, behind, anonymous], axis=1)[:, since:]
        position = replay.timeline.position_of_effect(numbers[since:])
        price = np.full(len(position), replay.log.levels["price"][level])
        parts.append(np.vstack([position, price, totals]))
    by_event = np.hstack(parts)
    by_step = np.vstack([step_end(replay, by_event[0]), by_event[1:]])
    return _queue_table(replay, by_step), _queue_table(replay, by_event)


def _queue_table(replay: Replay, rows: Array) -> pd.DataFrame:
    """The last state at each position; none for an order that never outlasted a step."""
    rows = rows[:, last_of_each(rows[0])]
    position, price, remaining, ahead, orders_ahead, behind, anonymous = rows if rows[2].any() else rows[:, :0]
    columns = {
        "price": replay.instrument.to_currency(price),
        "remaining": replay.instrument.to_size(remaining),
        "ahead": replay.instrument.to_size(ahead),
        "orders_ahead": optional(orders_ahead, anonymous > 0),
        "behind": replay.instrument.to_size(behind),
    }
    return frame(replay, replay.timeline.time_at(position), position, columns)
