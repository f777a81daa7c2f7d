"""Put a feed of level updates in order: its whole books, its updates, its trades, and the snapshots that check it."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from tickscope.language import StoredMessage
from tickscope.model import BID, MISSING, SECOND, Array, Events, Feed, Kind, Ordering, Snapshots, flag

_WAIT_FOR_BOOK = 60 * SECOND
"""A recorder asks for the whole book as it connects, and has it within this time."""
_BEYOND_THE_BOOK = StoredMessage(
    "The feed's first book has {bids:,} bids and {asks:,} asks. Any deeper level shows only once the feed names it.",
    "数据的第一份完整订单簿有 {bids:,} 档买盘和 {asks:,} 档卖盘，更深的档位要等数据提到它才会显示。",
)
_NO_BOOK = StoredMessage(
    "The feed does not begin with a whole book, so a level shows only once the feed names it.",
    "数据开头没有完整的订单簿，每个档位要等数据提到它才会显示。",
)


def updates_before_the_book(updates: Events) -> int:
    """How many updates the first whole book makes needless. If that book comes late, they are all that there is."""
    first = int(np.argmax(updates.has(flag.RESTING))) if updates.size else 0
    return first if first and updates.time[first] - updates.time[0] <= _WAIT_FOR_BOOK else 0


def as_level_feed(feed: Feed, updates: Events, book_starts: Array, trades: Events, shown: Snapshots) -> Feed:
    """`updates` are in order, and those of one message share a `seq`. Those of a whole book are flagged RESTING.

    `book_starts` marks the first row of each whole book. Each of `shown` says how many updates it follows.
    """
    trades = trades.take(np.argsort(trades.time, kind="stable"))
    sweeps = (np.diff(trades.time) == 0) & (np.diff(trades.side) == 0) & ~trades.has(flag.SUMMED)[1:]
    trades = _joined(trades.replace(flags=trades.flags | flag.TAPE_ONLY), sweeps)
    if not updates.size:
        shown = shown.take(np.argsort(shown.time, kind="stable")).replace(after=MISSING)
        return replace(feed, events=trades, snapshots=shown, ordering=Ordering.FILE)

    skipped = updates_before_the_book(updates)
    updates, starts = updates.take(slice(skipped, None)), np.flatnonzero(book_starts[skipped:])
    shown = shown.replace(after=shown.after - skipped).take(shown.after > skipped)
    has_book, in_book = bool(book_starts[skipped]), updates.has(flag.RESTING)
    note = _NO_BOOK()
    if has_book:
        sides = updates.side[: np.argmax(np.append(~in_book | book_starts[skipped:], True)[1:]) + 1]
        note = _BEYOND_THE_BOOK(bids=int((sides > 0).sum()), asks=int((sides < 0).sum()))

    clears = updates.take(starts).replace(kind=Kind.CLEAR, side=0, price=0, qty=0)
    events, shown = _inserted(updates, clears, starts, shown, "left")
    in_book = events.has(flag.RESTING)
    one_message = ((np.diff(events.seq) == 0) | in_book[1:]) & (in_book[1:] == in_book[:-1])
    events = _joined(events, one_message & ~events.of(Kind.CLEAR)[1:])
    events, shown = _inserted(events, *_revealed_levels(events, shown), shown, "right")
    # A trade comes before the message of its stamp, which carries its effect.
    begins = np.flatnonzero(np.append(True, ~events.has(flag.CONTINUES)))
    at = begins[np.searchsorted(np.maximum.accumulate(events.time[begins[:-1]]), trades.time)]
    events, shown = _inserted(events, trades, at, shown, "left")
    shown = shown.replace(time=events.time[shown.after - 1])
    notes = (*feed.notes, note)
    return replace(feed, events=events, snapshots=shown, ordering=Ordering.FILE, from_open=has_book, notes=notes)


def _joined(events: Events, with_next: Array) -> Events:
    """Make one step of each row of a mask and the row after it."""
    return events.replace(flags=events.flags | np.append(with_next, False)[: events.size] * flag.CONTINUES)


def _inserted(
    events: Events, rows: Events, at: Array, shown: Snapshots, side: Literal["left", "right"]
) -> tuple[Events, Snapshots]:
    """Insert rows at ascending places. A snapshot at the same place stands on the given side of them."""
    if not rows.size:
        return events, shown
    order = np.insert(np.arange(events.size), at, events.size + np.arange(rows.size))
    after = shown.after + np.searchsorted(at, shown.after, side)
    return Events.concat([events, rows]).take(order), shown.replace(after=after)


def _revealed_levels(events: Events, shown: Snapshots) -> tuple[Events, Array]:
    """The levels that a snapshot is the first to name, and where each goes among the events.

    They lie deeper than the last whole book reached, so no update was lost, and the snapshot is taken at its word.
    """
    book_number = np.cumsum(events.of(Kind.CLEAR))
    key = ["book", "side", "price"]
    named = pd.DataFrame({"book": book_number, "side": events.side.astype(np.int64), "price": events.price})
    deepest = (named["price"] * named["side"])[events.has(flag.RESTING)].groupby([named["book"], named["side"]]).min()

    row, half, rank = np.nonzero(shown.qty > 0)
    seen = pd.DataFrame({"book": book_number[shown.after[row] - 1], "side": np.where(half == BID, 1, -1)})
    seen = seen.assign(price=shown.price[row, half, rank], qty=shown.qty[row, half, rank], at=shown.after[row])
    reach = deepest.reindex(pd.MultiIndex.from_frame(seen[key[:2]])).to_numpy()
    seen = seen[seen["price"] * seen["side"] < reach].drop_duplicates(key)
    first_named = named[named["price"].isin(seen["price"])].drop_duplicates(key).reset_index(names="named_at")
    seen = seen.merge(first_named, "left", key)
    seen = seen[~(seen["named_at"] < seen["at"])]
    at, levels = seen["at"].to_numpy(), {name: seen[name].to_numpy() for name in ("side", "price", "qty")}
    return events.take(at - 1).replace(kind=Kind.LEVEL, flags=flag.INFERRED | flag.RESTING, **levels), at
