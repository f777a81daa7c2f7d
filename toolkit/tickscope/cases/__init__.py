"""Case studies: notes pinned to a day, and their file."""

from tickscope.cases.case import Case, DifferentDataWarning, Note
from tickscope.cases.markup import note_html

__all__ = ["Case", "DifferentDataWarning", "Note", "note_html"]
