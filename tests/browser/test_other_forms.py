"""A case as a PDF, a picture and a film, read back with other libraries than wrote them."""

import asyncio
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import imageio_ffmpeg
import pytest
from PIL import Image, ImageChops, ImageSequence
from pypdf import PdfReader

from tests.analysis.test_limit_anatomy import broken_limit
from tickscope.cli import main
from tickscope.language import using
from tickscope.views.export import signature

HOSTILE = '<script>document.body.remove()</script> <img src="file:///a.png"> </title> {{ 7 * 7 }} $x$'


@pytest.fixture
def case(tmp_path, chromium):
    day, _ = broken_limit()
    case = day.case(tmp_path / "private-name.yaml", title=HOSTILE)
    case.note("10:00:04", HOSTILE, tags=["<b>tag</b>"])
    return case


def squeezed(text):
    """A PDF's text comes back with spaces of its own, and with look-alikes of some Chinese characters."""
    return "".join(unicodedata.normalize("NFKC", text).replace("⻓", "长").split())


def test_a_chinese_pdf_from_a_notebooks_event_loop(case, tmp_path):
    day, _ = broken_limit()
    row = day.limit_queues().iloc[0]

    async def cell():
        return case.export(tmp_path / "report.pdf", language="zh", progress=False)

    with ThreadPoolExecutor(1) as thread:  # other tests' browser keeps a loop running in this one
        path = thread.submit(asyncio.run, cell()).result()
    report = PdfReader(path, strict=True)
    text = squeezed("".join(page.extract_text() for page in report.pages))
    with using("zh"):
        assert all(squeezed(sentence) in text for sentence in day.anatomy(row).sentences)
    assert text.count(squeezed(HOSTILE)) == 2 and "<b>tag</b>" in text and report.metadata.title == HOSTILE
    assert "买一11.00580,000股" in text and "全天数据质量" in text and "模拟" in text
    links = [each.get_object() for page in report.pages for each in page.annotations or []]
    everything = text + str(report.metadata) + path.read_bytes().decode("latin-1")
    assert links == [] and tmp_path.name not in everything and "private-name" not in everything
    assert signature.is_export(path, "pdf")


def test_a_picture_replaces_only_an_earlier_export(case, tmp_path):
    path = tmp_path / "summary.PNG"
    Image.new("RGB", (9, 9)).save(path)
    with pytest.raises(FileExistsError, match="overwrite=True"):
        case.export(path)
    with Image.open(case.export(path, overwrite=True, progress=False)) as picture:
        picture.load()
        assert picture.width > 1500 and picture.height > 1500 and len(picture.getcolors(1 << 20)) > 100
    assert signature.is_export(path, "png")


def test_a_film_stops_at_a_note_and_shows_it(case, tmp_path):
    folder = broken_limit()[0].save(tmp_path / "day")
    window = ["--start", "10:00:01", "--end", "10:00:09", "--seconds", "0.4"]
    assert main(["export", str(folder), str(case.path), str(tmp_path / "film.mp4"), *window]) == 0
    frames = imageio_ffmpeg.read_frames(tmp_path / "film.mp4")
    facts = next(frames)
    frames.close()
    with Image.open(case.export(tmp_path / "film.gif", "10:00:01", "10:00:09", seconds=0.4, progress=False)) as film:
        shots = [(frame.convert("RGB"), frame.info["duration"]) for frame in ImageSequence.Iterator(film)]
    assert facts["codec"] == "h264" and facts["size"] == (1920, 1080)
    assert facts["duration"] == pytest.approx(sum(length for _, length in shots) / 1000, abs=0.3)
    before, at_note, _ = (picture for picture, length in shots if length > 1000)
    for area in ((0, 640, 1280, 720), (1000, 40, 1280, 90)):  # the caption, and the clock
        assert ImageChops.difference(before.crop(area), at_note.crop(area)).convert("L").getextrema()[1] > 100
    for form in ("mp4", "gif"):
        path = tmp_path / f"film.{form}"
        assert signature.is_export(path, form) and tmp_path.name.encode() not in path.read_bytes()


def test_what_is_missing_is_named_and_nothing_is_written(case, tmp_path, monkeypatch):
    monkeypatch.setenv("TICKSCOPE_BROWSER", str(tmp_path / "no-browser"))
    with pytest.raises(OSError, match="needs Chrome, Edge or Chromium"):
        case.export(tmp_path / "out" / "report.pdf", progress=False)
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    with pytest.raises(ImportError, match=r"tickscope\[export\]"):
        case.export(tmp_path / "out" / "film.mp4")
    assert not (tmp_path / "out").exists()
