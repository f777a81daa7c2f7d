"""Where the bids in a dive's way went: a ledger that balances exactly."""

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_aggressors, has_book
from tickscope.analysis.dives.samples import Move
from tickscope.analysis.flow import Term, terms
from tickscope.analysis.steps import step_end
from tickscope.engine import Replay, frame, level_number, optional_sizes
from tickscope.model import Array

_COLUMNS = ["starting", *(term.name.lower() for term in Term), "ending"]


def ledger(replay: Replay, move: Move) -> tuple[pd.Series, pd.DataFrame]:
    """The ledger of the bids at or above the trough's price, in all and by price."""
    levels, tape, instrument = replay.log.levels, replay.tape, replay.instrument
    # Both ends are read from the book, and the terms between them from the effects.
    starting, ending = (replay.ladder(moment.position).levels["qty"] for moment in (move.start, move.end))
    sizes = np.vstack([starting, _terms_by_level(replay, move), ending])
    in_the_way = (levels["side"] == move.side) & (move.sign * (levels["price"] - move.end_price) >= 0)
    chosen = np.flatnonzero(in_the_way & sizes.any(axis=0))
    price, sizes, unknown, prints = levels["price"][chosen], sizes[:, chosen], _unknown(replay), move.prints(replay)
    furthest = np.maximum.accumulate(-move.sign * tape.price[prints])
    reached = prints.start + np.minimum(np.searchsorted(furthest, -move.sign * price), len(furthest) - 1)
    columns = {
        name: optional_sizes(instrument, sizes[k], np.full(len(price), unknown[k])) for k, name in enumerate(_COLUMNS)
    }
    position = step_end(replay, tape.position[reached])
    return (
        pd.Series(optional_sizes(instrument, sizes.sum(axis=1), unknown), _COLUMNS, name=str(instrument.unit)),
        frame(replay, tape.time[reached], position, {"price": instrument.to_currency(price), **columns}),
    )


def _terms_by_level(replay: Replay, move: Move) -> Array:
    """(terms, levels): the size of each `Term` on each level. What was executed or cancelled counts as positive."""
    log, tape, prints = replay.log, replay.tape, move.prints(replay)
    during = slice(*replay.timeline.effect_end[[move.start.position, move.end.position]])
    sums = np.zeros((len(Term), len(log.levels)), np.int64)
    np.add.at(sums, (terms(replay)[during], log.effects["level"][during]), log.effects["change"][during])
    if not replay.has_orders and has_book(replay):
        # A level's changes are net of everything, but the trades say how much of that was executed.
        theirs = tape.side[prints] == -move.sign
        level = level_number(len(log.prices), move.side, np.searchsorted(log.prices, tape.price[prints][theirs]))
        np.add.at(sums[Term.EXECUTED], level, -tape.qty[prints][theirs])
        sums[Term.UNEXPLAINED] -= sums[Term.EXECUTED]
    sums[[Term.EXECUTED, Term.CANCELLED]] *= -1
    return sums


def _unknown(replay: Replay) -> Array:
    """Which columns this data cannot give."""
    lacking = [] if replay.has_orders else ["added", "cancelled", *([] if has_aggressors(replay) else ["executed"])]
    return np.isin(_COLUMNS, lacking if has_book(replay) else _COLUMNS)
