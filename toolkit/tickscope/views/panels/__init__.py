"""The panels. A new one is a file with a `Panel`, and an entry in `PANELS`."""

from collections.abc import Iterable

from tickscope.engine import Replay
from tickscope.views.panels import depth, heatmap, ladder, queue, tape, trades, volume
from tickscope.views.theme import one_of

PANELS = {file.PANEL.name: file.PANEL for file in (heatmap, tape, volume, depth, ladder, queue, trades)}
"""By name, in the order in which they are laid out."""


def chosen_panels(replay: Replay, panels: str | Iterable[str] | None) -> tuple[str, ...]:
    """The panels that a `panels=` argument names, in the order of `PANELS`."""
    if panels is None:
        panels = "tape volume depth ladder" if len(replay.log.effects) else "tape volume trades"
    if isinstance(panels, str):
        panels = PANELS if panels == "all" else panels.replace(",", " ").split()
    names = {one_of("Each panel", name, PANELS) for name in panels}
    return tuple(name for name in PANELS if name in names)
