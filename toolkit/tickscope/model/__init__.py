"""Columns and their meaning. Prices and sizes are integers in the instrument's scales, and times are instants."""

from tickscope.model import flag
from tickscope.model.clock import DAY, SECOND
from tickscope.model.columns import MISSING, Array, Ints
from tickscope.model.errors import DataError
from tickscope.model.events import Events, Kind, Side
from tickscope.model.feed import Feed, Gap, Ordering, Source
from tickscope.model.instrument import Instrument, Unit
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
    "Ints",
    "Kind",
    "Ordering",
    "Phase",
    "Shape",
    "Side",
    "Snapshots",
    "Source",
    "Unit",
    "flag",
]
