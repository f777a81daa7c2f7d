"""A case study that shows itself, plays, and exports to one page."""

import datetime as dt
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import pandas as pd

from tickscope import cases
from tickscope.analysis import counted
from tickscope.engine import Replay, When, duration_of
from tickscope.files import AnyPath, write_atomically
from tickscope.views import assets
from tickscope.views.pages import render

if TYPE_CHECKING:
    from tickscope.views.player import Player

_Options = ParamSpec("_Options")


def _with_options_of(
    _constructor: Callable[[], Callable[Concatenate[Replay, _Options], "Player"]],
) -> Callable[[Callable[..., "Player"]], Callable[Concatenate["Case", _Options], "Player"]]:
    """Tell type checkers that a method takes a constructor's options. It is not run, so nothing is imported."""
    return lambda method: method


class Case(cases.Case):
    __doc__ = cases.Case.__doc__

    @_with_options_of(lambda: Player)
    def player(self, *at: When | None, **options: Any) -> "Player":
        """A player that shows the notes as chapters, and in which they can be written. Options are `day.player`'s."""
        from tickscope.views.player import Player

        return Player(self.replay, *at, case=self, **options)

    def export(
        self,
        path: AnyPath,
        start: When | None = None,
        end: When | None = None,
        *,
        margin: str | dt.timedelta = "5min",
        dives: pd.DataFrame | None = None,
        overwrite: bool = False,
        panels: str | Iterable[str] | None = None,
        language: str = "en",
        units: str = "shares",
        palette: str = "auto",
        theme: str = "light",
    ) -> Path:
        """Write one HTML file that plays offline, with the notes, the anatomy of its dives and the health figures.

        It embeds the market data from `start` to `end`: by default the notes' span and `margin` on each side.
        `dives` are rows of `day.dives(...)` to take apart, in place of the default rule's. An earlier export is
        replaced, and any other file only with `overwrite=True`. The other options are the player's.
        """
        from tickscope.views.export import page
        from tickscope.views.formatter import Formatter

        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm") or target.resolve() == self.path:
            raise ValueError(f"Export to a file of its own whose name ends in .html, not {target.name}.")
        if target.is_file() and not overwrite and not page.is_export(target):
            raise FileExistsError(f"{target} is not an earlier export. Choose another name, or pass overwrite=True.")
        first, last = page.window(self, start, end, duration_of(margin, "margin"))
        text = page.case_page(self, Formatter(self.replay, language, units, palette, theme), first, last, dives, panels)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, text)
        return target

    def _repr_html_(self) -> str:
        notes, css = self.notes, assets.stylesheet("markdown.css")
        return render("research/case.html", case=self, notes=notes, count=counted(len(notes), "note"), markdown_css=css)
