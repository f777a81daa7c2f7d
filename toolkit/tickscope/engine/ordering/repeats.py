"""Find the rows that a feed holds twice."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tickscope.engine.hashing import first_occurrences
from tickscope.model import MISSING, Array, Events, Kind, Snapshots, flag

_EXCHANGE_FIELDS = ("time", "seq", "kind", "side", "price", "qty", "id", "buy_id", "sell_id")


class Repeats(NamedTuple):
    """Rows that were dropped because they repeat an earlier one."""

    events: Events
    snapshots: Snapshots


def repeated_events(events: Events) -> Array:
    """The rows that equal an earlier one in every exchange field, a number unique to the row included."""
    if (events.seq[1:] > events.seq[:-1]).all():
        return np.empty(0, np.int64)
    # Only rows that share this mix of number, time and kind can be equal, and those are few enough to compare in full.
    numbered = events.seq != MISSING
    first = first_occurrences(np.where(numbered, events.seq, events.id) * 1_000_003 + events.time + events.kind)
    later = np.flatnonzero(first != np.arange(events.size))
    suspects = np.union1d(later, first[later])
    if not len(suspects):
        return suspects
    rows = events.take(suspects)
    own_id = (rows.of(Kind.ADD) | rows.of(Kind.TRADE) | rows.has(flag.WHOLE)) & (rows.id != 0)
    equal = pd.DataFrame({name: getattr(rows, name) for name in _EXCHANGE_FIELDS})[numbered[suspects] | own_id]
    return suspects[equal.index[equal.duplicated()]]


def repeated_snapshots(snapshots: Snapshots) -> Array:
    """The rows that equal an earlier one of their stamp. The snapshots are in time order."""
    same_stamp = np.flatnonzero(snapshots.time[1:] == snapshots.time[:-1])
    fields = [values for name, values in snapshots._asdict().items() if name not in ("queue", "source", "line")]
    seen, repeated = set(), []
    for row in np.union1d(same_stamp, same_stamp + 1):
        content = b"".join(values[row].tobytes() for values in fields)
        if content in seen:
            repeated.append(row)
        seen.add(content)
    return np.array(repeated, np.int64)
