"""One finding opened up: both books side by side, and the events between the two snapshots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tickscope.engine import Replay, events_table
from tickscope.model import ASK, BID, MISSING, Shape

_AROUND = 10


@dataclass(frozen=True)
class Explanation:
    finding: pd.Series
    books: pd.DataFrame
    """By side and price: the snapshot's size and orders, the rebuild's before any repair, and the `difference`."""
    events: pd.DataFrame
    """The events since the snapshot before, with their files and lines."""

    def __repr__(self) -> str:
        events = self.events[["time", "seq", "kind", "side", "price", "qty", "order_id"]]
        events = events.assign(time=events["time"].dt.strftime("%H:%M:%S.%f").str[:-3])
        return "\n\n".join([self.finding["message"], self.books.to_string(index=False), events.to_string(max_rows=20)])


def explain(replay: Replay, finding: pd.Series) -> dict[str, Any]:
    """The fields of an `Explanation`. A finding that spoils no snapshot is shown with the next one, if there is one."""
    snapshots, timeline = replay.snapshots, replay.timeline
    books = np.flatnonzero(replay.alignment.compared & (snapshots.shapes() != Shape.INDICATION))
    position = finding["position"] if pd.isna(finding["snapshot"]) else replay.snapshot_position[finding["snapshot"]]
    rank = np.searchsorted(replay.snapshot_position[books], position)
    if pd.notna(finding["snapshot"]):
        rank = np.searchsorted(books, finding["snapshot"])
    k = int(books[rank]) if rank < len(books) else MISSING
    if k == MISSING:
        stop = int(timeline.events_at(position))
        rows = slice(max(stop - _AROUND, 0), stop + _AROUND)
    else:
        after = replay.alignment.placements["after"]
        rows = slice(int(after[books[rank - 1]]) if rank else 0, int(after[k]))
        changed = np.searchsorted(timeline.snapshot, k)
        position = replay.snapshot_position[k] - (k in timeline.snapshot[changed : changed + 1])
    events = events_table(replay, rows)
    places = [
        replay.feed.locate(*row) for row in zip(replay.events.source[rows], replay.events.line[rows], strict=True)
    ]
    events["file"], events["line"] = [file for file, _ in places], pd.array([line for _, line in places], "Int64")
    return {"finding": finding, "books": _side_by_side(replay, k, int(position)), "events": events}


def _side_by_side(replay: Replay, k: int, position: int) -> pd.DataFrame:
    snapshots, ladder, sides = replay.snapshots, replay.ladder(position), []
    for name, side in (("ask", ASK), ("bid", BID)):
        levels = ladder.side(side)
        ours = pd.DataFrame({"rebuilt_qty": levels["qty"], "rebuilt_orders": levels["orders"]}, levels["price"])
        ours["rebuilt_orders"] = ours["rebuilt_orders"].mask(levels["anonymous"] > 0)
        shown = snapshots.take(slice(k, k + 1) if k != MISSING else slice(0))
        price, qty, orders = (
            values[:, side][shown.qty[:, side] > 0] for values in (shown.price, shown.qty, shown.orders)
        )
        theirs = pd.DataFrame({"snapshot_qty": qty, "snapshot_orders": np.where(orders > 0, orders, np.nan)}, price)
        both = theirs.join(ours, how="outer").sort_index(ascending=side == ASK)
        full = len(theirs) == snapshots.depth > 0
        both = both.loc[: price[-1]] if full else both.iloc[: max(len(theirs), _AROUND)]
        both = both.fillna({"rebuilt_qty": 0} | ({"snapshot_qty": 0} if k != MISSING else {})).astype("Int64")
        both.insert(0, "price", replay.instrument.to_currency(both.index))
        both.insert(0, "side", name)
        sides.append(both.sort_index(ascending=False))
    books = pd.concat(sides, ignore_index=True)
    return books.assign(difference=books["snapshot_qty"] - books["rebuilt_qty"])
