"""What a reviewer would look at. Public data has no accounts, so each find is a candidate and alleges nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import with_notes
from tickscope.analysis.patterns.candidate import Candidate, Thresholds
from tickscope.analysis.patterns.melting import melting_queues
from tickscope.analysis.patterns.runs import like_sized_runs
from tickscope.analysis.patterns.withdrawn import auction_cancels, quick_cancels
from tickscope.analysis.tables.limit_queues import limit_notes
from tickscope.engine import Replay, Start, optional
from tickscope.language import Message
from tickscope.model import Array

_FINDERS = {
    "quick_cancel": quick_cancels,
    "auction_cancel": auction_cancels,
    "melting_queue": melting_queues,
    "like_sized_run": like_sized_runs,
}
_NO_ORDERS = Message(
    "This data has no orders, and patterns are sought among orders.", "该数据没有逐笔委托，无法查找委托形态。"
)
_CANDIDATES = Message(
    "Public data has no accounts, so each row is a candidate and alleges nothing.",
    "公开行情不含账户信息，每一行只是待查线索，不构成任何认定。",
)
_LATE = Message(
    "This data starts late, so orders from before its start were not looked at.",
    "该数据不是从开盘开始的，此前的委托未被查看。",
)


def patterns(replay: Replay, thresholds: Thresholds) -> pd.DataFrame:
    """The table of `Day.patterns`."""
    if not replay.has_orders and (replay.events.size or replay.snapshots.size):
        raise ValueError(_NO_ORDERS())
    named = sorted(_candidates(replay, thresholds), key=lambda pair: pair[1].position)
    instrument = replay.instrument

    def column(name: str, dtype: type = np.int64) -> Array:
        return np.array([getattr(candidate, name) for _, candidate in named], dtype)

    position, end_position, order_id = column("position"), column("end_position"), column("order_id")
    start, end = replay.timeline.time_at(position), replay.timeline.time_at(end_position)
    columns = {
        "time": instrument.timestamps(start),
        "end": instrument.timestamps(end),
        "pattern": pd.array([name for name, _ in named], "str"),
        "side": pd.Categorical.from_codes(column("side"), ["buy", "sell"]),
        "price": instrument.to_currency(column("price", float)),
        "qty": instrument.to_size(column("qty")),
        "orders": column("orders"),
        "order_id": optional(order_id, order_id == 0),
        "executed": instrument.to_size(column("executed")),
        "cancelled": instrument.to_size(column("cancelled")),
        "share": column("share", float),
        "move": column("move", float),
        "duration": (end - start).view("m8[ns]"),
        "evidence": pd.array([candidate.evidence for _, candidate in named], "str"),
        "position": position,
        "end_position": end_position,
        "degraded": replay.trust.degraded.overlaps(position, end_position),
    }
    notes = [_CANDIDATES(), *limit_notes(replay, None)]
    if replay.alignment.start is not Start.OPEN:
        notes.append(_LATE())
    return with_notes(pd.DataFrame(columns), notes)


def _candidates(replay: Replay, thresholds: Thresholds) -> Iterator[tuple[str, Candidate]]:
    for name, find in _FINDERS.items():
        for candidate in find(replay, thresholds):
            yield name, candidate
