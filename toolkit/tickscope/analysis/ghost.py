"""What if an order had been there? A ghost order in the recorded market, which does not react to it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from tickscope.analysis.common import (
    continuous,
    counted,
    positive_number,
    price_text,
    step_end,
    time_text,
    whole_number,
)
from tickscope.analysis.ghost_queue import UNKNOWN, Ghost, Match, Path, fill, follow, sweep
from tickscope.analysis.quotes import mid, mid_after
from tickscope.analysis.spans import starts_stamp
from tickscope.analysis.sweeps import has_trades
from tickscope.engine import Moment, Replay, When, duration_of, frame, moment_of, optional
from tickscope.markets.admission import Admission
from tickscope.model import MISSING, Array, Kind, Phase

HORIZONS = ("1s", "10s", "1min", "5min")
_BEYOND_ANY_PRICE = 2**62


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

    The market does not react to it, but it gets only what a real order in its place could get. An order or a cancel
    that the exchange would refuse raises ValueError. What crosses the book sweeps it. The rest joins the back of its
    queue, and fills at its own limit (in an auction, at the auction's price) from each trade against a same-side order
    of lower priority, and from each opposite order that comes to rest at or through its price. `horizons` are those of
    the markout.
    """
    if not isinstance(side, str) or side.lower() not in ("buy", "sell"):
        raise ValueError(f'side must be "buy" or "sell", not {side!r}.')
    sign, qty = 1 if side.lower() == "buy" else -1, whole_number(qty, "qty")
    arrival = _between_orders(replay, moment_of(replay, at))
    ghost = _admit(replay, sign, price, qty, arrival, _end(replay, arrival, until))
    enters = ghost.start <= ghost.stop
    swept = fill(sweep(replay, ghost, ghost.start), qty) if enters and continuous(replay, ghost.start.time) else []
    left = qty - sum(match.qty for match in swept)
    path, waited, end = Path(*np.empty((2, 0), np.int64), UNKNOWN), [], ghost.stop
    if price is None or not left:
        end = ghost.start
    elif enters:
        path, waited = follow(replay, ghost, swept, qty)
    fills = _fills_table(replay, swept, waited)
    filled = int(fills["qty"].sum())
    if waited and filled == qty:
        end = Moment(waited[-1].time, int(step_end(replay, waited[-1].position)))
    status = "filled" if filled == qty else "open" if until is None and price is not None else "cancelled"
    if status == "cancelled" and price is not None and (reason := _admission(replay, end).refuse_cancel()):
        raise ValueError(f"The exchange would refuse the cancel at `until`: {reason}. Choose another time, or none.")

    currency = replay.instrument.to_currency
    cost = currency(sum(match.price * match.qty for match in swept))
    value = currency(sum(match.price * match.qty for match in swept + waited) / filled) if filled else np.nan
    before = mid(replay, np.array([ghost.start.position]))[0] if swept else np.nan
    result = WhatIf(
        side=side.lower(),
        price=None if price is None else currency(ghost.price),
        qty=qty,
        filled=filled,
        status=status,
        average_price=value,
        swept=qty - left,
        sweep_cost=cost,
        slippage=round(float(sign * (cost / max(qty - left, 1) - before)), 10),
        time=replay.instrument.timestamp(arrival.time),
        position=arrival.position,
        end=replay.instrument.timestamp(end.time),
        end_position=end.position,
        exact=replay.has_orders and end.position < path.estimated_from,
        degraded=bool(replay.trust.degraded.overlaps(arrival.position, end.position)),
        queue=_queue_table(replay, ghost._replace(stop=end), path, waited, left, by_step=True),
        queue_by_event=_queue_table(replay, ghost._replace(stop=end), path, waited, left, by_step=False),
        fills=fills,
        markout=_markout(replay, sign, swept + waited, horizons),
    )
    sentences = _sentences(replay, result, arrival)
    if ghost.start != arrival:
        until_when = f" until {time_text(replay.instrument.timestamp(ghost.start.time))}" if enters else ""
        sentences.insert(1, f"It is outside the price cage, so it is held off the book{until_when}.")
    return replace(result, sentences=tuple(sentences))


