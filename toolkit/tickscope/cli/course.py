"""The course's notebooks, in either language.

Each notebook is written once, in English. Its Chinese is `zh/NAME.md` beside it, which has a section for each cell
that has words in it. A section starts with the line `<!-- CELL_ID DIGEST -->`, where the digest is of the English that
was translated. For a Markdown cell the section is the Chinese Markdown, in which `<!-- code -->` stands for the
cell's next block of Python. For a code cell it is lines of `English phrase => 中文`, for comments and chart titles.
"""

import json
import re
from pathlib import Path
from typing import NamedTuple

from tickscope.files import write_atomically
from tickscope.language import Message

PYTHON_BLOCK = re.compile(r"```python\n.*?\n```", re.DOTALL)
CODE_MARK = "<!-- code -->"

_NO_COURSE = Message(
    "This installation of tickscope lacks the course's notebooks. Install it again.",
    "当前安装的 tickscope 缺少教程文件，请重新安装。",
)


class Translation(NamedTuple):
    """One cell's section in a Chinese file."""

    english_digest: str
    text: str

    @property
    def phrases(self) -> dict[str, str]:
        """A code cell's Chinese, by the English that it replaces."""
        return dict(line.split(" => ") for line in self.text.splitlines())


def course() -> list[Path]:
    """The English notebooks, the tour first: inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package / "notebooks", package.parents[1] / "notebooks"):
        if notebooks := sorted(path for path in folder.glob("[0-9][0-9]_*.ipynb") if path.suffixes == [".ipynb"]):
            return notebooks
    raise FileNotFoundError(_NO_COURSE())


def copy_course(folder: Path, language: str = "en") -> list[Path]:
    """Write the notebooks that a folder lacks, and return where they all are. A file that is there is left alone.

    The Chinese ones are named NAME.zh.ipynb, so that one folder can hold both courses.
    """
    folder.mkdir(parents=True, exist_ok=True)
    copies = []
    for notebook in course():
        copies.append(folder / (_chinese_name(notebook) if language == "zh" else notebook.name))
        if not copies[-1].exists():
            write_atomically(copies[-1], _in_chinese(notebook) if language == "zh" else notebook.read_bytes())
    return copies


def translations(notebook: Path) -> dict[str, Translation]:
    """The Chinese of a notebook's cells, by their ids."""
    path = notebook.parent / "zh" / f"{notebook.stem}.md"
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    _, *parts = re.split(r"^<!-- (\S+) ([0-9a-f]{8}) -->$", text, flags=re.MULTILINE)
    sections = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return {cell_id: Translation(digest, section.strip()) for cell_id, digest, section in sections}


def _chinese_name(notebook: Path) -> str:
    return f"{notebook.stem}.zh.ipynb"


def _in_chinese(path: Path) -> str:
    """A notebook's file in Chinese. It has no outputs, since the saved ones are in English."""
    notebook, chinese = json.loads(path.read_bytes()), translations(path)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
        if cell.get("id") in chinese:
            translate = _translated_code if cell["cell_type"] == "code" else _translated_prose
            cell["source"] = translate("".join(cell["source"]), chinese[cell["id"]]).splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _translated_code(code: str, translation: Translation) -> str:
    for english, chinese in translation.phrases.items():
        code = code.replace(english, chinese)
    return code


def _translated_prose(english: str, translation: Translation) -> str:
    prose = translation.text
    for block in PYTHON_BLOCK.findall(english):
        prose = prose.replace(CODE_MARK, block, 1)
    for notebook in course():
        prose = prose.replace(f"]({notebook.name})", f"]({_chinese_name(notebook)})")
    return prose
