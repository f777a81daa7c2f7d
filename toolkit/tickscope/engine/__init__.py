"""Feed -> effects -> the book at any moment.

The stages are `ordering/`, `resolve/` and `align/`, which `rebuild` runs; then `folds/` and `query/`, which read the
result. Other packages import what they need from here.
"""

from tickscope.engine.align.placement import Verdict
from tickscope.engine.align.start import Start
from tickscope.engine.align.windows import LEAST_CHANGES, MOST_LAG
from tickscope.engine.effects import ANONYMOUS, EFFECT, Cause, Outcome
from tickscope.engine.folds.auctions import shown_indications
from tickscope.engine.folds.depth import Depth, fold_depth
from tickscope.engine.folds.precision import Crossing, Precision, Spans
from tickscope.engine.folds.queue_index import PIECE, QueueIndex
from tickscope.engine.hashing import NONE
from tickscope.engine.ladder import OFF_BOOK, Ladder, apply, best_level, end_mark, fold, level_number, next_occupied
from tickscope.engine.query import tables
from tickscope.engine.query.book import Book
from tickscope.engine.query.cursor import By, Cursor, moved
from tickscope.engine.query.inferred import aggressor_inferred
from tickscope.engine.query.moments import Length, Moment, When, duration_of, moment_at, moment_of, row_field, time_of
from tickscope.engine.query.orders import orders_table, unpublished_trades
from tickscope.engine.query.play_clock import PlayClock
from tickscope.engine.query.sampling import Moments, Whens, given_moments, instants, sample_moments, time_column
from tickscope.engine.query.tables import events_table, frame, labels, optional, optional_sizes
from tickscope.engine.queues import Queues, first_order, follow, next_order, order_size
from tickscope.engine.rebuild import RULE_VERSION, OnFault, rebuild
from tickscope.engine.replay import Replay, per_day

__all__ = [
    "ANONYMOUS",
    "EFFECT",
    "LEAST_CHANGES",
    "MOST_LAG",
    "NONE",
    "OFF_BOOK",
    "PIECE",
    "RULE_VERSION",
    "Book",
    "By",
    "Cause",
    "Crossing",
    "Cursor",
    "Depth",
    "Ladder",
    "Length",
    "Moment",
    "Moments",
    "OnFault",
    "Outcome",
    "PlayClock",
    "Precision",
    "QueueIndex",
    "Queues",
    "Replay",
    "Spans",
    "Start",
    "Verdict",
    "When",
    "Whens",
    "aggressor_inferred",
    "apply",
    "best_level",
    "duration_of",
    "end_mark",
    "events_table",
    "first_order",
    "fold",
    "fold_depth",
    "follow",
    "frame",
    "given_moments",
    "instants",
    "labels",
    "level_number",
    "moment_at",
    "moment_of",
    "moved",
    "next_occupied",
    "next_order",
    "optional",
    "optional_sizes",
    "order_size",
    "orders_table",
    "per_day",
    "rebuild",
    "row_field",
    "sample_moments",
    "shown_indications",
    "tables",
    "time_column",
    "time_of",
    "unpublished_trades",
]
