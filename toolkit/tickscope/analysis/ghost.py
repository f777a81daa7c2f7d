"""What if an order had been there? A ghost order in the recorded market, which does not react to it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from tickscope.analysis.common import (
    continuous,
    counted,
    last_of_each,
    positive_number,
    price_text,
    step_end,
    time_text,
    whole_number,
)
from tickscope.analysis.flow import ids_of
from tickscope.analysis.ghost_queue import UNKNOWN, Fills, Ghost, Path, follow
from tickscope.analysis.quotes import mid, mid_after
from tickscope.analysis.sweeps import has_trades
from tickscope.engine import Moment, Replay, When, duration_of, frame, moment_of, optional
from tickscope.model import ASK, BID, MISSING, Kind, Phase

HORIZONS = ("1s", "10s", "1min", "5min")


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """A ghost order's fate. As a moment, for `day.book` or `case.note`, it is the ghost's arrival."""

    side: str
    price: float | None
    """Its limit; None for a market order."""
    qty: int
    filled: int
    status: str
    """filled, cancelled (at `until`, or the rest of a market order) or open (at the end of the data)."""
    average_price: float
    swept: int
    """Shares that it took on arrival."""
    sweep_cost: float
    """What those were worth, in currency."""
    slippage: float
    """How much worse than the mid on arrival their average price was, per share; NaN without a sweep or a mid."""
    time: pd.Timestamp
    position: int
    end: pd.Timestamp
    end_position: int
    exact: bool
    """False where the data lacks the queue's orders. Then `ahead` is an upper bound and the fills an estimate."""
    degraded: bool
    queue: pd.DataFrame
    """Its arrival and each later change while it rested: `price`, `remaining` and the shares `ahead` at its price."""
    queue_by_event: pd.DataFrame
    """As `queue`, which has one row for a whole step, but with a row for each event inside a step."""
    fills: pd.DataFrame
    """`time`, `price`, `qty`, `aggressive`, and the resting order that it traded `against` or took the place of."""
    markout: pd.DataFrame
    """By horizon: how far the mid had moved in its favour since each fill, `per_share` and in `bps`, over `qty`."""
    sentences: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return "\n".join(self.sentences)


def what_if(
    replay: Replay,
    side: Literal["buy", "sell"],
    price: float | None,
    qty: int,
    at: When,
    *,
    until: When = None,
    horizons: Sequence[str | dt.timedelta] = HORIZONS,
) -> WhatIf:
    """Place a ghost order just after the moment `at`, and cancel it at `until`. A `price` of None is a market order.

    What crosses the book sweeps it. The rest joins the back of its queue and fills from each recorded trade against
    a same-side resting order of lower priority. `horizons` are those of the markout.
    """
    if not isinstance(side, str) or side.lower() not in ("buy", "sell"):
        raise ValueError(f'side must be "buy" or "sell", not {side!r}.')
    sign, qty, limit = 1 if side.lower() == "buy" else -1, whole_number(qty, "qty"), _limit(replay, price)
    arrival = _arrival(replay, moment_of(replay, at))
    last = Moment(max(replay.span[1], arrival.time), replay.timeline.size)
    end = last if until is None else moment_of(replay, until)
    if until is not None and (end.time < arrival.time or step_end(replay, end.position) < arrival.position):
        raise ValueError("`until` comes before `at`.")
    end = Moment(end.time, max(end.position, arrival.position))
    trading = continuous(replay, arrival.time)
    if limit is None and not (trading and len(replay.log.effects)):
        raise ValueError("A market order needs continuous trading and a book to sweep. Give it a price.")
    swept = _sweep(replay, sign, limit, qty, arrival.position) if trading else Fills.none()
    left = qty - int(swept.qty.sum())
    path, waited = Path(swept.position[:0], swept.qty[:0], replay.has_orders), Fills.none()
    if left and limit is not None:
        path, waited = follow(replay, Ghost(sign, limit, arrival.position, end.position), left)
    filled = int(swept.qty.sum() + waited.qty.sum())
    if not len(path.position):
        end = arrival
    elif filled == qty:
        end = Moment(int(replay.timeline.time_at(waited.position[-1])), int(step_end(replay, waited.position[-1])))

    fills, currency = swept.then(waited), replay.instrument.to_currency
    time, paid = np.maximum(replay.timeline.time_at(fills.position), arrival.time), currency(fills.price)
    aggressive = np.arange(len(paid)) < len(swept.qty)
    against = optional(fills.against, fills.against == 0)
    columns = {"price": paid, "qty": fills.qty, "aggressive": aggressive, "against": against}
    cost = float(currency(swept.price @ swept.qty.astype(float)))
    before = mid(replay, np.array([arrival.position]))[0] if left < qty else np.nan
    result = WhatIf(
        side=side.lower(),
        price=None if limit is None else currency(limit),
        qty=qty,
        filled=filled,
        status="filled" if filled == qty else "open" if until is None and limit is not None else "cancelled",
        average_price=float(currency(fills.price @ fills.qty.astype(float) / filled)) if filled else np.nan,
        swept=qty - left,
        sweep_cost=cost,
        slippage=round(float(sign * (cost / max(qty - left, 1) - before)), 10),
        time=replay.instrument.timestamp(arrival.time),
        position=arrival.position,
        end=replay.instrument.timestamp(end.time),
        end_position=end.position,
        exact=path.exact,
        degraded=bool(replay.trust.degraded.overlaps(arrival.position, end.position)),
        queue=_queue_table(replay, path, waited, left, currency(limit or 0), arrival, end, by_step=True),
        queue_by_event=_queue_table(replay, path, waited, left, currency(limit or 0), arrival, end, by_step=False),
        fills=frame(replay, time, fills.position, columns),
        markout=_markout(replay, sign, time, paid, fills.qty, horizons),
    )
    return WhatIf(**{**vars(result), "sentences": tuple(_sentences(replay, result, arrival))})


