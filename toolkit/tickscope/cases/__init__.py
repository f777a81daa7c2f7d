"""Case studies: notes pinned to a day, and their file."""

from tickscope.cases.case import Case, DifferentDataWarning
from tickscope.cases.markup import note_html
from tickscope.cases.note import Note

__all__ = ["Case", "DifferentDataWarning", "Note", "note_html"]
