"""`tickscope lab`."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click

from tickscope.cli.course import copy_course
from tickscope.cli.wording import command
from tickscope.language import settings

DEFAULT_FOLDER = "tickscope-notebooks"
JUPYTER_DEFAULTS = Path(__file__).resolve().with_name("jupyter")
"""Has JupyterLab send widgets' messages to a thread of their own in the kernel, so that a player plays on while a cell
runs. It only changes the default: a user's own setting wins."""


@command(
    "把教程复制到一个文件夹，并在那里打开 JupyterLab。\n\n"
    "FOLDER 默认为 tickscope-notebooks。\n\n"
    "JupyterLab 沿用自己的身份验证，默认开启。",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED, metavar="[FOLDER] [JUPYTERLAB OPTIONS]")
def lab(arguments: tuple[str, ...]) -> int:
    """Copy the course's notebooks into a folder and open JupyterLab there.

    FOLDER is by default tickscope-notebooks. JupyterLab keeps its own authentication, which is on by default.
    """
    has_folder = arguments and not arguments[0].startswith("-")
    folder, *options = arguments if has_folder else (DEFAULT_FOLDER, *arguments)
    language, units = settings()
    tour = copy_course(Path(folder), language)[0]
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{tour.name}", *options]
    config_path = os.pathsep.join(filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(JUPYTER_DEFAULTS)]))
    ours = {"TICKSCOPE_LANGUAGE": language, "TICKSCOPE_UNITS": units, "JUPYTER_CONFIG_PATH": config_path}
    # Jupyter refuses the root user unless told, and in a container there is often no other.
    with _warming_up(), subprocess.Popen([*command, "--allow-root"], cwd=folder, env={**os.environ, **ours}) as server:
        return _wait_for(server)


@contextmanager
def _warming_up() -> Iterator[None]:
    """Compile in another process for as long as the block lasts. If that fails, the kernels compile for themselves."""
    command, nowhere = [sys.executable, "-P", "-m", "tickscope.cli.warm_up"], subprocess.DEVNULL
    with subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere) as process:
        try:
            yield
        finally:
            process.terminate()


def _wait_for(server: subprocess.Popen[bytes]) -> int:
    """The server's exit code. A request to end this process goes to the server, which would otherwise be left over."""
    usual_handler = signal.signal(signal.SIGTERM, lambda *_: server.terminate())
    while server.poll() is None:
        with suppress(KeyboardInterrupt):  # the server gets the signal too, and asks whether to stop
            server.wait()
    signal.signal(signal.SIGTERM, usual_handler)
    return server.returncode
