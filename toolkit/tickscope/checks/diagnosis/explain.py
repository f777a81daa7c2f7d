"""One finding opened up: both books side by side, and the events around the row to blame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tickscope.engine import Replay, events_table
from tickscope.language import Message
from tickscope.model import ASK, BID, MISSING, Shape

_AROUND = 10
"""How many events are shown on each side of the row to blame, and how many levels where no snapshot sets the depth."""
_SIZES = ["snapshot_qty", "rebuilt_qty", "difference"]

_THIS_ROW = Message("<- this row", "<- 此行")


@dataclass(frozen=True)
class Explanation:
    finding: pd.Series
    books: pd.DataFrame
    """By side and price: the snapshot's size and orders, the rebuild's before any repair, and the `difference`."""
    events: pd.DataFrame
    """The events since the snapshot before and those around the `blamed` row, with their files and lines."""
    replay: Replay

    def excerpt(self) -> pd.DataFrame:
        """The events that are displayed: those around the blamed row or, if none is to blame, the last ones."""
        blamed = np.flatnonzero(self.events["blamed"])
        centre = blamed[0] if len(blamed) else len(self.events) - 1 - _AROUND
        return self.events.iloc[max(centre - _AROUND, 0) : centre + _AROUND + 1]

    def __repr__(self) -> str:
        shown = self.excerpt()
        events = shown[["time", "seq", "kind", "side", "price", "qty", "order_id"]].assign(
            time=shown["time"].dt.strftime("%H:%M:%S.%f").str[:-3], **{"": np.where(shown["blamed"], _THIS_ROW(), "")}
        )
        return "\n\n".join([self.finding["message"], self.books.to_string(index=False), events.to_string()])


def explain(replay: Replay, finding: pd.Series) -> Explanation:
    """A finding that spoils no snapshot is shown with the next one, if there is one."""
    timeline, after, position = replay.timeline, replay.alignment.placements["after"], int(finding["position"])
    books = np.flatnonzero(replay.alignment.compared & (replay.snapshots.shapes() != Shape.INDICATION))
    if pd.isna(finding["snapshot"]):
        rank = np.searchsorted(replay.snapshot_position[books], position)
    else:
        rank = np.searchsorted(books, finding["snapshot"])
    if rank < len(books):
        k = int(books[rank])
        spans = [(int(after[books[rank - 1]]) if rank else 0, int(after[k]))]
        # A snapshot that repaired the book has a position of its own, and the one before shows what it found.
        position = int(replay.snapshot_position[k]) - int(k in timeline.snapshot)
    else:
        k, applied = MISSING, int(timeline.events_at(position))
        spans = [(applied - _AROUND, applied + _AROUND)]
    blamed = MISSING if pd.isna(finding["event"]) else int(finding["event"])
    if blamed != MISSING:
        spans.append((blamed - _AROUND, blamed + _AROUND + 1))
    events = pd.concat(events_table(replay, slice(max(start, 0), stop)) for start, stop in spans)
    events = events[~events.index.duplicated()].sort_index()
    rows = events.index.to_numpy()
    places = [
        replay.feed.locate(*row) for row in zip(replay.events.source[rows], replay.events.line[rows], strict=True)
    ]
    events["file"], events["line"] = [file for file, _ in places], pd.array([line for _, line in places], "Int64")
    events["blamed"] = rows == blamed
    return Explanation(finding, _side_by_side(replay, k, position), events, replay)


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
        both.insert(0, "price", replay.instrument.to_currency(both.index.to_numpy()))
        both.insert(0, "side", name)
        sides.append(both.sort_index(ascending=False))
    books = pd.concat(sides, ignore_index=True)
    books["difference"] = books["snapshot_qty"] - books["rebuilt_qty"]
    if replay.instrument.size_scale != 1:
        books[_SIZES] = books[_SIZES] / replay.instrument.size_scale
    return books
