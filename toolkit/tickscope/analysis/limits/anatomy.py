"""How a queue at a price limit broke (炸板): what was executed, who withdrew, and which came first."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import positive_number, whole_number
from tickscope.analysis.flow import Term, ids_of
from tickscope.analysis.limits import anatomy_text
from tickscope.analysis.limits.queue import LimitQueue, departures, limit_queue
from tickscope.analysis.narrated import Narrated
from tickscope.engine import ANONYMOUS, Length, Replay, When, duration_of, frame, optional, optional_sizes
from tickscope.model import BID


@dataclass(frozen=True, eq=False, repr=False)
class LimitAnatomy(Narrated):
    """What happened to a queue at a price limit, not why."""

    limit: str
    """Which limit: "up" or "down"."""
    price: float
    start: pd.Timestamp
    end: pd.Timestamp | None
    """When it broke; None if it held."""
    broke: bool
    position: int
    end_position: int | None
    peak_qty: float
    degraded: bool
    depth: pd.Series
    """The queue's ledger: starting + added - executed - cancelled + repaired + unexplained = ending. A term that the
    data cannot show is missing, and its shares are in `unexplained`."""
    withdrawals: pd.DataFrame
    """The largest cancels: `order_id`, `qty`, `share` of all that was cancelled, and how long it had `rested`."""
    sweeps: pd.DataFrame
    """The largest orders that traded against the queue: `order_id`, `qty` and `share` of all that was executed."""
    signs: pd.DataFrame
    """What was `cancelled` and `executed` in the queue's last fall, earliest first: its `qty`, and whether and at what
    `time` it was `seen` to have taken a given share of the queue. Empty if the queue held."""
    series: pd.DataFrame
    """The `queue` after each change, and what had been `executed` and `cancelled` so far."""


def limit_anatomy(
    replay: Replay, row: object, *, top: int = 10, lead: Length = "1min", horizon: Length = "5min", share: float = 0.1
) -> LimitAnatomy:
    """Take a row of `limit_queues()` apart; `Day.anatomy` describes the arguments."""
    queue, instrument = limit_queue(replay, cast(When, row)), replay.instrument
    top, share = whole_number(top, "top"), positive_number(share, "share")
    series, withdrawals, sweeps = _series(replay, queue), _withdrawals(replay, queue), _sweeps(replay, queue)
    high = _last_high(replay, queue, duration_of(lead, "lead"))
    signs = _signs(replay, queue, high, share)
    sentences = (
        anatomy_text.spell(replay, queue, series),
        anatomy_text.outflow(replay, queue),
        anatomy_text.who_withdrew(replay, withdrawals, top),
        anatomy_text.who_traded(replay, queue, sweeps),
        anatomy_text.what_came_first(replay, series, high, signs, share),
        anatomy_text.aftermath(replay, queue, duration_of(horizon, "horizon")),
    )
    return LimitAnatomy(
        limit="up" if queue.side == BID else "down",
        price=instrument.to_currency(queue.price),
        start=instrument.timestamp(queue.start.time),
        end=instrument.timestamp(queue.end.time) if queue.broke else None,
        broke=queue.broke,
        position=queue.start.position,
        end_position=queue.end.position if queue.broke else None,
        peak_qty=instrument.to_size(int(queue.sizes().max())),
        degraded=bool(replay.trust.degraded.overlaps(queue.start.position, queue.end.position)),
        depth=_ledger(replay, queue),
        withdrawals=withdrawals.head(top),
        sweeps=sweeps.head(top),
        signs=signs,
        series=series,
        _sentences=tuple(filter(None, sentences)),
        _unknown=anatomy_text.cannot_show(replay, queue),
    )


def _ledger(replay: Replay, queue: LimitQueue) -> pd.Series:
    names = ["starting", *(term.name.lower() for term in Term), "ending"]
    sizes = np.array([queue.starting, *map(queue.total, Term), queue.ending])
    unknown = np.isin(names, [] if replay.has_orders else ["added", "executed", "cancelled"])
    return pd.Series(optional_sizes(replay.instrument, sizes, unknown), names, name=str(replay.instrument.unit))


def _series(replay: Replay, queue: LimitQueue) -> pd.DataFrame:
    time, position = queue.moments(replay)
    unknown = np.full(len(time), not replay.has_orders)
    left = {
        term.name.lower(): optional_sizes(replay.instrument, queue.after_each_step(queue.net(term)), unknown)
        for term in (Term.EXECUTED, Term.CANCELLED)
    }
    return frame(replay, time, position, {"queue": replay.instrument.to_size(queue.sizes()), **left})


def _withdrawals(replay: Replay, queue: LimitQueue) -> pd.DataFrame:
    left = departures(queue, Term.CANCELLED, replay.log.effects["order"][queue.effect])
    order, qty, position = left[left["owner"] != ANONYMOUS].to_numpy(np.int64).T
    time, placed = replay.timeline.time_at(position), replay.events.time[replay.log.order_event[order]]
    columns = {
        "order_id": ids_of(replay, order),
        "qty": replay.instrument.to_size(qty),
        "share": qty / max(queue.total(Term.CANCELLED), 1),
        "rested": (time - placed).view("m8[ns]"),
    }
    return frame(replay, time, position, columns)


def _sweeps(replay: Replay, queue: LimitQueue) -> pd.DataFrame:
    """An auction's trades have no aggressor, and so are in no row."""
    timeline, executed = replay.timeline, queue.term == Term.EXECUTED
    aggressor = np.zeros(len(executed), np.int64)
    trades = timeline.events_at(timeline.position_of_effect(queue.effect[executed])) - 1
    aggressor[executed] = replay.events.aggressor_id(trades)
    left = departures(queue, Term.EXECUTED, aggressor)
    order_id, qty, position = left[left["owner"] != 0].to_numpy(np.int64).T
    share = qty / max(queue.total(Term.EXECUTED), 1)
    columns = {"order_id": order_id, "qty": replay.instrument.to_size(qty), "share": share}
    return frame(replay, timeline.time_at(position), position, columns)


def _last_high(replay: Replay, queue: LimitQueue, lead: int) -> int:
    """The row of the series at which the queue's last fall began: where it was last largest within `lead` of its end.

    Over a queue of hours, a trickle of early cancels says nothing about how it broke.
    """
    time, sizes = queue.moments(replay)[0], queue.sizes()
    first = max(int(np.searchsorted(time, queue.end.time - lead)) - 1, 0)
    return len(sizes) - 1 - int(np.argmax(sizes[first:][::-1]))


def _signs(replay: Replay, queue: LimitQueue, high: int, share: float) -> pd.DataFrame:
    time, position = queue.moments(replay)
    causes = (Term.CANCELLED, Term.EXECUTED)
    left = np.array([queue.after_each_step(queue.net(term)) for term in causes])
    since_high = left[:, high:] - left[:, [high]]
    enough = since_high >= share * queue.sizes()[high]
    seen, row = enough.any(axis=1), high + enough.argmax(axis=1)
    columns = {
        "seen": seen,
        "time": replay.instrument.timestamps(time[row]).where(seen),
        "qty": replay.instrument.to_size(since_high[:, -1]),
        "position": optional(position[row], ~seen),
    }
    table = pd.DataFrame(columns, pd.Index([term.name.lower() for term in causes], name="sign"))
    return table.sort_values("position", kind="stable").head(len(causes) if queue.broke and replay.has_orders else 0)
