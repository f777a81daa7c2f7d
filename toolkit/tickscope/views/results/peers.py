"""Compare a dive with the other symbols of its date in a store."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from tickscope.analysis.dives.peers import PeerMove, describe_peers, peer_move
from tickscope.batch import outcomes
from tickscope.batch.selection import Selection
from tickscope.batch.store import Store, is_store, read_feed
from tickscope.engine import Replay
from tickscope.files import AnyPath
from tickscope.language import Message
from tickscope.model import DataError, Feed
from tickscope.readers import AnyDate
from tickscope.views.research import Anatomy
from tickscope.views.results import Results, Run

if TYPE_CHECKING:
    from tickscope.day import Day

_NOT_A_STORE = Message(
    "peers must be a store, and {path!r} is not one. Make one with tickscope.convert(files, store).",
    "peers 必须是数据仓库，而 {path!r} 不是。请先用 tickscope.convert(files, store) 生成。",
)
_NO_DATE = Message(
    "This day has no date to find its peers by. Load it with date=.",
    "该数据没有日期，无法查找同日的证券。请在加载时传入 date=。",
)

_READING = Message("Reading peers", "读取对比证券")


def with_peers(found: Anatomy, replay: Replay, path: AnyPath, make_day: Callable[[Feed], "Day"]) -> Anatomy:
    """The same anatomy with its `peers`, and a sentence on them."""
    instrument = replay.instrument
    if not is_store(path):
        raise ValueError(_NOT_A_STORE(path=path))
    if instrument.date is None:
        raise ValueError(_NO_DATE())
    store = Store.open(path)
    days, unreadable = store.find(Selection.of(None, instrument.date))
    for error in unreadable.values():
        raise error
    entries = store.entries(instrument.date)
    moves, failures = {}, {}
    for day in outcomes.with_progress(outcomes.in_order(days), _READING(), shown=True):
        try:
            feed = store.feed(day, entries[day.symbol])
            if (feed.instrument.symbol, feed.instrument.venue) != (instrument.symbol, instrument.venue):
                moves[day] = peer_move(feed, found.start.value, found.trough.value)
        except DataError as error:
            failures[day] = outcomes.Failure.of(error)
    table = outcomes.labels(list(moves)).assign(start=found.start, trough=found.trough)
    table = table.join(pd.DataFrame(list(moves.values()), columns=PeerMove._fields, dtype=float))
    table = table.sort_values("change", ascending=found.direction == "down", kind="stable", ignore_index=True)
    run = Run(outcomes.failures_table(failures), len(moves) + len(failures), partial(_open, make_day, store.path))
    said, unknown = describe_peers(table["change"], found.trough_price / found.start_price - 1, len(failures))
    sentences = (*found._sentences[:1], *said, *found._sentences[1:])
    return replace(found, peers=Results._of(table, run), _sentences=sentences, _unknown=(*found._unknown, *unknown))


def _open(make_day: Callable[[Feed], "Day"], store: AnyPath, symbol: str | None, date: AnyDate) -> "Day":
    return make_day(read_feed(store, symbol, date))
