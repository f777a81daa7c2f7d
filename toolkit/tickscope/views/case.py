"""A case study that shows itself, plays, and exports to one page."""

import datetime as dt
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from tickscope import cases
from tickscope.analysis.common import counted
from tickscope.engine import Replay, When
from tickscope.files import write_atomically
from tickscope.views.research.tables import card, heading, notes_html

if TYPE_CHECKING:
    from tickscope.views.player import Player


class Case(cases.Case):
    __doc__ = cases.Case.__doc__

    def player(self, **options: Any) -> "Player":
        """A player that shows the notes as chapters, and in which they can be written. Options are `day.player`'s."""
        from tickscope.views.player import Player

        return Player(self.replay, case=self, **options)

    def export(
        self,
        path: str | PathLike[str],
        start: When = None,
        end: When = None,
        *,
        margin: str | dt.timedelta = "5min",
        dives: pd.DataFrame | None = None,
        **look: Any,
    ) -> Path:
        """Write one HTML file that plays offline, with the notes, the anatomy of its dives and the health figures.

        It embeds the market data from `start` to `end`: by default the notes' span and `margin` on each side.
        `dives` are rows of `day.dives(...)` to take apart, in place of the default rule's. `look` takes the player's
        `panels`, `language`, `units`, `palette` and `theme`.
        """
        from tickscope.views.export.case_page import case_page

        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm") or target.resolve() == self.path:
            raise ValueError(f"Export to a file of its own whose name ends in .html, not {target.name}.")
        text = case_page(self, start, end, margin, dives, look)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, text)
        return target

    def _repr_html_(self) -> str:
        notes = self.notes
        top = heading(self.title or self.path.name, simulated=self.replay.feed.simulated)
        count = f'<div style="opacity:.68">{counted(len(notes), "note")} in {escape(self.path.name)}</div>'
        warning = f'<div style="color:#d98a1f">{escape(self.mismatch)}</div>' if self.mismatch else ""
        return card(top + count + warning + notes_html(notes))


def open_case(replay: Replay, path: str | PathLike[str], title: str | None = None, create: bool = True) -> Case:
    """Open the case study in a YAML file, or start one there unless `create` is False. `title` sets its heading.

    A damaged or newer file raises `DataError` and is left untouched. On other data than it was written on, it warns.
    """
    return Case(replay, path, title, create)
