"""Two players side by side."""

import ipywidgets
import pandas as pd

from tickscope.engine import Replay, When
from tickscope.views.player import Player


class PlayerPair(ipywidgets.GridBox):
    """Two versions of a day on one clock. Playing, stepping or seeking in either moves both."""

    def __init__(
        self, days: tuple[Replay, Replay], at: When, span: tuple[pd.Timestamp, pd.Timestamp], panels: str, levels: int
    ) -> None:
        window = span if span[0] < span[1] else None
        self.players = tuple(Player(day, at, panels=panels, levels=levels, window=window) for day in days)
        self.players[0].link(self.players[1])
        super().__init__(self.players, layout={"grid_template_columns": "repeat(2, minmax(0, 1fr))"})

    def __repr__(self) -> str:
        return f"PlayerPair{self.players!r}"
