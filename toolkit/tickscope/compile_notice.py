"""Tells a user who is waiting for the compiler why: in the cell that is running, or on a terminal.

Nothing is written to a pipe or a file, and a scan's workers say nothing.
"""

import multiprocessing
import sys
from functools import cache
from typing import TYPE_CHECKING

from tickscope.language import Message

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.display import DisplayHandle

_COMPILING = Message(
    "tickscope is compiling. This takes some seconds, and only the first time.",
    "tickscope 正在编译，需要等几秒钟，仅首次如此。",
)
_BETWEEN_CELLS = ("post_run_cell", "pre_run_cell")
"""IPython's events that end a notice. The second is for one that a click in a widget brought up, outside any cell."""
_shown: list["DisplayHandle"] = []
"""The notice in the cell that is running, if it has one."""


def announce_compiling() -> None:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and hasattr(shell, "kernel"):
        _show_in_cell(shell)
    elif sys.stderr and sys.stderr.isatty() and multiprocessing.parent_process() is None:
        _print_once()


def _show_in_cell(shell: "InteractiveShell") -> None:
    """Show the notice until the cell ends.

    It is an update to an empty output, and is emptied again, so a saved notebook and a tool that compares outputs see
    the same whether or not anything was compiled.
    """
    from IPython.display import display

    def clear(_cell: object) -> None:
        for event in _BETWEEN_CELLS:
            shell.events.unregister(event, clear)
        _shown.pop().update({}, raw=True)

    if not _shown:
        _shown.append(display({}, raw=True, display_id=True))
        _shown[0].update({"text/html": f"<em>{_COMPILING()}</em>"}, raw=True)
        for event in _BETWEEN_CELLS:
            shell.events.register(event, clear)


@cache
def _print_once() -> None:
    from tqdm import tqdm

    tqdm.write(_COMPILING(), file=sys.stderr)  # above any progress bar, not through it
