"""What each panel shows, as plain data that the player, the plots and the offline page all draw.

Panels over time take a `Stretch` and give a Plotly figure as a dict. Panels of one moment take `Instants`,
which are many moments at once, and give a column with a row for each.
"""

from collections.abc import Iterable

from tickscope.engine import Replay
from tickscope.views.theme import one_of

PANELS = ("heatmap", "tape", "volume", "depth", "ladder", "queue", "trades")


def chosen_panels(replay: Replay, panels: str | Iterable[str] | None) -> tuple[str, ...]:
    """The panels that a `panels=` argument names, in the order of `PANELS`."""
    if panels is None:
        return ("tape", "volume", "depth", "ladder") if len(replay.log.effects) else ("tape", "volume", "trades")
    if isinstance(panels, str):
        panels = PANELS if panels == "all" else panels.replace(",", " ").split()
    names = {one_of("Each panel", name, PANELS) for name in panels}
    return tuple(name for name in PANELS if name in names)
