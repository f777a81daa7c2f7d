"""Anatomies, order stories and ghost orders that show themselves in a notebook, and draw their figures."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tickscope import analysis
from tickscope.engine import Replay
from tickscope.views.research import summaries

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(analysis.Anatomy):
    __doc__ = analysis.Anatomy.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Price, depth and flow around the dive, beside the ledger of its bids, as a Plotly figure."""
        from tickscope.views.research.figures import anatomy_figure

        return anatomy_figure(self._replay, self, palette, theme)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": summaries.anatomy_text(self._replay, self)}, raw=True)
        display(self.figure())
        tables = summaries.anatomy_tables(self._replay, self)
        display({"text/plain": "Tables: depth, levels, sweeps, signs, recovery, series", "text/html": tables}, raw=True)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OrderStory(analysis.OrderStory):
    __doc__ = analysis.OrderStory.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Its fills against the trade price, over its place in the queue, as a Plotly figure."""
        from tickscope.views.research.figures import order_figure

        title = f"Order {self.order_id} (inferred)" if self.inferred else f"Order {self.order_id}"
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

        title = "Ghost order: the market does not react to it"
        return order_figure(self._replay, self, title, palette, theme)

    def _repr_html_(self) -> str:
        return summaries.what_if_html(self._replay, self)