def _limit(replay: Replay, price: float | None) -> int | None:
    if price is None:
        return None
    limit, currency = replay.instrument.to_units(positive_number(price, "price")), replay.instrument.to_currency
    if replay.market.rules.tick and limit % replay.market.tick:
        raise ValueError(f"The exchange would refuse {price}: prices move in steps of {replay.market.rules.tick}.")
    if replay.market.limits and not replay.market.limits[0] <= limit <= replay.market.limits[1]:
        low, high = (price_text(replay, currency(each)) for each in replay.market.limits)
        raise ValueError(f"The exchange would refuse {price}: today's limits are {low} and {high}.")
    if not 0 < limit < 2**62:
        raise ValueError(f"{price} is beyond the prices that this data can hold.")
    return limit


def _arrival(replay: Replay, moment: Moment) -> Moment:
    """A ghost cannot come between an order and its fills, though it can come just ahead of an add."""
    timeline, stop = replay.timeline, int(step_end(replay, moment.position))
    first, last = timeline.events_at(np.array([moment.position, stop]))
    adds = np.flatnonzero(replay.events.kind[first:last] == Kind.ADD)
    position = int(timeline.position_after(first + adds[0])) - 1 if len(adds) else stop
    return Moment(max(moment.time, int(timeline.time_at(position))) if position else moment.time, position)


def _sweep(replay: Replay, sign: int, limit: int | None, qty: int, position: int) -> Fills:
    """Take from the other side, order by order, as far as the limit allows."""
    other = ASK if sign > 0 else BID
    levels = replay.ladder(position).side(other)
    levels = levels if limit is None else levels[sign * (limit - levels["price"]) >= 0]
    parts = [Fills.none()]
    for price in levels["price"][: np.searchsorted(np.cumsum(levels["qty"]), qty) + 1]:
        orders, sizes = replay.log.queues.queue(replay.log.level_at(other, price), replay.timeline.effect_end[position])
        parts.append(Fills(np.full(len(sizes), position), np.full(len(sizes), price), sizes, ids_of(replay, orders)))
    return Fills(*map(np.concatenate, zip(*parts, strict=True))).up_to(qty)


def _queue_table(
    replay: Replay, path: Path, fills: Fills, size: int, price: float, arrival: Moment, end: Moment, by_step: bool
) -> pd.DataFrame:
    changes = np.sort(np.append(path.position[1:], fills.position))
    changes = changes[changes <= end.position]
    position = np.concatenate([path.position[:1], step_end(replay, changes) if by_step else changes])
    position = np.append(position, [end.position][: len(position)]).astype(np.int64)
    position = np.minimum(position, end.position)
    position = position[last_of_each(position)]
    ahead = path.ahead[np.searchsorted(path.position, position, "right") - 1]
    done = np.append(0, np.cumsum(fills.qty))[np.searchsorted(fills.position, position, "right")]
    time = np.maximum(replay.timeline.time_at(position), arrival.time)
    time[1:][-1:] = end.time
    columns = {"price": np.full(len(done), price), "remaining": size - done, "ahead": optional(ahead, ahead == UNKNOWN)}
    return frame(replay, time, position, columns)


