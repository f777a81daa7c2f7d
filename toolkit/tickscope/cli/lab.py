"""`tickscope lab`."""

import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import click

DEFAULT_FOLDER = "tickscope-notebooks"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FOLDER] [JUPYTERLAB OPTIONS]")
def lab(arguments: tuple[str, ...]) -> int:
    """Copy the course's notebooks into a folder and open JupyterLab there.

    FOLDER is by default tickscope-notebooks. JupyterLab keeps its own authentication, which is on by default.
    """
    has_folder = arguments and not arguments[0].startswith("-")
    folder, *options = arguments if has_folder else (DEFAULT_FOLDER, *arguments)
    tour = copy_course(Path(folder))[0]
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{tour.name}", *options]
    # Jupyter refuses the root user unless told, and in a container there is often no other.
    with subprocess.Popen([*command, "--allow-root"], cwd=folder) as server:
        while server.poll() is None:
            with suppress(KeyboardInterrupt):  # the server gets the signal too, and asks whether to stop
                server.wait()
    return server.returncode


def course() -> list[Path]:
    """The notebooks, the tour first: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return sorted((package / "notebooks").glob("*.ipynb")) or sorted((package.parents[1] / "notebooks").glob("*.ipynb"))


def copy_course(folder: Path) -> list[Path]:
    """Copy the notebooks that a folder lacks, and return where they all are. A file that is there is left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in course():
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    return [folder / notebook.name for notebook in course()]
