"""Files to the model, in four stages: `sources` open them, `detect` tells their layout, `decode` makes rows of their
cells, and `assemble` makes a symbol-day's feed of those. Nothing outside `layouts` knows a vendor.
"""

from tickscope.readers.dates import named_date, normal_date
from tickscope.readers.decode.split_by_day import Part, PartRows
from tickscope.readers.layout import Layout
from tickscope.readers.one_day import read_feed
from tickscope.readers.reading import AnyDate, AnyLayout, Reading, symbol_days
from tickscope.readers.sources.items import AnySource
from tickscope.readers.symbols import SymbolDay, normal_symbol, same_symbol, symbol_in_path

__all__ = [
    "AnyDate",
    "AnyLayout",
    "AnySource",
    "Layout",
    "Part",
    "PartRows",
    "Reading",
    "SymbolDay",
    "named_date",
    "normal_date",
    "normal_symbol",
    "read_feed",
    "same_symbol",
    "symbol_days",
    "symbol_in_path",
]
