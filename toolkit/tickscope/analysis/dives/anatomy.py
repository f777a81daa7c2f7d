"""The anatomy of a dive: where the bids went, who sold, what came first and what recovered."""

from dataclasses import dataclass, field
from typing import TypeAlias, cast

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import end_of, positive_number, whole_number
from tickscope.analysis.dives.anatomy_text import cannot_show, describe
from tickscope.analysis.dives.dives import find_dives
from tickscope.analysis.dives.ledger import ledger
from tickscope.analysis.dives.precursors import signs_table
from tickscope.analysis.dives.recovery import recovery_table
from tickscope.analysis.dives.samples import Move, sample_around, series_table, usual_spacing
from tickscope.analysis.narrated import Narrated
from tickscope.analysis.steps import stamp_of, step_end
from tickscope.analysis.sweeps import find_sweeps
from tickscope.engine import Length, Moment, Replay, When, duration_of, frame, moment_of, optional, row_field
from tickscope.language import Message
from tickscope.model import MISSING, Kind
from tickscope.model.columns import count_below, count_up_to

Dive: TypeAlias = int | When | list[When]
"""A row of `day.dives()`, its number there, or a (start, end) pair of moments."""

_NO_SUCH_DIVE = Message(
    "This day has {count:,} {count:dive|dives}. Pass a row of day.dives(drop=...) or two times.",
    "当天共有 {count:,} 次跳水。请传入 day.dives(drop=...) 的一行，或起止两个时间。",
)
_NOT_A_DIVE = Message(
    "A dive is a row of day.dives(), its number there, or a (start, end) pair of moments.",
    "请传入 day.dives() 的一行、该行的序号，或 (起点, 终点) 两个时刻。",
)
_BACKWARDS = Message("This span ends before it starts.", "区间的终点早于起点。")
_NO_TRADES = Message("Nothing traded in this span, so it holds no dive.", "该区间内没有成交，也就没有跳水。")


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(Narrated):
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
    peers: pd.DataFrame | None = field(default=None, kw_only=True)
    """With `peers=`, each other symbol's `change` over the same span, the largest in the dive's direction first."""


def anatomy(
    replay: Replay,
    dive: Dive = 0,
    *,
    top: int = 10,
    every: Length | None = None,
    lead: Length = "1min",
    horizon: Length = "5min",
    levels: int = 5,
    surge: float = 2,
    share: float = 0.1,
) -> Anatomy:
    """Take a dive apart; `Day.anatomy` describes the arguments."""
    move, levels = _move(replay, dive), whole_number(levels, "levels")
    before, after = duration_of(lead, "lead"), duration_of(horizon, "horizon")
    spacing = usual_spacing(replay) if every is None else duration_of(every, "every")
    samples = sample_around(replay, move, spacing, max(before, after), levels)
    surge, share = positive_number(surge, "surge"), positive_number(share, "share")
    depth, by_price = ledger(replay, move)
    tables = {
        "sweeps": _sweeps(replay, move, whole_number(top, "top")),
        "signs": signs_table(replay, move, samples, before, surge, share),
        "recovery": recovery_table(replay, move, samples, before, after, levels),
        "series": series_table(replay, samples, move.start.time - before, move.end.time + after),
    }
    return Anatomy(
        direction="down" if move.sign > 0 else "up",
        start=replay.instrument.timestamp(move.start.time),
        trough=replay.instrument.timestamp(move.end.time),
        position=move.start.position,
        trough_position=move.end.position,
        start_price=replay.instrument.to_currency(move.start_price),
        trough_price=replay.instrument.to_currency(move.end_price),
        degraded=bool(replay.trust.degraded.overlaps(move.start.position, move.end.position)),
        depth=depth,
        levels=by_price,
        **tables,
        _sentences=describe(replay, move, tables, depth),
        _unknown=cannot_show(replay, move),
    )


def _move(replay: Replay, dive: Dive) -> Move:
    if isinstance(dive, int | np.integer):
        found = find_dives(replay)
        if not -len(found) <= dive < len(found):
            raise ValueError(_NO_SUCH_DIVE(count=len(found)))
        return _move(replay, found.iloc[dive])
    if isinstance(dive, list | tuple) and len(dive) == 2 and not hasattr(dive, "_fields"):
        start, end = (moment_of(replay, cast(When, each)) for each in dive)
    elif not isinstance(dive, list) and (trough := end_of(replay, dive)) is not None:
        # A dive that starts with a sweep keeps the sweep's stamp, though its position lies just before it.
        start, end = moment_of(replay, dive), trough
        start = start._replace(time=stamp_of(replay, start))
    else:
        raise TypeError(_NOT_A_DIVE())
    start, end = (moment._replace(position=int(step_end(replay, moment.position))) for moment in (start, end))
    if end < start:
        raise ValueError(_BACKWARDS())
    if replay.tape.count_at(start.position) == replay.tape.count_at(end.position):
        raise ValueError(_NO_TRADES())
    start_price = _price_at(replay, start, row_field(dive, "start_price"))
    end_price = _price_at(replay, end, row_field(dive, "trough_price"))
    return Move(-1 if end_price > start_price else 1, start, end, start_price, end_price)


def _price_at(replay: Replay, moment: Moment, stated: object) -> int:
    """The last price at a moment, or the one that a row states if it did trade here under that stamp.

    A dive may start or end inside a sweep, whose last price is then not the dive's.
    """
    tape = replay.tape
    under_stamp = tape.price[count_below(tape.time, moment.time) : count_up_to(tape.time, moment.time)]
    if isinstance(stated, float) and replay.instrument.to_units(stated) in under_stamp:
        return replay.instrument.to_units(stated)
    return int(tape.price[max(tape.count_at(moment.position) - 1, 0)])


def _sweeps(replay: Replay, move: Move, top: int) -> pd.DataFrame:
    tape, events, currency = replay.tape, replay.events, replay.instrument.to_currency
    found = find_sweeps(replay, move.prints(replay))
    # An aggregate is no one order, however large it is.
    theirs = np.flatnonzero((found.side == -move.sign) & (tape.event[found.first] != MISSING))
    largest = theirs[np.argsort(-found.qty[theirs], kind="stable")[:top]]
    first, last, order_id = found.first[largest], found.last[largest], found.order_id[largest]
    published = pd.Index(order_id).isin(events.id[events.of(Kind.ADD)])
    columns = {
        "order_id": optional(order_id, order_id == 0),
        "qty": replay.instrument.to_size(found.qty[largest]),
        "share": found.qty[largest] / max(found.qty[theirs].sum(), 1),
        "levels": found.levels[largest],
        "first_price": currency(tape.price[first]),
        "last_price": currency(tape.price[last]),
        "inferred": (order_id == 0) | ~published,
    }
    return frame(replay, tape.time[first], step_end(replay, tape.position[last]), columns)
