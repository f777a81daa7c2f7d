"""A case study that shows itself, plays, and exports to one file."""

import datetime as dt
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec

import pandas as pd

from tickscope import cases
from tickscope.analysis import positive_number
from tickscope.engine import Replay, When, duration_of
from tickscope.files import AnyPath, write_atomically
from tickscope.language import Message, settings, using
from tickscope.views import assets
from tickscope.views.pages import render
from tickscope.views.research.summaries import badges

if TYPE_CHECKING:
    from tickscope.views.extras import GivenMarks, GivenPeers, GivenSeries
    from tickscope.views.panels import PanelChoice
    from tickscope.views.player import Player

_Options = ParamSpec("_Options")
_FORMS = {".htm": "html"} | {f".{form}": form for form in ("html", "pdf", "png", "mp4", "gif")}
_LONGEST_FILM = 600

_NO_FORM = Message(
    "Export to a file of its own whose name ends in .html, .pdf, .png, .mp4 or .gif, not {name}.",
    "请导出到单独的文件，文件名须以 .html、.pdf、.png、.mp4 或 .gif 结尾，不能是 {name}。",
)
_NOT_AN_EXPORT = Message(
    "{path} is not an earlier export. Choose another name, or pass overwrite=True.",
    "{path} 不是此前导出的文件。请换一个文件名，或传入 overwrite=True。",
)
_TOO_LONG = Message("seconds must be at most {most}, not {seconds}.", "seconds 最多为 {most}，不能是 {seconds}。")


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
        margin: str | dt.timedelta | None = None,
        dives: pd.DataFrame | pd.Series | None = None,
        seconds: float = 15,
        overwrite: bool = False,
        progress: bool = True,
        panels: "PanelChoice" = None,
        series: "GivenSeries | None" = None,
        over_price: "GivenSeries | None" = None,
        marks: "GivenMarks | None" = None,
        peers: "GivenPeers | None" = None,
        bars: str = "auto",
        language: str | None = None,
        units: str | None = None,
        palette: str = "auto",
        theme: str = "light",
    ) -> Path:
        """Write the case as one file, in the form that its name ends in.

        - `.html` plays offline, with the notes, the anatomy of its dives and limit queues, and the health figures.
        - `.pdf` is a report to print: a summary, the book at each note, the anatomies and the health figures.
        - `.png` is the summary and the notes as one picture.
        - `.mp4` and `.gif` show the player, with the notes as captions. They stop at each note, and play for `seconds`
          in all between the stops.

        All but `.html` need Chrome or Edge, and `pip install "tickscope[export]"`.

        The file shows market data from `start` to `end`: by default the notes' span and `margin` on each side, which is
        five minutes, or for a film ten seconds. `dives` are rows of `day.dives(...)` or `day.limit_queues()` to take
        apart, in place of the usual ones. An earlier export is replaced, and any other file only with
        `overwrite=True`. The other options are the player's. A PDF or PNG has no panels, and so no
        `series`, `marks` or `peers`.
        """
        from tickscope.views.export import film, page, report, signature
        from tickscope.views.export.contents import Contents, window
        from tickscope.views.extras import Extras
        from tickscope.views.formatter import Formatter

        with using(language, units):
            target = Path(path).expanduser()
            form = _FORMS.get(target.suffix.lower())
            if form is None or target.resolve() == self.path:
                raise ValueError(_NO_FORM(name=target.name))
            if target.exists() and not (target.is_file() and (overwrite or signature.is_export(target, form))):
                raise FileExistsError(_NOT_AN_EXPORT(path=target))
            if positive_number(seconds, "seconds") > _LONGEST_FILM:
                raise ValueError(_TOO_LONG(most=_LONGEST_FILM, seconds=seconds))
            is_film = form in ("mp4", "gif")
            if margin is None:
                margin = "10s" if is_film else "5min"
            first, last = window(self, start, end, duration_of(margin, "margin"))
            fmt, extras = (
                Formatter(self.replay, *settings(), palette, theme),
                Extras.of(self.replay, series, over_price, marks, peers),
            )
            contents = Contents(self, fmt, first, last, dives, extras, bars, panels)
            if form == "html":
                content = page.case_page(contents).encode()
            elif is_film:
                content = signature.signed(film.film(contents, form, seconds, progress), form)
            else:
                content = signature.signed(report.report(contents, form, progress), form)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(target, content)
        return target

    def _repr_html_(self) -> str:
        notes, css = self.notes, assets.stylesheet("markdown.css")
        return render("research/case.html", case=self, notes=notes, badges=badges(self.replay), markdown_css=css)
