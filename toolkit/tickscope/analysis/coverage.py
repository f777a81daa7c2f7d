"""What a day's data can show."""

import pandas as pd

from tickscope.engine import Replay
from tickscope.model import MISSING


def has_book(replay: Replay) -> bool:
    return len(replay.log.effects) > 0


def has_trades(replay: Replay) -> bool:
    """Whether the tape holds real trades, not only what snapshots imply."""
    return len(replay.tape.event) > 0 and bool(replay.tape.event[-1] != MISSING)


def has_volume(replay: Replay) -> bool:
    """Whether the data would show how much traded."""
    return has_trades(replay) or replay.has_orders or bool((replay.snapshots.volume != MISSING).any())


def has_aggressors(replay: Replay) -> bool:
    """Whether the data would say who started a trade. A day of orders in which nothing traded does."""
    return bool(replay.tape.side.any()) or (replay.has_orders and not has_trades(replay))


def limits_unknown(replay: Replay) -> bool:
    """Whether the instrument has price limits that the data does not give."""
    instrument = replay.instrument
    return bool(replay.market.rules.limits) and not (
        replay.market.limits or instrument.no_limit or instrument.prev_close
    )


def with_notes(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A table that says in `attrs["notes"]` what its data could not show."""
    table.attrs["notes"] = notes
    return table
