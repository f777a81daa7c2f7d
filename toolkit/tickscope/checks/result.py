"""What a check returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tickscope.engine import Replay
from tickscope.model import MISSING, Array

MOST_SYMPTOMS = 20_000
"""A check describes at most this many failures of one kind. Its counts stay exact."""


class Symptom(NamedTuple):
    """One thing that a check saw. Several often come from one fault, and become one finding."""

    check: str
    field: str
    message: str
    position: int
    expected: Any = None
    """What the exchange, or its rules, say."""
    actual: Any = None
    """What the rebuild, or the row, has."""
    snapshot: int = MISSING
    event: int = MISSING
    level: int = MISSING
    order_id: int = 0
    until: int = MISSING
    """The position at which it ends, if it lasts."""
    severity: str = "error"
    cause: str = ""
    """Given where the symptom itself shows it."""
    alone: bool = False
    """Whether it is a finding of its own, whatever else went wrong nearby."""

    def turn(self) -> tuple[int, int]:
        """Sorts symptoms as they occur. Many snapshots can share one position."""
        return self.position, self.snapshot


@dataclass(frozen=True)
class Result:
    checked: int = 0
    failed: int = 0
    note: str = ""
    """What was checked or, if nothing was, why not."""
    symptoms: list[Symptom] = field(default_factory=list)
    compared: Array | None = None
    """For a check of snapshots: which were compared, and which of those failed."""
    differing: Array | None = None
    events: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """For a check of events: the rows that failed."""

    @classmethod
    def of_snapshots(cls, compared: Array, differing: Array, note: str, symptoms: Iterable[Symptom]) -> "Result":
        if not compared.any():
            return cls(note="no snapshot could be compared with the rebuild")
        return cls(int(compared.sum()), int(differing.sum()), note, list(symptoms), compared, differing)


def some(which: Array) -> list[int]:
    """The first rows that a mask selects, as many as a check describes."""
    return np.flatnonzero(which)[:MOST_SYMPTOMS].tolist()


def price_text(replay: Replay, price: float) -> str:
    """A price as users write it, with more decimals than the tick has only where it needs them."""
    decimals = (
        replay.market.decimals if price % replay.market.tick == 0 else len(str(replay.instrument.price_scale)) - 1
    )
    return f"{replay.instrument.to_currency(price):.{decimals}f}"


def level_text(replay: Replay, level: int) -> str:
    """Such as "bid 10.01"."""
    row = replay.log.levels[level]
    return f"{'ask' if row['side'] else 'bid'} {price_text(replay, row['price'])}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