def _markout(
    replay: Replay, sign: int, time: np.ndarray, price: np.ndarray, qty: np.ndarray, horizons: Sequence[object]
) -> pd.DataFrame:
    """Each row's moment is its horizon after the last fill."""
    horizons = [horizons] if isinstance(horizons, str | dt.timedelta) else list(horizons)
    lengths = np.array([duration_of(horizon, "A horizon") for horizon in horizons], np.int64)[: len(time) and None]
    gain = sign * (
        np.array([mid_after(replay, time, length) for length in lengths]).reshape(-1, len(time) or 1) - price
    )
    weight = np.where(np.isnan(gain), 0, qty)
    shares, total = weight.sum(axis=1), np.nansum(gain * weight, axis=1)
    with np.errstate(invalid="ignore"):
        columns = {"per_share": total / shares, "bps": 1e4 * total / (weight * price).sum(axis=1), "qty": shares}
    later = time.max(initial=0) + lengths
    table = frame(replay, later, replay.position_at(later), columns)
    table["degraded"] = replay.trust.degraded.overlaps(replay.position_at(time[:1]), table["position"].to_numpy())
    return table.set_axis(pd.Index([str(horizon) for horizon in horizons][: len(table)], name="horizon"))


def _sentences(replay: Replay, ghost: WhatIf, arrival: Moment) -> list[str]:
    limit = "at market" if ghost.price is None else f"at {price_text(replay, ghost.price)}"
    said = [f"A ghost order to {ghost.side} {counted(ghost.qty, 'share')} {limit} arrives at {time_text(ghost.time)}."]
    if ghost.swept:
        levels = counted(ghost.fills["price"][ghost.fills["aggressive"]].nunique(), "level")
        average = price_text(replay, ghost.sweep_cost / ghost.swept, 2)
        slip = f"{price_text(replay, ghost.slippage, 2)} a share worse than the mid"
        slip = "with no mid to compare, as the book is one-sided" if np.isnan(ghost.slippage) else slip
        shares = counted(ghost.swept, "share")
        said.append(f"It sweeps {shares} from {levels} for {ghost.sweep_cost:,.2f}: {average} on average, {slip}.")
    if len(ghost.queue):
        ahead, most = ghost.queue["ahead"].iloc[0], "" if ghost.exact else "at most "
        place = "an unknown number of shares" if pd.isna(ahead) else ahead and most + counted(ahead, "share")
        who = "The rest" if ghost.swept else "It"
        said.append(f"{who} joins the queue {f'behind {place}' if place else 'at its head'}.")
    average = f" at {price_text(replay, ghost.average_price, 2)} on average" if ghost.filled else ""
    part = f"{counted(ghost.filled, 'share')} filled{average}" if ghost.filled else "nothing filled"
    endings = {
        "filled": f"It is filled by {time_text(ghost.end)}{average}.",
        "cancelled": f"It is cancelled at {time_text(ghost.end)} with {part}.",
        "open": f"It is still open at the end of the data, with {part}.",
    }
    said += [endings[ghost.status], "The market does not react to it: every recorded order and trade stays as it was."]
    return said + _caveats(replay, ghost, arrival)


def _caveats(replay: Replay, ghost: WhatIf, arrival: Moment) -> list[str]:
    said = []
    if not len(replay.log.effects):
        said.append("This data has no book, so the ghost fills only from trades through its price.")
    elif not replay.has_orders and has_trades(replay):
        said.append(
            "This data has no orders: the ghost meets the last snapshot's levels, and fills from trades through its "
            "price, or at it once all that was shown there has traded."
        )
    elif not replay.has_orders:
        said.append(
            "This data has only snapshots: the ghost meets the last one's levels, and fills from an interval's volume "
            "when the last price is through its own. Take that as a rough estimate."
        )
    elif not ghost.exact:
        said.append("Its level is known only as a total, so cancels there are taken to come from behind it.")
    if replay.has_orders and (replay.alignment.base != MISSING or replay.alignment.start != "open"):
        said.append("This data starts late, so orders from before its start may be missing from the book.")
    phase = Phase(replay.market.phases.at(arrival.time))
    if phase is not Phase.CONTINUOUS:
        said.append(f"It arrives outside continuous trading ({phase.label}), so it waits and sweeps nothing.")
    if ghost.degraded:
        said.append("Part of its life is degraded: a snapshot disagreed with the rebuild there.")
    return said
