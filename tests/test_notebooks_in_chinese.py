"""The Chinese course: it is whole, it follows the English, and it runs."""

import hashlib
import io
import os
import re
import subprocess
import sys
import tokenize

import nbformat
import pytest

from notebooks.refresh import answers
from tickscope.cli.course import CODE_MARK, PYTHON_BLOCK, copy_course, course, translations

CHINESE = re.compile(r"[\u4e00-\u9fff]")
each_notebook = pytest.mark.parametrize("path", course(), ids=lambda path: path.stem)


def has_english(code):
    """Whether code has a comment, a docstring or a title without any Chinese in it."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
    texts = [*comments, *re.findall(r'^ +""".*"""$|title="[^"]*"', code, re.MULTILINE)]
    return not all(map(CHINESE.search, texts))


@each_notebook
def test_all_prose_has_its_chinese_and_has_not_changed_since(path):
    chinese, to_do = translations(path), []
    for cell in nbformat.read(path, 4).cells:
        digest, found = hashlib.sha256(cell.source.encode()).hexdigest()[:8], chinese.pop(cell.id, None)
        is_missing = not found and (cell.cell_type == "markdown" or has_english(cell.source))
        if is_missing or (found and found.english_digest != digest):
            to_do.append(f"<!-- {cell.id} {digest} -->\n{cell.source}")
        elif found and cell.cell_type == "markdown":
            assert CHINESE.search(found.text), cell.id
            assert found.text.count(CODE_MARK) == len(PYTHON_BLOCK.findall(cell.source)), cell.id
        elif found:
            assert [phrase for phrase in found.phrases if phrase not in cell.source] == []
    if to_do:
        heading = f"Translate these in notebooks/zh/{path.stem}.md, each under its line:"
        pytest.fail("\n\n".join([heading, *to_do]), pytrace=False)
    assert not chinese, "these cells are gone"


@pytest.fixture(scope="module")
def chinese_course(tmp_path_factory):
    return {path: nbformat.read(path, 4) for path in copy_course(tmp_path_factory.mktemp("course"), "zh")}


def test_the_chinese_course_links_to_itself_and_has_chinese_comments_and_titles(chinese_course):
    names = {path.name for path in chinese_course}
    for notebook in chinese_course.values():
        nbformat.validate(notebook)
        for cell in notebook.cells:
            assert set(re.findall(r"\]\((\S+\.ipynb)\)", cell.source)) <= names
            assert cell.cell_type == "markdown" or not has_english(cell.source), cell.source


def test_the_course_and_its_answers_pass_under_nbval(chinese_course, tmp_path):
    """As one notebook, which forgets its names between lessons, since starting a kernel for each takes longer."""
    forget = "%reset -f"
    lessons = ([*notebook.cells, *answers(notebook)] for notebook in chinese_course.values())
    sources = [code for cells in lessons for code in (*(c.source for c in cells if c.cell_type == "code"), forget)]
    nbformat.write(nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)]), tmp_path / "all.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "all.ipynb"]
    environment = {**os.environ, "TICKSCOPE_LANGUAGE": "zh", "TMPDIR": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert f"{len(sources)} passed" in run.stdout, run.stdout
