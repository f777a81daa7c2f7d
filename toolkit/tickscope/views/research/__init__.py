"""Anatomies, order stories and ghost orders that show themselves in a notebook, and draw their figures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

from tickscope import analysis
from tickscope.engine import Replay
from tickscope.views.research import tables as html
from tickscope.views.theme import palette_for

if TYPE_CHECKING:
    import plotly.graph_objects as go


@dataclass(frozen=True, eq=False, repr=False)
class Anatomy(analysis.Anatomy):
    __doc__ = analysis.Anatomy.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "light") -> "go.Figure":
        """Price, depth and flow around the dive, beside the ledger of its bids, as a Plotly figure."""
        from tickscope.views.research.figures import anatomy_figure

        return anatomy_figure(self._replay, self, palette_for(self._replay, palette, theme))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": html.card(html.anatomy_text(self._replay, self))}, raw=True)
        display(self.figure())
        tables = html.card(html.anatomy_tables(self._replay, self))
        display({"text/plain": "Tables: depth, levels, sweeps, signs, recovery, series", "text/html": tables}, raw=True)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OrderStory(analysis.OrderStory):
    __doc__ = analysis.OrderStory.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "light") -> "go.Figure":
        """Its fills against the trade price, over its place in the queue, as a Plotly figure."""
        from tickscope.views.research.figures import order_figure

        title = f"Order {self.order_id}{' (inferred)' * self.inferred}"
        return order_figure(self._replay, self, title, palette_for(self._replay, palette, theme))

    def _repr_html_(self) -> str:
        return html.card(html.order_html(self._replay, self))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class WhatIf(analysis.WhatIf):
    __doc__ = analysis.WhatIf.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "light") -> "go.Figure":
        """Its fills against the trade price, over its place in the queue, as a Plotly figure."""
        from tickscope.views.research.figures import order_figure

        title = "Ghost order: the market does not react to it"
        return order_figure(self._replay, self, title, palette_for(self._replay, palette, theme))

    def _repr_html_(self) -> str:
        return html.card(html.what_if_html(self._replay, self))


def _displayed(compute: Callable[..., Any], view: type) -> Callable[..., Any]:
    """An analysis, with its own signature and docstring, whose result can display itself."""

    @wraps(compute)
    def analyse(replay: Replay, *args: Any, **options: Any) -> Any:
        return view(**vars(compute(replay, *args, **options)), _replay=replay)

    return analyse


anatomy = _displayed(analysis.anatomy, Anatomy)
order = _displayed(analysis.order, OrderStory)
what_if = _displayed(analysis.what_if, WhatIf)