def _between_orders(replay: Replay, moment: Moment) -> Moment:
    """A ghost cannot come between an order and its fills, though it can come just ahead of an add."""
    timeline, stop = replay.timeline, int(step_end(replay, moment.position))
    first, last = timeline.events_at(np.array([moment.position, stop]))
    adds = np.flatnonzero(replay.events.kind[first:last] == Kind.ADD)
    position = int(timeline.position_after(first + adds[0])) - 1 if len(adds) else stop
    time = moment.time + starts_stamp(replay, moment)
    return Moment(max(time, int(timeline.time_at(position))) if position else time, position)


def _end(replay: Replay, arrival: Moment, until: When) -> Moment:
    """When the ghost is cancelled, or else the end of the data."""
    if until is None:
        return Moment(max(replay.span[1], arrival.time), replay.timeline.size)
    end = moment_of(replay, until)
    time = end.time + starts_stamp(replay, end)
    if time < arrival.time or step_end(replay, end.position) < arrival.position:
        raise ValueError("`until` comes before `at`.")
    return Moment(time, max(end.position, arrival.position))


def _admit(replay: Replay, sign: int, price: float | None, qty: int, arrival: Moment, end: Moment) -> Ghost:
    """The ghost as the exchange lets it in. A market order becomes one with a limit beyond every price."""
    market = _admission(replay, arrival)
    if price is None:
        if market.phase != Phase.CONTINUOUS or not len(replay.log.effects):
            raise ValueError("A market order needs continuous trading and a book to sweep. Give it a price.")
        reason, limit = market.refuse_market(sign, qty), sign * _BEYOND_ANY_PRICE
    else:
        limit = replay.instrument.to_units(positive_number(price, "price"))
        if limit >= _BEYOND_ANY_PRICE:
            raise ValueError(f"{price} is beyond the prices that this data can hold.")
        # Just ahead of what is left of a real order it stands in for that remainder, which may be an odd lot.
        step_began = replay.steps[np.searchsorted(replay.steps, arrival.position, "right") - 1]
        traded = int(replay.tape.qty[replay.tape.count_at(step_began) : replay.tape.count_at(arrival.position)].sum())
        reason = market.refuse_limit(sign, price, qty + traded) and market.refuse_limit(sign, price, qty)
    if reason:
        raise ValueError(f"The exchange would refuse this order: {reason}.")
    ghost = Ghost(sign, limit, arrival, end)
    return ghost._replace(start=_release(replay, ghost)) if price and market.outside_cage(sign, limit) else ghost


def _release(replay: Replay, ghost: Ghost) -> Moment:
    """When a ghost that is held outside the price cage enters the book: as the market nears it, or a call begins."""
    call = next(
        start for start, _ in replay.market.phases.spans(Phase.CLOSING_AUCTION, Phase.HALT) if start > ghost.start.time
    )
    latest = Moment(call, int(replay.position_at(call - 1)))
    steps = replay.steps[(replay.steps > ghost.start.position) & (replay.steps <= latest.position)]
    quotes, market = _quotes(replay, steps), _admission(replay, ghost.start)
    for row in np.flatnonzero(np.diff(quotes, axis=0, prepend=-1).any(axis=1)):
        bid, ask, last = quotes[row].tolist()
        if not market._replace(best_bid=bid, best_ask=ask, last_price=last).outside_cage(ghost.sign, ghost.price):
            return Moment(int(replay.timeline.time_at(steps[row])), int(steps[row]))
    return latest


def _admission(replay: Replay, moment: Moment) -> Admission:
    phase, quotes = Phase(replay.market.phases.at(moment.time)), _quotes(replay, np.array([moment.position]))[0]
    return Admission(replay.instrument, replay.market.rules, replay.market.limits, moment.time, phase, *quotes.tolist())


