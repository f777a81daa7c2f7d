"""The anatomy of a dive: where the bids went, who sold, what came first and what recovered."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from tickscope.analysis.account import Parts, describe
from tickscope.analysis.common import counted, positive_number, step_end, whole_number
from tickscope.analysis.falls import Length, dives
from tickscope.analysis.flow import Term, terms
from tickscope.analysis.signs import Move, recovery_table, sample, series_table, signs_table, usual_spacing
from tickscope.analysis.spans import end_of, field, starts_stamp
from tickscope.analysis.sweeps import find_sweeps, has_aggressors
from tickscope.engine import Moment, Replay, duration_of, frame, level_number, moment_of, optional
from tickscope.model import ASK, BID, Kind

LEDGER = ["starting", "added", "executed", "cancelled", "repaired", "unexplained", "ending"]


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy:
    """What happened in a dive, not why. For a spike, read offers for bids and buying for selling."""

    direction: str
    start: pd.Timestamp
    trough: pd.Timestamp
    position: int
    trough_position: int
    start_price: float
    trough_price: float
    degraded: bool
    depth: pd.Series
    """Bid shares at or above the trough's price: starting + added - executed - cancelled + repaired + unexplained =
    ending. A term that the data cannot show is missing, and its shares are in `unexplained`."""
    levels: pd.DataFrame
    """The same for each `price`, best first. `time` is when trading first reached it."""
    sweeps: pd.DataFrame
    """The largest sell orders: `order_id`, `qty`, `share` of the selling, `levels` taken, prices and `inferred`."""
    signs: pd.DataFrame
    """Offers piling up, bids being pulled and heavy selling, earliest first: whether each was `seen`, and when."""
    recovery: pd.DataFrame
    """Price, spread and bid depth `before`, `at_trough` and `after`, and the `time` at which each had `recovered`."""
    series: pd.DataFrame
    """Price, spread, depth, and shares `traded` by sellers and `pulled` by bidders, around the dive."""
    sentences: tuple[str, ...]
    unknown: tuple[str, ...]
    """What this data cannot show."""

    def __repr__(self) -> str:
        return "\n".join(self.sentences + self.unknown)


def anatomy(
    replay: Replay,
    dive: Any = 0,
    *,
    top: int = 10,
    every: Length | None = None,
    lead: Length = "1min",
    horizon: Length = "5min",
    levels: int = 5,
    surge: float = 2,
    share: float = 0.1,
) -> Anatomy:
    """Take a dive apart: a row of `day.dives()`, its number there, or any (start, end) pair of moments.

    `top` sweeps are listed. Signs are sought from `lead` before the dive in steps of `every` (a second, or the time
    between snapshots where there are no orders), and count at `surge` times their usual size; a burst of selling or
    cancels must also be that `share` of both together. Recovery is followed for `horizon`. Depth, outside the ledger,
    is that of the best `levels`.
    """
    move, levels = _move(replay, dive), whole_number(levels, "levels")
    before, after = duration_of(lead, "lead"), duration_of(horizon, "horizon")
    spacing = usual_spacing(replay) if every is None else duration_of(every, "every")
    samples = sample(replay, move, spacing, max(before, after), levels)
    ledger = _ledger(replay, move)
    parts = Parts(
        depth=ledger[LEDGER].sum(min_count=0).astype("Int64").mask(_unknown_terms(replay)).rename("shares"),
        levels=ledger,
        sweeps=_sweeps(replay, move, whole_number(top, "top")),
        signs=signs_table(
            replay, move, samples, before, positive_number(surge, "surge"), positive_number(share, "share")
        ),
        recovery=recovery_table(replay, move, samples, before, after, levels),
        series=series_table(replay, samples, move.start.time - before, move.end.time + after),
    )
    sentences, unknown = describe(replay, move, parts)
    return Anatomy(
        direction="down" if move.sign > 0 else "up",
        start=replay.instrument.timestamp(move.start.time),
        trough=replay.instrument.timestamp(move.end.time),
        position=move.start.position,
        trough_position=move.end.position,
        start_price=replay.instrument.to_currency(move.start_price),
        trough_price=replay.instrument.to_currency(move.end_price),
        degraded=bool(replay.trust.degraded.overlaps(move.start.position, move.end.position)),
        **parts._asdict(),
        sentences=tuple(sentences),
        unknown=tuple(unknown),
    )


def _move(replay: Replay, dive: Any) -> Move:
    if isinstance(dive, Integral):
        found = dives(replay)
        if not -len(found) <= int(dive) < len(found):
            raise ValueError(
                f"This day has {counted(len(found), 'dive')}. Pass a row of day.dives(drop=...) or two times."
            )
        dive = found.iloc[int(dive)]
    if isinstance(dive, list | tuple) and len(dive) == 2 and not hasattr(dive, "_fields"):
        start, end = moment_of(replay, dive[0]), moment_of(replay, dive[1])
    else:
        start, ending = moment_of(replay, dive), end_of(replay, dive)
        if ending is None:
            raise TypeError("A dive is a row of day.dives(), its number there, or a (start, end) pair of moments.")
        # A dive that starts with a sweep keeps the sweep's stamp, though its position lies just before it.
        start, end = start._replace(time=start.time + starts_stamp(replay, start)), ending
    start, end = (moment._replace(position=int(step_end(replay, moment.position))) for moment in (start, end))
    if end < start:
        raise ValueError("This span ends before it starts.")
    first, stop = replay.tape.count_at([start.position, end.position])
    if first == stop:
        raise ValueError("Nothing traded in this span, so it holds no dive.")
    start_price, end_price = _start_price(replay, dive, start), int(replay.tape.price[stop - 1])
    return Move(-1 if end_price > start_price else 1, start, end, start_price, end_price)


def _start_price(replay: Replay, dive: Any, start: Moment) -> int:
    """The last price at the start. A dive that begins with a sweep starts at a price of that same stamp instead."""
    tape, stated = replay.tape, field(dive, "start_price")
    under_stamp = tape.price[np.searchsorted(tape.time, start.time) : np.searchsorted(tape.time, start.time, "right")]
    if stated is not None and replay.instrument.to_units(stated) in under_stamp:
        return replay.instrument.to_units(stated)
    return int(tape.price[max(tape.count_at(start.position) - 1, 0)])


def _unknown_terms(replay: Replay) -> np.ndarray:
    """Which terms of the ledger this data cannot give."""
    lacking = [] if replay.has_orders else ["added", "cancelled", *([] if has_aggressors(replay) else ["executed"])]
    return np.isin(LEDGER, lacking if len(replay.log.effects) else LEDGER)


def _ledger(replay: Replay, move: Move) -> pd.DataFrame:
    """Both ends are read from the book, and the terms between them from the effects."""
    levels, tape, start, end = replay.log.levels, replay.tape, move.start.position, move.end.position
    first, stop = replay.timeline.effect_end[[start, end]]
    effects, prints = replay.log.effects[first:stop], slice(*tape.count_at([start, end]))
    sums = np.zeros((len(Term), len(levels)), np.int64)
    np.add.at(
        sums.ravel(), terms(replay)[first:stop].astype(np.int64) * len(levels) + effects["level"], effects["change"]
    )
    if not replay.has_orders and len(replay.log.effects):
        # The snapshots' changes are net of everything, but trades say how much of that was executed.
        taken, rank = (
            tape.qty[prints] * (tape.side[prints] == -move.sign),
            np.searchsorted(replay.log.prices, tape.price[prints]),
        )
        level = level_number(len(replay.log.prices), BID if move.sign > 0 else ASK, rank)
        np.add.at(sums[Term.EXECUTED], level, -taken)
        sums[Term.UNEXPLAINED] -= sums[Term.EXECUTED]
    sums[[Term.EXECUTED, Term.CANCELLED]] *= -1
    rows = np.vstack([replay.ladder(start).levels["qty"], sums, replay.ladder(end).levels["qty"]])
    in_band = (levels["side"] == move.side) & (move.sign * (levels["price"] - move.end_price) >= 0)
    chosen = np.flatnonzero(in_band & rows.any(axis=0))
    price = levels["price"][chosen]
    furthest = np.maximum.accumulate(-move.sign * tape.price[prints])
    reached = np.minimum(np.searchsorted(furthest, -move.sign * price), len(furthest) - 1)
    columns: dict[str, Any] = {"price": replay.instrument.to_currency(price)}
    for name, values, unknown in zip(LEDGER, rows[:, chosen], _unknown_terms(replay), strict=True):
        columns[name] = optional(values, np.full(len(values), unknown))
    return frame(replay, tape.time[prints][reached], step_end(replay, tape.position[prints][reached]), columns)


def _sweeps(replay: Replay, move: Move, top: int) -> pd.DataFrame:
    tape, events, currency = replay.tape, replay.events, replay.instrument.to_currency
    found = find_sweeps(replay, *tape.count_at([move.start.position, move.end.position]))
    theirs = np.flatnonzero(found.side == -move.sign)
    largest = theirs[np.argsort(-found.qty[theirs], kind="stable")[:top]]
    first, last, order_id = found.first[largest], found.last[largest], found.order_id[largest]
    published = pd.Index(events.id[events.of(Kind.ADD)])
    columns = {
        "order_id": optional(order_id, order_id == 0),
        "qty": found.qty[largest],
        "share": found.qty[largest] / max(found.qty[theirs].sum(), 1),
        "levels": found.levels[largest],
        "first_price": currency(tape.price[first]),
        "last_price": currency(tape.price[last]),
        "inferred": (order_id == 0) | ~np.isin(order_id, published[published.isin(order_id)]),
    }
    return frame(replay, tape.time[first], step_end(replay, tape.position[last]), columns)
