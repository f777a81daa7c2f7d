"""The course as it is committed. nbval runs it; these read it as a viewer without a kernel does."""

import ast
import json
import re
from pathlib import Path

import nbformat
import pandas as pd
import pytest

from notebooks.refresh import mark_slides
from tickscope.cli.course import course

FOLDER = Path(__file__).parents[1] / "notebooks"
PATHS = course()
MACHINE_PATH = re.compile(r"(?<![\w.])/(?:tmp|home|root|work|Users|var|usr|opt)/|\b[A-Z]:\\|site-packages|\btmp\w{8}\b")


@pytest.fixture(params=PATHS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def notebook(path):
    return nbformat.read(path, as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def prose(notebook):
    return [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]


def test_they_are_numbered_in_order_and_the_tour_links_to_the_rest():
    assert [path.name[:3] for path in PATHS] == [f"{number:02}_" for number in range(1, len(PATHS) + 1)]
    assert PATHS[0].name == "01_tour.ipynb"
    links = re.findall(r"\]\((\S+\.ipynb)\)", "".join(prose(nbformat.read(PATHS[0], as_version=4))))
    assert links == [path.name for path in PATHS[1:]]


def test_it_was_run_once_from_top_to_bottom_without_an_error_or_a_warning(notebook):
    nbformat.validate(notebook)
    counts = [cell.execution_count for cell in notebook.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert not [output for output in outputs(notebook) if output.output_type == "error"]
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr"]


def test_it_is_small_and_holds_no_widget_or_script(path, notebook):
    assert path.stat().st_size < 500_000
    assert set(notebook.metadata) == {"kernelspec", "language_info"}
    saved = json.dumps(outputs(notebook))
    assert not [mark for mark in ("vnd.jupyter.widget", "<script", "application/javascript") if mark in saved]


def test_its_slides_are_marked(notebook):
    saved = [cell.metadata for cell in notebook.cells]
    mark_slides(notebook)
    assert saved == [cell.metadata for cell in notebook.cells], "save it with notebooks/refresh.py"


def test_it_has_pictures_that_show_without_javascript(notebook):
    shown = [output.get("data", {}) for output in outputs(notebook)]
    figures = [data for data in shown if "application/vnd.plotly.v1+json" in data]
    assert all("image/png" in figure for figure in figures), "save it with notebooks/refresh.py"
    assert figures or any("<img" in data.get("text/html", "") for data in shown)


def test_it_names_no_folder_of_the_machine_that_ran_it(notebook):
    texts = [cell.source for cell in notebook.cells]
    for output in outputs(notebook):
        texts += [
            output.get("text", ""),
            *(output.get("data", {}).get(f"text/{kind}", "") for kind in ("plain", "html")),
        ]
    without_pictures = re.sub(r"base64,[\w+/=]+", "", "\n".join(texts))
    assert MACHINE_PATH.findall(without_pictures) == []


def test_it_says_that_its_data_is_simulated_and_folds_an_answer_under_each_exercise(notebook):
    texts = prose(notebook)
    assert "**simulated**" in texts[0]
    exercises = [text for text in texts if re.search(r"^\*\*\d\.\*\* ", text, re.MULTILINE)]
    assert len(exercises) >= 2
    assert all("<summary>Answer</summary>" in text and text.endswith("</details>") for text in exercises)


def test_an_answer_uses_only_what_the_course_has_shown_before_it():
    """Every method, attribute and keyword of an answer, but for those of pandas, stands in an earlier cell."""
    shown, unexplained = " ".join(dir(pd.DataFrame)) + " ascending dtype", []
    for path in PATHS:
        for cell in nbformat.read(path, as_version=4).cells:
            question, _, answer = cell.source.partition("<details>")
            shown += f" {question}"
            for code in re.findall(r"```python\n(.*?)\n```", answer, re.DOTALL):
                names = {
                    getattr(node, "attr", None) or getattr(node, "arg", None) for node in ast.walk(ast.parse(code))
                }
                unexplained += [(path.stem, name) for name in names - {None, "get_loc", *re.findall(r"\w+", shown)}]
    assert unexplained == []


def test_a_learners_notes_are_still_there_after_a_restart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = [cell.source for cell in nbformat.read(FOLDER / "06_a_dive.ipynb", 4).cells if cell.cell_type == "code"]

    def fresh_kernel():
        names = {}
        for source in cells:
            exec(source, names)
            if "case" in names:
                return names["case"]

    case = fresh_kernel()
    case.note("10:31", "My own note.")
    assert [note.text for note in fresh_kernel().notes] == [note.text for note in case.notes]
