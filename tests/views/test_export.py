"""What a case's export holds."""

import base64
import gzip
import json
import re

import pytest

from tests.analysis.days import simulated
from tests.analysis.test_anatomy import story


def embedded(path):
    """The page's own text, and the data that it carries, inflated."""
    text = path.read_text(encoding="utf-8")
    packed = re.search(r'id="data">([^<]*)<', text)[1]
    return re.sub(r"<script.*?</script>", "", text, flags=re.S), gzip.decompress(base64.b64decode(packed)).decode()


@pytest.mark.parametrize("precision", ["snapshots", "trades"])
def test_the_page_holds_only_its_window(tmp_path, precision):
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
    assert f"{start:%H:%M:%S}" <= min(drawn) and max(drawn) <= f"{end:%H:%M:%S}"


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
