import base64
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests.views import days
from tickscope.views.export import recording


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def exported(case, start, end):
    return case.export(case.path.with_suffix(".html"), start, end).read_text(encoding="utf-8")


def embedded(html):
    """The page's data, and its frames."""
    data, numbers = (
        gzip.decompress(base64.b64decode(re.search(f'id="{name}">(.*?)<', html)[1])) for name in ("data", "numbers")
    )
    data = json.loads(data)
    return data, unpacked(data["bodies"], numbers)


def unpacked(outline, numbers):
    if "list" in outline:
        return outline["list"]
    if "width" in outline:
        steps = np.frombuffer(numbers, f"<i{outline['width']}", outline["count"], outline["offset"])
        return steps.cumsum(dtype=np.int64).tolist()
    if "per" in outline:
        return [number / outline["per"] for number in unpacked(outline["numbers"], numbers)]
    if "fields" in outline:
        found = zip(*(unpacked(field, numbers) for field in outline["fields"].values()), strict=True)
        return [dict(zip(outline["fields"], row, strict=True)) if outline["named"] else list(row) for row in found]
    values, *where = (unpacked(part, numbers) for part in outline.values())
    return [values[row[0]] if "codes" in outline else values[slice(*row)] for row in zip(*where, strict=True)]


def test_the_player_holds_nothing_from_outside_the_window(day, tmp_path):
    case = day.case(tmp_path / "case.yaml")
    case.note("10:00", "SECRET")
    case.note("10:29", "Reaches in", until="10:45")
    data, bodies = embedded(exported(case, "10:30:00", "10:30:10"))
    start, end = data["scene"]["span"]
    times = [frame[0] for frame in data["frames"]] + [each[0] for body in bodies for each in body["trades"]["prints"]]
    times += [each["t"] for each in data["marks"] + data["scene"]["notes"]] + [mark["end"] for mark in data["marks"]]
    stamps = [x for figure in data["layers"].values() for trace in figure["data"] for x in trace["x"] if x]
    times += (pd.to_datetime(stamps) - pd.Timestamp("2024-03-01")).as_unit("ns").asi8.tolist()
    assert (min(times), max(times)) == (start, end)
    assert [note["text"] for note in data["scene"]["notes"]] == ["Reaches in"]
    assert bodies[0]["caption"] == ""
    stored = data["bodies"]["fields"]["trades"]["fields"]["prints"]["values"]["fields"]["t"]["count"]
    assert stored == len({each[5] for body in bodies for each in body["trades"]["prints"]})


def test_a_window_of_too_many_steps_is_thinned_and_says_so(day, monkeypatch, tmp_path):
    monkeypatch.setattr(recording, "MOST_FRAMES", 400)
    html = exported(day.case(tmp_path / "case.yaml"), "10:30", "10:40")
    data, _ = embedded(html)
    assert 95 < len(data["frames"]) < 110
    assert np.diff([time for time, _ in data["frames"]]).max() < 30e9
    assert "one step here can cover several" in html


@pytest.mark.parametrize("kind", ["snapshots only", "trades only", "overnight"])
def test_other_kinds_of_day_make_a_page_whose_title_stays_text(kind, tmp_path):
    day = days.every_kind()[kind]()
    replay = day.replay
    start, end = (replay.instrument.timestamp(time) for time in (replay.span[1] - 400 * 10**9, replay.span[1]))
    html = exported(day.case(tmp_path / "case.yaml", title="<script>x</script>"), start, end)
    assert "<h1>&lt;script&gt;x&lt;/script&gt;</h1>" in html
    assert embedded(html)[1][-1]["header"]["volume"] == f"{replay.tape.volume[-1]:,} shares"
