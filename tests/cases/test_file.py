import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from tests.cases.test_case import DAY
from tickscope import DataError
from tickscope.cases import file
from tickscope.cases.anchors import Anchor
from tickscope.cases.fingerprint import fingerprint

VERSION_1 = """\
format: tickscope-case
version: 1
title: 跳水
notes:
- id: a1
  at: {time: '10:00:05.000', event: none}
  until: {time: '10:00:05.000', event: trade, orders: [2, 4], seq: 5}
  price: 9.9
  order: 4
  tags: [sweep, 大单]
  text: |-
    One **order**
    took three levels.
- id: b2
  at: {time: '10:00:09.000'}
  text: Gone.
data:
  symbol: DEMO
  date: '2024-03-01'
  orders: '4:67cf514850988250'
  trades: '3:9545757c70564253'
  snapshots: '0:5feceb66ffc86f38'
"""


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "dive.yaml"
    path.write_bytes(VERSION_1.encode())
    return path


def test_a_version_1_file_opens_whole_and_is_written_back_unchanged(path):
    case = DAY.case(path)
    first, second = case.notes
    assert (first.position, first.end_position, first.price, first.order_id) == (3, 5, 9.9, 4)
    assert (first.tags, first.text, second.position) == (("sweep", "大单"), "One **order**\ntook three levels.", 7)
    assert case.mismatch is None
    case.edit(second, "Changed.")
    case.edit(second, "Gone.")
    assert path.read_text(encoding="utf-8") == VERSION_1
    assert yaml.safe_load(VERSION_1)["notes"][1]["at"] == {"time": "10:00:09.000"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it_reads_the_same(path, encoding):
    expected = DAY.case(path).notes
    typed = VERSION_1.replace("{time: '10:00:09.000'}", "10:00:09  # typed").replace("\n", "\r\n")
    path.write_bytes(typed.encode(encoding))
    assert DAY.case(path).notes == expected


@given(st.text(), st.lists(st.text(), max_size=3), st.floats(1e-6, 1e12))
@example("a\n\n", ["no", "1:30"], 1e-5)
@example("a\n...\n", ["a, b"], 10.0)
@example(" a\x85b\r\n\t\u2028", ["]"], 0.1)
def test_any_text_comes_back_as_it_was(text, tags, price):
    record = file.Record("1e3", Anchor("10:00:00.000"), None, price, 5, tuple(tags), text)
    document = file.Document(text, (record, record._replace(id="b")), fingerprint(DAY.replay))
    assert file.read(file.write(document).encode(), "x") == document


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version: 1", "version: 2\nchapters: []", "version 2.*Upgrade"),
        ("format: tickscope-case", "format: other", "not a case file"),
        ("  text: Gone.", "<<<<<<< HEAD\n  text: Gone.", "line 1[678]"),
        ("  text: Gone.", "  text: Gone.\n  text: Twice.", "given twice"),
        ("  text: Gone.", "  txet: Gone.", 'unknown key "txet"'),
        ("id: b2", "id: a1", "two notes have the id a1"),
        ("10:00:09.000", "10:61", "note 2's at"),
        ("10:00:09.000", "2024-02-31 10:00", "damaged"),
        ("price: 9.9", "price: .nan", "note 1's price"),
        ("text: Gone.", "text: !!python/object/apply:print [x]", "note 2's text"),
        ("text: Gone.", "text: " + "[" * 1000, "damaged"),
        (VERSION_1, "", "empty"),
    ],
    ids=lambda text: text[:20],
)
def test_a_damaged_or_newer_file_is_refused_and_left_untouched(path, old, new, words):
    case, damaged = DAY.case(path), VERSION_1.replace(old, new).encode()
    path.write_bytes(damaged)
    for attempt in (lambda: DAY.case(path), lambda: case.note("10:00", "x")):
        with pytest.raises(DataError, match=words):
            attempt()
    assert path.read_bytes() == damaged


def test_a_file_cut_short_anywhere_is_refused():
    content = VERSION_1.encode()
    for length in range(0, len(content) - 1, 3):
        with pytest.raises(DataError):
            file.read(content[:length], "x")


def test_a_deleted_file_is_written_again_whole(path):
    case = DAY.case(path)
    path.unlink()
    case.note("10:00", "third")
    assert len(DAY.case(path).notes) == 3
