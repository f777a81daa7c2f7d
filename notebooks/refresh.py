"""Run the course's notebooks again, and save them as they are committed: `python notebooks/refresh.py [NOTEBOOK ...]`.

Each Plotly figure gains a picture of itself, for viewers that run no JavaScript, and each player keeps only its still.
Slides are marked. The exercises' answers are run too, and printed, to be read against their text.
It needs Chromium, as the tests do.
"""

import os
import re
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from playwright.sync_api import Page, sync_playwright
from plotly.offline import get_plotlyjs

FIGURE, WIDGET = "application/vnd.plotly.v1+json", "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"},
    "language_info": {"name": "python"},
}
DRAW = "({data, layout}) => Plotly.toImage({data, layout}, {format: 'png', width: 900, height: layout.height ?? 450})"


def answers(notebook: NotebookNode) -> list[NotebookNode]:
    """The code in the folded answers, as cells."""
    folded = "".join(cell.source for cell in notebook.cells if "<details>" in cell.source)
    return [nbformat.v4.new_code_cell(code) for code in re.findall(r"```python\n(.*?)\n```", folded, re.DOTALL)]


def mark_slides(notebook: NotebookNode) -> None:
    """A heading starts a slide. Other prose starts a slide below that one, and code stays with the prose before it."""
    for cell in notebook.cells:
        kind = "" if cell.cell_type == "code" else "slide" if cell.source.startswith("#") else "subslide"
        cell.metadata = nbformat.from_dict({"slideshow": {"slide_type": kind}} if kind else {})


def refresh(path: Path, page: Page) -> None:
    notebook = nbformat.read(path, as_version=4)
    solved = answers(notebook)
    trial = nbformat.v4.new_notebook(cells=[*notebook.cells, *solved])
    with TemporaryDirectory() as folder:
        NotebookClient(trial, kernel_name="python3", record_timing=False, coalesce_streams=True).execute(cwd=folder)

    notebook.cells, notebook.metadata = trial.cells[: len(notebook.cells)], nbformat.from_dict(METADATA)
    mark_slides(notebook)
    for cell in notebook.cells:
        if "outputs" in cell:  # without the empty place of a notice about compiling
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
        for data in (output.data for output in cell.get("outputs", []) if "data" in output):
            data.pop(WIDGET, None)
            if FIGURE in data:
                data["image/png"] = page.evaluate(DRAW, data[FIGURE]).partition(",")[2]
    nbformat.write(notebook, path)

    print(f"== {path.name}: {path.stat().st_size // 1000} KB")
    for number, cell in enumerate(trial.cells[len(notebook.cells) :], 1):
        texts = (output.get("text") or output.data.get("text/plain", "") for output in cell.outputs)
        print(f"-- answer {number}", *texts, sep="\n")


def main() -> None:
    paths = [Path(name) for name in sys.argv[1:]] or sorted(Path(__file__).parent.glob("*.ipynb"))
    names = (os.environ.get("TICKSCOPE_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names)), None)).new_page()
        page.add_script_tag(content=get_plotlyjs())
        for path in paths:
            refresh(path, page)


if __name__ == "__main__":
    main()
