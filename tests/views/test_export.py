"""What a case's export holds."""

import base64
import gzip
import json
import re

import pytest

import tickscope
from tests.analysis.days import simulated
from tests.analysis.test_anatomy import story
from tickscope.views.research import summaries


def embedded(path):
    """The page's own text, and the data that it carries, inflated."""
    text = path.read_text(encoding="utf-8")
    packed = re.search(r'id="data">([^<]*)<', text)[1]
    return re.sub(r"<script.*?</script>", "", text, flags=re.S), gzip.decompress(base64.b64decode(packed)).decode()


@pytest.mark.parametrize("precision", ["snapshots", "trades"])
def test_the_page_holds_only_what_its_notice_says(tmp_path, precision):
    day = simulated(precision)
    case, dive = day.case(tmp_path / "dive.yaml"), day.dives().iloc[0]
    case.note(dive, "inside")
    case.note("14:00", "elsewhere")
    start, end = dive["start"].floor("min"), dive["trough"].ceil("min")
    text, data = embedded(case.export(tmp_path / "out" / "dive.html", start, end))
    assert "inside" in text and "elsewhere" not in text + data
    assert "The price fell" in text and "Health" in text
    (figure,) = json.loads(data.splitlines()[0])["figures"]
    drawn = [x[11:19] for trace in json.loads(figure)["data"] if trace.get("xaxis") != "x2" for x in trace["x"]]
    stated = re.search(r"Its anatomy also shows .* from (\S+) to (\S+)\.", text).groups()
    assert stated[0] <= min(drawn) and max(drawn) <= stated[1]


@pytest.mark.parametrize("window", [("10:29:40", "10:30:30"), ("10:30:30", "10:30:50"), ("10:32:20", "10:32:25")])
def test_any_window_that_touches_a_dive_holds_the_notebooks_anatomy(tmp_path, window):
    day = tickscope.sample("dive")
    anatomy = day.anatomy()
    text, data = embedded(day.case(tmp_path / "dive.yaml").export(tmp_path / "dive.html", *window))
    assert summaries.anatomy_text(day.replay, anatomy) in text
    assert summaries.anatomy_tables(day.replay, anatomy) in text
    assert json.loads(data)["figures"] == [anatomy.figure(theme="light").to_json()]


def test_a_window_that_touches_no_dive_says_so(tmp_path):
    case = tickscope.sample("dive").case(tmp_path / "dive.yaml")
    text, _ = embedded(case.export(tmp_path / "dive.html", "10:32:23", "10:32:25"))
    assert "No dive touches this window." in text and "Its anatomy" not in text


def test_an_export_replaces_only_an_earlier_export_unless_told_to(tmp_path):
    case, page = story().case(tmp_path / "dive.yaml"), tmp_path / "index.html"
    page.write_text("<!doctype html><p>My site, about tickscope</p>")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        case.export(page, "10:00", "10:01")
    assert "My site" in page.read_text()
    case.export(page, "10:00", "10:01", overwrite=True)
    case.title = "Again"
    assert "<h1>Again</h1>" in embedded(case.export(page, "10:00", "10:01"))[0]


def test_a_span_note_is_taken_apart_where_the_rule_finds_no_dive(tmp_path):
    case = story().case(tmp_path / "dive.yaml")
    case.note("10:00:36", "a small one", until="10:00:40")
    assert "from 9.99 at 10:00:36 to 9.80" in embedded(case.export(tmp_path / "dive.html", margin="1s"))[0]


def test_an_export_never_replaces_the_case_and_needs_a_window(tmp_path):
    case = story().case(tmp_path / "dive.yaml")
    with pytest.raises(ValueError, match="no notes"):
        case.export(tmp_path / "dive.html")
    with pytest.raises(ValueError, match="a file of its own"):
        case.export(case.path, "10:00", "10:01")
    assert not (tmp_path / "dive.html").exists()
