"""Crypto exchanges. They trade around the clock, and a day is one in UTC."""

from tickscope.markets.venue import Venue
from tickscope.model import Unit

BINANCE = Venue("Binance", "UTC", unit=Unit.COINS).register()
