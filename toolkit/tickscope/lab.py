"""Put the course's notebooks in a folder, and open JupyterLab there."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def course() -> list[Path]:
    """The notebooks, the tour first: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return sorted((package / "notebooks").glob("*.ipynb")) or sorted((package.parents[1] / "notebooks").glob("*.ipynb"))


def copy_course(folder: Path) -> list[Path]:
    """Copy the notebooks that a folder lacks, and return where they all are. A file that is there is left alone."""
    folder.mkdir(parents=True, exist_ok=True)
    for notebook in course():
        if not (folder / notebook.name).exists():
            shutil.copyfile(notebook, folder / notebook.name)
    return [folder / notebook.name for notebook in course()]


def open_lab(folder: Path, options: Sequence[str] = ()) -> int:
    """Run JupyterLab on the tour until it is stopped, with its authentication as the user has it: on by default."""
    tour = copy_course(folder)[0]
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{tour.name}", *options]
    # Jupyter refuses the root user unless told, and in a container there is often no other.
    with subprocess.Popen([*command, "--allow-root"], cwd=folder) as server:
        while server.poll() is None:
            try:
                server.wait()
            except KeyboardInterrupt:
                continue  # The server has the signal too, and asks whether to stop.
    return server.returncode
