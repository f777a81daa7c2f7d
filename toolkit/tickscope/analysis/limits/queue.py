"""One spell of a queue at a price limit, change by change."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.analysis.arguments import end_of, positive_number
from tickscope.analysis.flow import Term, effects_on, terms
from tickscope.analysis.steps import last_of_each, step_end
from tickscope.engine import Moment, Replay, When, moment_of, row_field
from tickscope.language import Message
from tickscope.model import ASK, BID, Array

_NO_QUEUE = Message(
    "This day has no queue at that price and time. Pass a row of its own limit_queues().",
    "当日该价格、该时刻没有封单。请传入当日 limit_queues() 的一行。",
)


class LimitQueue(NamedTuple):
    """Prices and sizes are the model's integers. The arrays have an entry for each effect after the queue formed."""

    side: int
    price: int
    start: Moment
    end: Moment
    """When it broke, or else the end of the data."""
    broke: bool
    starting: int
    """Its size at `start`."""
    effect: Array
    term: Array
    change: Array
    position: Array
    """Where the effect's step is complete."""

    def net(self, term: Term) -> Array:
        """What each effect added to a term. What was executed or cancelled counts as positive."""
        sign = -1 if term in (Term.EXECUTED, Term.CANCELLED) else 1
        return np.where(self.term == term, sign * self.change, 0)

    def total(self, term: Term) -> int:
        return int(self.net(term).sum())

    @property
    def ending(self) -> int:
        return self.starting + int(self.change.sum())

    def after_each_step(self, changes: Array) -> Array:
        """The running total of a value for each effect: at the start, and after each step that changed the queue."""
        return np.append(0, np.cumsum(changes)[last_of_each(self.position)])

    def sizes(self) -> Array:
        """Its size at the same moments."""
        return self.starting + self.after_each_step(self.change)

    def moments(self, replay: Replay) -> tuple[Array, Array]:
        """The times and positions of those moments."""
        position = self.position[last_of_each(self.position)]
        return np.append(self.start.time, replay.timeline.time_at(position)), np.append(self.start.position, position)


def is_limit_queue(row: object) -> bool:
    """Whether something is a row of `limit_queues()`."""
    return row_field(row, "limit") in ("up", "down")


def limit_queue(replay: Replay, row: When) -> LimitQueue:
    """The spell that a row of `limit_queues()` stands for."""
    side = BID if row_field(row, "limit") == "up" else ASK
    price = replay.instrument.to_units(positive_number(row_field(row, "price"), "price"))
    start, broke_at = moment_of(replay, row), end_of(replay, row)
    end = broke_at or Moment(replay.span[1], replay.timeline.size)
    numbers = effects_on(replay, side, price)
    first, stop = np.searchsorted(numbers, replay.timeline.effect_end[[start.position, end.position]])
    change, during = replay.log.effects["change"][numbers], numbers[first:stop]
    queue = LimitQueue(
        side=side,
        price=price,
        start=start,
        end=end,
        broke=broke_at is not None,
        starting=int(change[:first].sum()),
        effect=during,
        term=terms(replay)[during],
        change=change[first:stop],
        position=step_end(replay, replay.timeline.position_of_effect(during)),
    )
    if queue.starting <= 0 or queue.broke != (queue.ending == 0):
        raise ValueError(_NO_QUEUE())
    return queue


def departures(queue: LimitQueue, term: Term, owner: Array) -> pd.DataFrame:
    """What left by one term, summed by each effect's `owner`, largest first. `position` is that of its last part."""
    chosen = queue.term == term
    parts = pd.DataFrame({"owner": owner[chosen], "qty": -queue.change[chosen], "position": queue.position[chosen]})
    summed = parts.groupby("owner", sort=False).agg({"qty": "sum", "position": "last"}).reset_index()
    return summed.sort_values("qty", ascending=False, kind="stable")
