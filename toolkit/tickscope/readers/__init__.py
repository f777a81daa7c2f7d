"""Files to the model. A `Layout` describes one kind of file; nothing outside this package knows a vendor."""

from tickscope.readers.layout import Layout
from tickscope.readers.names import SymbolDay, named_date, normal_date, normal_symbol, same_symbol
from tickscope.readers.parts import Part, Rows
from tickscope.readers.reading import AnyDate, AnyLayout, AnySource, Reading, symbol_days
from tickscope.readers.saving import as_text, save_native
from tickscope.readers.single import read_feed
from tickscope.readers.vocabulary import PART_SCALE

__all__ = [
    "PART_SCALE",
    "AnyDate",
    "AnyLayout",
    "AnySource",
    "Layout",
    "Part",
    "Reading",
    "Rows",
    "SymbolDay",
    "as_text",
    "named_date",
    "normal_date",
    "normal_symbol",
    "read_feed",
    "same_symbol",
    "save_native",
    "symbol_days",
]
