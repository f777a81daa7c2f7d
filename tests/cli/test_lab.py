"""`tickscope lab`, with a stand-in for JupyterLab. tests/browser/test_tour.py starts the real one."""

import json
import subprocess
import sys

import psutil
import pytest

from tickscope.cli import main
from tickscope.cli.course import copy_course, course

RECORDS_ITS_START = """
import json, os, sys
json.dump({"arguments": sys.argv[1:], **os.environ}, open("given", "w"))
sys.exit(7)
"""


def stand_in(folder, code):
    folder.mkdir()
    (folder / "jupyterlab.py").write_text(code, encoding="utf-8")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_course_is_copied_but_never_over_edits(tmp_path, language):
    tour, *others = copy_course(tmp_path / "course", language)
    assert len(others) == len(course()) - 1 >= 7
    tour.write_text("mine", encoding="utf-8")
    others[0].unlink()
    copy_course(tmp_path / "course", language)
    assert (tour.read_text(encoding="utf-8"), others[0].exists()) == ("mine", True)


@pytest.mark.parametrize(
    ("arguments", "folder", "tour", "language"),
    [
        ("--port 8890", "tickscope-notebooks", "01_tour.ipynb", "en"),
        ("mine --port 8890", "mine", "01_tour.ipynb", "en"),
        ("--language zh mine --port 8890", "mine", "01_tour.zh.ipynb", "zh"),
        ("--port 8890 --language=zh", "tickscope-notebooks", "01_tour.zh.ipynb", "zh"),
    ],
)
def test_lab_passes_on_the_language_other_options_and_the_exit_code(
    arguments, folder, tour, language, tmp_path, monkeypatch
):
    stand_in(tmp_path / folder, RECORDS_ITS_START)
    copy_course(tmp_path / folder)  # from an earlier visit in English
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "my-own")
    assert main(["lab", *arguments.split()]) == 7
    given = json.loads((tmp_path / folder / "given").read_bytes())
    assert given["arguments"] == [f"--LabApp.default_url=/lab/tree/{tour}", "--port", "8890", "--allow-root"]
    assert given["TICKSCOPE_LANGUAGE"] == language
    assert given["JUPYTER_CONFIG_PATH"].startswith("my-own")
    assert ("订单簿" in (tmp_path / folder / tour).read_text(encoding="utf-8")) == (language == "zh")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_ending_lab_ends_the_server_and_the_compiler(tmp_path):
    stand_in(tmp_path / "course", "import time; time.sleep(0.2); print(flush=True); time.sleep(60)")
    command = [sys.executable, "-m", "tickscope", "lab", tmp_path / "course"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as lab:
        lab.stdout.readline()
        children = psutil.Process(lab.pid).children()
        assert len(children) == 2
        lab.terminate()
    assert not [child for child in children if child.is_running()]
