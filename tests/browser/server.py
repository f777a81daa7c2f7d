"""A notebook server of any kind on the loopback address, with its settings and files all in one folder."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

PATIENCE = 90
"""Seconds. Nothing waits this long unless it has failed, or the kernels are compiling on a busy machine."""

ROOT = Path(__file__).parents[2]
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},
}
_PRIVATE_FOLDERS = (
    *("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR"),
    *("XDG_CONFIG_HOME", "XDG_STATE_HOME"),
)


class Server:
    """Runs `python -m` with the `arguments()` of a subclass, inside a `with` block."""

    def __init__(self, folder):
        self.folder, self.token = Path(folder), secrets.token_hex(16)
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def url(self, path):
        return f"http://127.0.0.1:{self.port}/{path}{'&' if '?' in path else '?'}token={self.token}"

    def jupyter_options(self):
        return [
            *("--no-browser", "--allow-root", "--expose-app-in-browser", "--ip=127.0.0.1", f"--port={self.port}"),
            *("--ServerApp.port_retries=0", f"--IdentityProvider.token={self.token}", "--LabApp.news_url=None"),
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LanguageServerManager.autodetect=False",
        ]

    def __enter__(self):
        home = self.folder / ".home"
        for name, values in _SETTINGS.items():
            path = home / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(values), encoding="utf-8")
        environment = {
            **os.environ,
            **{name: str(home / name) for name in _PRIVATE_FOLDERS},
            "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
            "MARIMO_SKIP_UPDATE_CHECK": "1",
            "PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "toolkit")]),
        }
        with (home / "log").open("wb") as log:
            command = [sys.executable, "-m", *self.arguments()]
            self.server = subprocess.Popen(command, cwd=self.folder, env=environment, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE
        while not self._listens():
            if self.server.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise RuntimeError("The server did not start:\n" + (home / "log").read_text(encoding="utf-8"))
            time.sleep(0.1)
        return self

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __exit__(self, *_):
        self.server.terminate()
        self.server.wait(PATIENCE)
