"""The queue at a price limit (封单): when it forms, and when it breaks (炸板)."""

from typing import Any

import numpy as np
import pandas as pd

from tickscope.analysis.common import explained, last_of_each, positive_number, step_end
from tickscope.analysis.flow import Term, terms
from tickscope.engine import Replay, Start, optional
from tickscope.model import ASK, BID, MISSING, Array, Phase


def limits_of(replay: Replay, limits: Any) -> tuple[int, int]:
    """The argument `limits` in price units, or else the day's own; MISSING for one that is unknown."""
    if limits is None:
        return replay.market.limits or _limits_reached(replay)
    prices = [replay.instrument.to_units(positive_number(each, "A limit")) for each in np.atleast_1d(limits).tolist()]
    if len(prices) != 2 or prices[0] >= prices[1]:
        raise ValueError(f"limits must be the lowest and the highest price allowed, not {limits!r}.")
    return prices[0], prices[1]


def _limits_reached(replay: Replay) -> tuple[int, int]:
    """Where a venue has limits and the data does not give them: a price that traded with nothing ever beyond it."""
    prices = (
        replay.log.levels["price"][np.diff(replay.log.queues.bounds) > 0]
        if replay.market.rules.limits
        else replay.log.prices[:0]
    )
    prices, traded = prices[prices > 0], replay.tape.price
    if not len(prices) or not len(traded) or (replay.has_orders and replay.alignment.start is Start.PARTIAL):
        return MISSING, MISSING
    low, high = int(traded.min()), int(traded.max())
    return (low if low <= prices.min() else MISSING), (high if high >= prices.max() else MISSING)


def limit_notes(replay: Replay, limits: Any) -> list[str]:
    """A sentence, if the limits had to be guessed."""
    if limits is not None or replay.market.limits or not replay.market.rules.limits or not len(replay.log.effects):
        return []
    return [
        "This data does not give its price limits, so a price that traded with no order beyond it all day is taken "
        "for one. Pass limits=(low, high) to be sure."
    ]


def limit_queues(replay: Replay, limits: tuple[float, float] | None = None) -> pd.DataFrame:
    """Each spell in which bids queued at limit-up, or offers at limit-down, outside a call auction.

    Columns: `start`, `end` (missing if it held to the end of the data), `limit` ("up" or "down"), `price`, `broke`,
    `duration`, `peak_qty`, and the shares `executed` and `cancelled` from the queue. `limits` are the lowest and
    highest price allowed, for data that does not give them.
    """
    low, high = limits_of(replay, limits)
    if not len(replay.log.effects):
        raise ValueError("This data has no book, so it cannot show a queue at a price limit.")
    table = pd.concat([_spells(replay, BID, high), _spells(replay, ASK, low)])
    notes = limit_notes(replay, limits)
    if limits is None and not replay.market.limits and not replay.market.rules.limits:
        notes.append("No price limits are known for this instrument. If it has any, pass limits=(low, high).")
    if not replay.has_orders:
        notes.append("This data has no orders, so a break between two snapshots is unseen, as is what left a queue.")
    return explained(table.sort_values("position", ignore_index=True), notes)


def _spells(replay: Replay, side: int, price: int) -> pd.DataFrame:
    timeline, level, last = replay.timeline, replay.log.level_at(side, price), replay.timeline.size
    numbers = replay.log.queues.of_level(level) if level != MISSING else np.empty(0, np.int32)
    change, after = replay.log.effects["change"][numbers], step_end(replay, timeline.position_of_effect(numbers))
    position, size = after[last_of_each(after)], np.cumsum(change)[last_of_each(after)]
    flips = np.diff((size > 0).astype(np.int8), prepend=0, append=0)
    formed, gone = np.flatnonzero(flips > 0), np.flatnonzero(flips < 0)
    broke, stop = gone < len(position), np.append(position, last)[gone]
    end = np.where(broke, timeline.time_at(stop), replay.span[1])
    start = _counts_from(replay, timeline.time_at(position[formed]))
    real = (start <= end) & ((start < end) | (timeline.time_at(position[formed]) == start) | ~broke)
    first = np.where(start > timeline.time_at(position[formed]), replay.position_at(start - 1), position[formed])
    start, end, first, stop, broke = (values[real] for values in (start, end, first, stop, broke))
    rows = np.searchsorted(position, np.column_stack([first, stop]), "right")

    def left_by(term: Term) -> Any:
        total = np.append(0, np.cumsum(-change * (terms(replay)[numbers] == term)))
        shares = total[np.searchsorted(after, stop, "right")] - total[np.searchsorted(after, first, "right")]
        return optional(shares, np.full(len(shares), not replay.has_orders))

    columns = {
        "start": replay.instrument.timestamps(start),
        "end": replay.instrument.timestamps(end).where(broke),
        "limit": pd.array(["up" if side == BID else "down"] * len(start), "str"),
        "price": np.full(len(start), replay.instrument.to_currency(price)),
        "broke": broke,
        "duration": (end - start).view("m8[ns]"),
        "peak_qty": np.array([size[begin - 1 : finish].max() for begin, finish in rows], np.int64),
        "executed": left_by(Term.EXECUTED),
        "cancelled": left_by(Term.CANCELLED),
        "position": first,
        "end_position": optional(stop, ~broke),
        "degraded": replay.trust.degraded.overlaps(first, stop),
    }
    return pd.DataFrame(columns)


def _counts_from(replay: Replay, time: Array) -> Array:
    """From when shares that stand at a limit are a queue.

    In a call anyone may bid the limit just to go first, so those count only if they outlast it: into continuous
    trading, or past the close's last trade.
    """
    phases, never = replay.market.phases, np.iinfo(np.int64).max
    closed = replay.tape.time[-1:][phases.at(replay.tape.time[-1:]) == Phase.CLOSED]
    opens = np.concatenate([phases.start[phases.phase == Phase.CONTINUOUS], closed, [never]])
    following = opens[np.searchsorted(opens, time)]
    at_once = (phases.at(time) == Phase.CONTINUOUS) | (time >= closed.min(initial=never))
    return np.where(at_once, time, following)
