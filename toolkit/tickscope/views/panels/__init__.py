"""The panels. A new one is a file in this folder that ends in `PANEL = Panel(...)`: nothing else names it."""

import importlib
import pkgutil
from collections.abc import Iterable
from typing import TypeAlias

from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.views.panels.panel import Panel
from tickscope.views.theme import one_of

PanelChoice: TypeAlias = str | Panel | Iterable[str | Panel] | None
"""Names of panels or of sets of them, and users' own panels. None is the default for the day."""

_NAME_TAKEN = Message(
    "The name {name!r} is taken. Give your panel another.", "名称 {name!r} 已被占用，请给面板换一个名称。"
)


def _found_here() -> dict[str, Panel]:
    files = [importlib.import_module(f"{__name__}.{file.name}") for file in pkgutil.iter_modules(__path__)]
    panels = sorted((file.PANEL for file in files if hasattr(file, "PANEL")), key=lambda panel: panel.order)
    return {panel.name: panel for panel in panels}


PANELS = _found_here()
"""Ours by name, in the order in which they are laid out."""
SETS = ("all", "default", *sorted({name for panel in PANELS.values() for name in panel.sets}))

_PARTS_OF_A_FRAME = ("header", "caption", "followed", "readouts")


def chosen_panels(replay: Replay, panels: PanelChoice) -> tuple[str | Panel, ...]:
    """What a `panels=` argument asks for, in order of layout: ours by name, and users' as they are."""
    chosen: dict[str, Panel] = {}
    for each in _listed("default" if panels is None else panels):
        if isinstance(each, Panel):
            if each.name in (*_PARTS_OF_A_FRAME, *SETS) or (PANELS | chosen).get(each.name, each) is not each:
                raise ValueError(_NAME_TAKEN(name=each.name))
            chosen[each.name] = each
        elif one_of("Each panel", each, (*PANELS, *SETS)) in PANELS:
            chosen[each] = PANELS[each]
        else:
            chosen |= {name: panel for name, panel in PANELS.items() if _in_set(panel, each, replay)}
    in_order = sorted(chosen.values(), key=lambda panel: panel.order)
    return tuple(panel.name if panel.name in PANELS else panel for panel in in_order)


def panel_of(chosen: str | Panel) -> Panel:
    return PANELS[chosen] if isinstance(chosen, str) else chosen


def _listed(panels: str | Panel | Iterable[str | Panel]) -> Iterable[str | Panel]:
    if isinstance(panels, str):
        return panels.replace(",", " ").split()
    return [panels] if isinstance(panels, Panel) else panels


def _in_set(panel: Panel, name: str, replay: Replay) -> bool:
    return panel.fills(replay) and (panel.opens(replay) if name == "default" else name in ("all", *panel.sets))