def _quotes(replay: Replay, position: Array) -> Array:
    """The best bid, the best ask and the last price at each position, in price units; 0 for none."""
    best = np.rint(np.nan_to_num(replay.depth(position, 1).price[:, :, 0]) * replay.instrument.price_scale)
    return np.column_stack([best.astype(np.int64), replay.auctions.reference_price(position)])


def _columns(matches: list[Match], *names: str) -> Array:
    return np.array([[getattr(match, name) for match in matches] for name in names], np.int64)


def _fills_table(replay: Replay, swept: list[Match], waited: list[Match]) -> pd.DataFrame:
    time, position, price, qty, against = _columns(swept + waited, "time", "position", "price", "qty", "against")
    columns = {
        "price": replay.instrument.to_currency(price),
        "qty": qty,
        "aggressive": np.arange(len(qty)) < len(swept),
        "against": optional(against, against == 0),
    }
    return frame(replay, time, position, columns)


def _queue_table(
    replay: Replay, ghost: Ghost, path: Path, fills: list[Match], size: int, by_step: bool
) -> pd.DataFrame:
    """A row as a ghost for `size` shares joins its queue, at each change, and at its end; none if it never rested."""
    (filled_at, qty), end = _columns(fills, "position", "qty"), ghost.stop
    changes = np.append(path.position[1:], filled_at)
    changes = np.minimum(step_end(replay, changes) if by_step else changes, end.position)
    position = np.union1d(changes, [ghost.start.position, end.position]) if len(path.position) else changes
    ahead = path.ahead[np.searchsorted(path.position, position, "right") - 1]
    done = np.append(0, np.cumsum(qty))[np.searchsorted(filled_at, position, "right")]
    time = np.maximum(replay.timeline.time_at(position), ghost.start.time)
    if len(time) > 1:
        time[-1] = end.time
    columns = {
        "price": np.full(len(done), replay.instrument.to_currency(ghost.price)),
        "remaining": size - done,
        "ahead": optional(ahead, ahead == UNKNOWN),
    }
    return frame(replay, time, position, columns)


def _markout(replay: Replay, sign: int, fills: list[Match], horizons: Sequence[str | dt.timedelta]) -> pd.DataFrame:
    """A row for each horizon, whose moment is that long after the last fill; no rows without a fill."""
    horizons = [horizons] if isinstance(horizons, str | dt.timedelta) else list(horizons)
    lengths = np.array([duration_of(horizon, "A horizon") for horizon in horizons], np.int64)
    if not fills:
        horizons, lengths = [], lengths[:0]
    time, units, qty = _columns(fills, "time", "price", "qty")
    price = replay.instrument.to_currency(units)
    mids = np.reshape([mid_after(replay, time, length) for length in lengths], (len(lengths), len(fills)))
    gain = sign * (mids - price)
    weight = np.where(np.isnan(gain), 0, qty)
    shares, total = weight.sum(axis=1), np.nansum(gain * weight, axis=1)
    with np.errstate(invalid="ignore"):
        columns = {"per_share": total / shares, "bps": 1e4 * total / (weight * price).sum(axis=1), "qty": shares}
    later = time.max(initial=0) + lengths
    table = frame(replay, later, replay.position_at(later), columns)
    table["degraded"] = replay.trust.degraded.overlaps(replay.position_at(time[:1]), table["position"].to_numpy())
    return table.set_axis(pd.Index([str(horizon) for horizon in horizons], name="horizon"))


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
    if (
        ghost.price is not None
        and replay.market.rules.limits
        and not replay.market.limits
        and not replay.instrument.prev_close
    ):
        said.append("Its price was not checked against the day's limits, which need load(..., prev_close=).")
    phase = Phase(replay.market.phases.at(arrival.time))
    if phase is not Phase.CONTINUOUS:
        said.append(f"It arrives outside continuous trading ({phase.label}), so it waits and sweeps nothing.")
    if ghost.degraded:
        said.append("Part of its life is degraded: a snapshot disagreed with the rebuild there.")
    return said
