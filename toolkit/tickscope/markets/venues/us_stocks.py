"""The stock venues of the United States. They trade before and after hours too, so their feeds say when they halt."""

from tickscope.markets.venue import Venue

_NAMES = "Nasdaq XNAS XBOS XPSX BATS BATY EDGA EDGX XNYS XASE XCIS XCHI ARCX MEMX EPRL IEXG LTSE EQUS"

US_STOCKS = tuple(Venue(name, "America/New_York").register() for name in _NAMES.split())
