"""What if an order had been there? A ghost order in the recorded market, which does not react to it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import size_units
from tickscope.analysis.coverage import has_book, has_trades, limits_unknown
from tickscope.analysis.orders.ghost import Ghost, Match, admission_at, admit, arrival_at, fill, sweep, total_size
from tickscope.analysis.orders.ghost_queue import UNKNOWN, QueuePath, follow
from tickscope.analysis.quotes import mid, mid_after
from tickscope.analysis.steps import running_total, step_end
from tickscope.analysis.text import amount_text, counted, price_text, time_text
from tickscope.engine import Length, Moment, Replay, Start, When, duration_of, frame, optional, optional_sizes
from tickscope.model import Array, Phase


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """A ghost order's fate. As a moment, for `day.book` or `case.note`, it is the ghost's arrival."""

    side: str
    price: float | None
    """Its limit; None for a market order."""
    qty: float
    filled: float
    status: str
    """filled, cancelled (at `until`, or the rest of a market order) or open (at the end of the data)."""
    average_price: float
    swept: float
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
    qty: float,
    at: When,
    *,
    until: When | None,
    horizons: Sequence[Length],
) -> WhatIf:
    """Place a ghost order; `Day.what_if` gives its rules."""
    if not isinstance(side, str) or side.lower() not in ("buy", "sell"):
        raise ValueError(f'side must be "buy" or "sell", not {side!r}.')
    instrument, sign, size = replay.instrument, 1 if side.lower() == "buy" else -1, size_units(replay, qty, "qty")
    arrival = arrival_at(replay, at)
    ghost = admit(replay, sign, price, size, arrival, until)
    enters = ghost.start <= ghost.stop
    trading = replay.market.phases.at(ghost.start.time) == Phase.CONTINUOUS
    swept = fill(sweep(replay, ghost, ghost.start), size) if enters and trading else []
    left = size - total_size(swept)
    path, end, waited = QueuePath.none(), ghost.stop, list[Match]()
    if price is None or not left:
        end = ghost.start
    elif enters:
        path, waited = follow(replay, ghost, swept, size)
    filled = total_size(swept + waited)
    if waited and filled == size:
        end = Moment(waited[-1].time, int(step_end(replay, waited[-1].position)))
    status = "filled" if filled == size else "open" if until is None and price is not None else "cancelled"
    if status == "cancelled" and price is not None and (reason := admission_at(replay, end).refuse_cancel()):
        raise ValueError(f"The exchange would refuse the cancel at `until`: {reason}. Choose another time, or none.")

    slippage = _average_price(replay, swept) - mid(replay, np.array([ghost.start.position]))[0]
    result = WhatIf(
        side=side.lower(),
        price=None if price is None else instrument.to_currency(ghost.price),
        qty=instrument.to_size(size),
        filled=instrument.to_size(filled),
        status=status,
        average_price=_average_price(replay, swept + waited),
        swept=instrument.to_size(size - left),
        sweep_cost=round(math.fsum(instrument.value(match.price, match.qty) for match in swept), 8),
        slippage=round(float(sign * slippage), 10),
        time=instrument.timestamp(arrival.time),
        position=arrival.position,
        end=instrument.timestamp(end.time),
        end_position=end.position,
        exact=replay.has_orders and end.position < path.estimated_from,
        degraded=bool(replay.trust.degraded.overlaps(arrival.position, end.position)),
        queue=_queue_table(replay, ghost._replace(stop=end), path, waited, left, by_step=True),
        queue_by_event=_queue_table(replay, ghost._replace(stop=end), path, waited, left, by_step=False),
        fills=_fills_table(replay, swept, waited),
        markout=_markout(replay, sign, swept + waited, horizons),
    )
    return replace(result, sentences=tuple(_sentences(replay, result, ghost) + _caveats(replay, result, arrival)))


def _average_price(replay: Replay, fills: list[Match]) -> float:
    paid = sum(int(match.price) * int(match.qty) for match in fills)
    return paid / (total_size(fills) * replay.instrument.price_scale) if fills else np.nan


def _columns(matches: list[Match], *names: str) -> Array:
    return np.array([[getattr(match, name) for match in matches] for name in names], np.int64)


def _fills_table(replay: Replay, swept: list[Match], waited: list[Match]) -> pd.DataFrame:
    time, position, price, qty, against = _columns(swept + waited, "time", "position", "price", "qty", "against")
    columns = {
        "price": replay.instrument.to_currency(price),
        "qty": replay.instrument.to_size(qty),
        "aggressive": np.arange(len(qty)) < len(swept),
        "against": optional(against, against == 0),
    }
    return frame(replay, time, position, columns)


def _queue_table(
    replay: Replay, ghost: Ghost, path: QueuePath, fills: list[Match], size: int, by_step: bool
) -> pd.DataFrame:
    """A row as a ghost for `size` shares joins its queue, at each change, and at its end; none if it never rested."""
    (filled_at, qty), end = _columns(fills, "position", "qty"), ghost.stop
    changes = np.append(path.position[1:], filled_at)
    changes = np.minimum(step_end(replay, changes) if by_step else changes, end.position)
    position = np.union1d(changes, [ghost.start.position, end.position]) if len(path.position) else changes
    ahead = path.ahead[np.searchsorted(path.position, position, "right") - 1]
    done = running_total(qty)[np.searchsorted(filled_at, position, "right")]
    time = np.maximum(replay.timeline.time_at(position), ghost.start.time)
    if len(time) > 1:
        time[-1] = end.time
    columns = {
        "price": np.full(len(done), replay.instrument.to_currency(ghost.price)),
        "remaining": replay.instrument.to_size(size - done),
        "ahead": optional_sizes(replay.instrument, ahead, ahead == UNKNOWN),
    }
    return frame(replay, time, position, columns)


def _markout(replay: Replay, sign: int, fills: list[Match], horizons: Sequence[Length]) -> pd.DataFrame:
    """A row for each horizon, whose moment is that long after the last fill; no rows without a fill."""
    horizons = [horizons] if isinstance(horizons, Length) else list(horizons)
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
        columns = {"per_share": total / shares, "bps": 1e4 * total / (weight * price).sum(axis=1)}
    columns["qty"] = replay.instrument.to_size(shares)
    later = time.max(initial=0) + lengths
    table = frame(replay, later, replay.position_at(later), columns)
    table["degraded"] = replay.trust.degraded.overlaps(replay.position_at(time[:1]), table["position"].to_numpy())
    return table.set_axis(pd.Index([str(horizon) for horizon in horizons], name="horizon"))


def _sentences(replay: Replay, ghost: WhatIf, admitted: Ghost) -> list[str]:
    limit = "at market" if ghost.price is None else f"at {price_text(replay, ghost.price)}"
    order, unit = f"{ghost.side} {amount_text(replay, ghost.qty)} {limit}", replay.instrument.unit
    said = [f"A ghost order to {order} arrives at {time_text(ghost.time)}."]
    if admitted.start.position != ghost.position:
        entry = time_text(replay.instrument.timestamp(min(admitted.start, admitted.stop).time))
        said.append(f"It is outside the price cage, so it is held off the book until {entry}.")
    if ghost.swept:
        taken = ghost.fills[ghost.fills["aggressive"]]
        levels = counted(taken["price"].nunique(), "level")
        average = price_text(replay, np.average(taken["price"], weights=taken["qty"]), 2)
        slip = f"{price_text(replay, ghost.slippage, 2)} a {unit.removesuffix('s')} worse than the mid"
        if np.isnan(ghost.slippage):
            slip = "with no mid to compare, as the book is one-sided"
        shares = amount_text(replay, ghost.swept)
        said.append(f"It sweeps {shares} from {levels} for {ghost.sweep_cost:,.2f}: {average} on average, {slip}.")
    if len(ghost.queue):
        ahead, most = ghost.queue["ahead"].iloc[0], "" if ghost.exact else "at most "
        if pd.isna(ahead):
            place = f"behind an unknown number of {unit}"
        else:
            place = f"behind {most}{amount_text(replay, ahead)}" if ahead else "at its head"
        said.append(f"{'The rest' if ghost.swept else 'It'} joins the queue {place}.")
    average = f" at {price_text(replay, ghost.average_price, 2)} on average" if ghost.filled else ""
    part = f"{amount_text(replay, ghost.filled)} filled{average}" if ghost.filled else "nothing filled"
    endings = {
        "filled": f"It is filled by {time_text(ghost.end)}{average}.",
        "cancelled": f"It is cancelled at {time_text(ghost.end)} with {part}.",
        "open": f"It is still open at the end of the data, with {part}.",
    }
    return [*said, endings[ghost.status]]


def _caveats(replay: Replay, ghost: WhatIf, arrival: Moment) -> list[str]:
    said = ["The market does not react to it: every recorded order and trade stays as it was."]
    if not has_book(replay):
        said.append("This data has no book, so the ghost fills only from trades through its price.")
    elif not replay.rebuilt and has_trades(replay):
        said.append(
            "This data has no orders: the ghost meets the last snapshot's levels, and fills from trades through its "
            "price, or at it once all that was shown there has traded."
        )
    elif not replay.rebuilt:
        said.append(
            "This data has only snapshots: the ghost meets the last one's levels, and fills from an interval's volume "
            "when the last price is through its own. Take that as a rough estimate."
        )
    elif not ghost.exact:
        said.append("Its level is known only as a total, so cancels there are taken to come from behind it.")
    if replay.has_orders and replay.alignment.start is not Start.OPEN:
        said.append("This data starts late, so orders from before its start may be missing from the book.")
    if ghost.price is not None and limits_unknown(replay):
        said.append("Its price was not checked against the day's limits, which need load(..., prev_close=).")
    phase = Phase(replay.market.phases.at(arrival.time))
    if phase is not Phase.CONTINUOUS:
        said.append(f"It arrives outside continuous trading ({phase.label}), so it waits and sweeps nothing.")
    if ghost.degraded:
        said.append("Part of its life is degraded: a snapshot disagreed with the rebuild there.")
    return said
