"""What a venue's rules say: its trading day, phases, ticks, lots, limits, the price cage and the auction price."""

import tickscope.markets.venues as _built_in  # noqa: F401  (importing them registers them)
from tickscope.markets.auction import Indication, indication
from tickscope.markets.conventions import Conventions
from tickscope.markets.limits import LimitSource, find_limits, possible_limits, price_limits
from tickscope.markets.phases import Phases, phases_of, schedule_of
from tickscope.markets.rules import Rules
from tickscope.markets.venue import (
    Board,
    Venue,
    registered_venues,
    rules_for,
    time_of_day,
    venue_listing,
    venue_named,
    venue_of,
    with_venue_facts,
)

__all__ = [
    "Board",
    "Conventions",
    "Indication",
    "LimitSource",
    "Phases",
    "Rules",
    "Venue",
    "find_limits",
    "indication",
    "phases_of",
    "possible_limits",
    "price_limits",
    "registered_venues",
    "rules_for",
    "schedule_of",
    "time_of_day",
    "venue_listing",
    "venue_named",
    "venue_of",
    "with_venue_facts",
]
