"""Anatomies, order stories and ghost orders that show themselves in a notebook, and draw their figures."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tickscope import analysis, rerun
from tickscope.engine import Length, Replay
from tickscope.language import Message
from tickscope.views.research import summaries

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from tickscope.views.rerun import Comparison

_TABLES = Message(
    "Tables: depth, levels, sweeps, signs, recovery, series", "表格：depth、levels、sweeps、signs、recovery、series"
)
_GHOST = Message("Ghost order: the market does not react to it", "虚拟委托：市场不会对它作出反应")


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(analysis.Anatomy):
    __doc__ = analysis.Anatomy.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Price, depth and flow around the dive, beside the ledger of its bids, as a Plotly figure."""
        from tickscope.views.research.figures import anatomy_figure

        return anatomy_figure(self._replay, self, palette, theme)

    def without_largest_sellers(self, count: int = 3, after: Length = "1min") -> "Comparison":
        """Rerun the dive without its `count` largest sweeps, until `after` its trough, and compare it with the day."""
        from tickscope.views.rerun import Comparison

        other, found = rerun.without_largest(self._replay, self, count, after)
        return Comparison(**vars(found), _days=(self._replay, other))

    @property
    def sentences(self) -> tuple[str, ...]:
        """What happened, in words; and where the data can be rerun, what would have without the largest sellers."""
        return (*super().sentences, *map(str, self._without_sellers))

    @cached_property
    def _without_sellers(self) -> tuple[Message, ...]:
        if rerun.why_not(self._replay) or rerun.has_faults(self._replay) or self.sweeps["order_id"].isna().all():
            return ()
        return self.without_largest_sellers().messages[:1]

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": summaries.anatomy_text(self._replay, self)}, raw=True)
        display(self.figure())
        tables = summaries.anatomy_tables(self._replay, self)
        display({"text/plain": _TABLES(), "text/html": tables}, raw=True)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OrderStory(analysis.OrderStory):
    __doc__ = analysis.OrderStory.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Its fills against the trade price, over its place in the queue, as a Plotly figure."""
        from tickscope.views.research.figures import order_figure

        title = summaries.ORDER(name=summaries.order_name(self.order_id, self.inferred))
        return order_figure(self._replay, self, title, palette, theme)

    def _repr_html_(self) -> str:
        return summaries.order_html(self._replay, self)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WhatIf(analysis.WhatIf):
    __doc__ = analysis.WhatIf.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Its fills against the trade price, over its place in the queue, as a Plotly figure."""
        from tickscope.views.research.figures import order_figure

        title = _GHOST()
        return order_figure(self._replay, self, title, palette, theme)

    def _repr_html_(self) -> str:
        return summaries.what_if_html(self._replay, self)
