"""The futures exchanges of ICE and Eurex. Their hours differ by product, so they have no schedule or clock here."""

from tickscope.markets.venue import Venue
from tickscope.model import Unit

_NAMES = ("IFEU", "IFLL", "IFUS", "NDEX", "XEUR", "XEEE")

ICE_AND_EUREX = tuple(Venue(name, unit=Unit.CONTRACTS).register() for name in _NAMES)
