"""A report in a running notebook, where a click on a finding opens it in a player."""

import anywidget
import ipywidgets
import traitlets as t
from IPython.display import display

from tickscope.checks import Report
from tickscope.checks.result import Check
from tickscope.language import Message, settings
from tickscope.views import assets
from tickscope.views.player.state import LOCK
from tickscope.views.player.still import as_still
from tickscope.views.player.widget import Player
from tickscope.views.theme import Json
from tickscope.views.wording import WORDS

_RUN_THE_CELL = Message(
    "Run the cell to open these findings in a player.", "运行此单元格后，可在播放器中打开这些问题。"
)


class _LiveReport(anywidget.AnyWidget):
    """The report's own HTML, in which each element with a `data-finding` number gets a button."""

    _esm = assets.script("findings.js")
    _css = assets.stylesheet()
    html = t.Unicode().tag(sync=True)
    still = t.Unicode().tag(sync=True)
    """The class of the plain copy, which this one hides."""
    gone = t.Unicode().tag(sync=True)


class FindingsBrowser(ipywidgets.VBox):
    """A report, and under it a `player` once a finding has been clicked."""

    def __init__(self, report: Report, html: str, still: str) -> None:
        self.player: Player | None = None
        self._report, self._live = report, _LiveReport(html=html, still=still, gone=WORDS[settings().language]["gone"])
        self._live.on_msg(self._receive)
        super().__init__([self._live])

    def _receive(self, _widget: object, message: Json, _buffers: object) -> None:
        finding = self._report.findings.loc[message["finding"]]
        with LOCK:
            if self.player is None:
                # A player shows the built-in checks' findings by itself, and the user's own as marks.
                own = self._report.findings[~self._report.findings["check"].isin(list(Check))]
                self.player = Player(self._report.replay, finding, overlay=True, marks=own if len(own) else None)
                self.children = (self._live, self.player)
            self.player.playing = False
            self.player.seek(finding)
            self.player.reveal()

    def __repr__(self) -> str:
        return _RUN_THE_CELL()


def display_report(report: Report, html: str) -> None:
    """Show a report's HTML, which needs no kernel, and then the live copy that takes its place while there is one."""
    stand_in, still = as_still(html)
    display({"text/plain": repr(report), "text/html": stand_in}, raw=True)
    if len(report.findings):
        display(FindingsBrowser(report, html, still))
