"""Comparisons and accounts that show themselves in a notebook. `trading` has the player in which one can trade."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from tickscope import rerun
from tickscope.engine import Replay, When
from tickscope.views.rerun import summaries

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from tickscope.views.rerun.pair import PlayerPair


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(rerun.Comparison):
    __doc__ = rerun.Comparison.__doc__
    _days: tuple[Replay, Replay]

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Both price paths, over the difference in price and in depth, as a Plotly figure."""
        from tickscope.views.rerun.figures import comparison_figure

        return comparison_figure(self._days, self, palette, theme)

    def player(self, at: When | None = None, *, panels: str = "tape ladder", levels: int = 5) -> "PlayerPair":
        """Both days side by side on one clock, by default from where their books part. `.players` holds the two."""
        from tickscope.views.rerun.pair import PlayerPair

        opens = at if at is not None else self.parted or self.start
        return PlayerPair(self._days, opens, (self.start, self.end), panels, levels)

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display({"text/plain": repr(self), "text/html": summaries.comparison_html(self._days, self)}, raw=True)
        display(self.figure())


@dataclass(frozen=True, eq=False, repr=False)
class Account(rerun.Account):
    __doc__ = rerun.Account.__doc__
    _replay: Replay

    def figure(self, palette: str = "auto", theme: str = "auto") -> "go.Figure":
        """Each fill among the trade prices, over the position, as a Plotly figure."""
        from tickscope.views.rerun.figures import account_figure

        return account_figure(self._replay, self, palette, theme)

    def __repr__(self) -> str:
        return "\n".join(map(str, summaries.account_messages(self._replay, self)))

    def _repr_html_(self) -> str:
        return summaries.account_html(self._replay, self)
