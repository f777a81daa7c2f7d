"""Columns and their meaning. Prices are integers in the instrument's scale; times are wall-clock nanoseconds."""

from tickscope.model import flag
from tickscope.model.columns import MISSING, Array
from tickscope.model.errors import DataError
from tickscope.model.events import Events, Kind, Side
from tickscope.model.feed import Feed, Gap, Ordering, Source
from tickscope.model.instrument import DAY, SECOND, Instrument
from tickscope.model.phase import Phase
from tickscope.model.snapshots import ASK, BID, Shape, Snapshots

__all__ = [
    "ASK",
    "BID",
    "DAY",
    "MISSING",
    "SECOND",
    "Array",
    "DataError",
    "Events",
    "Feed",
    "Gap",
    "Instrument",
    "Kind",
    "Ordering",
    "Phase",
    "Shape",
    "Side",
    "Snapshots",
    "Source",
    "flag",
]
