"""Feed -> effects -> the book at any moment."""

from tickscope.engine.book import Book
from tickscope.engine.cursor import Cursor
from tickscope.engine.rebuild import OnFault, rebuild
from tickscope.engine.replay import Replay

__all__ = ["Book", "Cursor", "OnFault", "Replay", "rebuild"]
