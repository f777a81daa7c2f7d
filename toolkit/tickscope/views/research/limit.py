"""A limit queue's anatomy that shows itself in a notebook: sentences, a figure and tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tickscope import analysis
from tickscope.analysis import length_text, time_text
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.views.pages import render
from tickscope.views.research.summaries import badges, size_cell, text_table

if TYPE_CHECKING:
    import plotly.graph_objects as go

_TEMPLATE = "research/result.html"
_TITLES = {
    ("up", True): Message("Limit-up queue from {start}, broken at {end}", "涨停炸板：{start} 至 {end}"),
    ("down", True): Message("Limit-down queue from {start}, broken at {end}", "跌停打开：{start} 至 {end}"),
    ("up", False): Message("Limit-up queue from {start}", "涨停封单：{start} 起"),
    ("down", False): Message("Limit-down queue from {start}", "跌停封单：{start} 起"),
}
_WITHDRAWALS = Message("Largest cancels", "最大的几笔撤单")
_SWEEPS = Message("Largest orders that traded against it", "与封单成交最多的委托")
_TABLES = Message(
    "Tables: depth, withdrawals, sweeps, signs, series", "表格：depth、withdrawals、sweeps、signs、series"
)


@dataclass(frozen=True, eq=False, repr=False)
class LimitAnatomy(analysis.LimitAnatomy):
    __doc__ = analysis.LimitAnatomy.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """The queue and what had left it, by the clock and change by change, as a Plotly figure."""
        from tickscope.views.research.limit_figure import limit_figure

        return limit_figure(self._replay, self, palette, theme)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": limit_text(self._replay, self)}, raw=True)
        display(self.figure())
        display({"text/plain": _TABLES(), "text/html": limit_tables(self._replay, self)}, raw=True)


def limit_text(replay: Replay, found: analysis.LimitAnatomy) -> str:
    """The heading and the sentences."""
    title = _TITLES[found.limit, found.broke](start=time_text(found.start), end=found.end and time_text(found.end))
    shown = badges(replay, degraded=found.degraded)
    return render(_TEMPLATE, title=title, badges=shown, sentences=found.sentences, unknown=found.unknown)


def limit_tables(replay: Replay, found: analysis.LimitAnatomy) -> str:
    """Who withdrew, beside who traded."""
    columns: dict[str, Callable[..., str]] = {
        "time": time_text,
        "order": str,
        "qty": lambda qty: size_cell(replay, qty),
        "share": "{:.1%}".format,
    }
    withdrawals, sweeps = (table.rename(columns={"order_id": "order"}) for table in (found.withdrawals, found.sweeps))
    tables = [
        [text_table(replay, _WITHDRAWALS(), withdrawals, **columns, rested=length_text)],
        [text_table(replay, _SWEEPS(), sweeps, **columns)],
    ]
    return render(_TEMPLATE, tables=tables)
