"""What a venue's rules say: phases, ticks, lots, limits, the price cage and the auction price."""

from tickscope.markets.auction import Indication, indication
from tickscope.markets.phases import Phases, phases_of
from tickscope.markets.rules import Rules, price_limits, rules_for, venue_of

__all__ = ["Indication", "Phases", "Rules", "indication", "phases_of", "price_limits", "rules_for", "venue_of"]
