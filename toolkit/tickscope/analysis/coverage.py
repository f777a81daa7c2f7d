"""What a day's data can show."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from tickscope.engine import Replay, Start
from tickscope.language import Message
from tickscope.model import MISSING, Array, flag


def has_book(replay: Replay) -> bool:
    return len(replay.log.effects) > 0


def has_trades(replay: Replay) -> bool:
    """Whether the tape holds real trades, not only what snapshots imply or rows that sum several."""
    return len(replay.tape.event) > 0 and bool(replay.tape.event[-1] != MISSING)


def has_aggregates(replay: Replay) -> bool:
    """Whether the tape's rows each sum several trades under one side, so that none is one trade or one order."""
    return bool(replay.events.has(flag.SUMMED).any())


def has_volume(replay: Replay) -> bool:
    """Whether the data would show how much traded."""
    return bool(replay.tape.qty.any()) or replay.has_orders or bool((replay.snapshots.volume != MISSING).any())


def has_aggressors(replay: Replay) -> bool:
    """Whether the data would say who started a trade. A day of orders in which nothing traded does."""
    return bool(replay.tape.side.any()) or (replay.has_orders and not has_trades(replay))


def snapshots_alone_until(replay: Replay) -> int:
    """Where the snapshots begin before the events, the last position that only they show; otherwise MISSING."""
    if replay.alignment.start is Start.OPEN or not replay.events.size or not replay.rebuilt:
        return MISSING
    return int(replay.timeline.position_after(0)) - 1 or MISSING


def limits_unknown(replay: Replay) -> bool:
    """Whether the instrument has price limits that the data does not give."""
    instrument = replay.instrument
    return bool(replay.market.rules.limits) and not (
        replay.market.limits or instrument.no_limit or instrument.prev_close
    )


def degraded_since(replay: Replay, position: Array, since: int = 0) -> Array:
    """For rows that each sum up what came after the row before: whether any of that is degraded."""
    return replay.trust.degraded.overlaps(np.minimum(np.append(since, position)[:-1] + 1, position), position)


def with_notes(table: pd.DataFrame, notes: list[str], looks_ahead: Sequence[str] = ()) -> pd.DataFrame:
    """A table that says in its `attrs` what its data could not show, and which columns depend on later events."""
    table.attrs |= {"notes": notes, "looks_ahead": list(looks_ahead)}
    return table


def notes_that_apply(notes: Mapping[Message, object]) -> list[str]:
    """The sentences whose condition holds."""
    return [note() for note, applies in notes.items() if applies]
