import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given
from hypothesis import strategies as st

from tests.cases.test_case import DAY
from tickscope import DataError
from tickscope.cases import file, yaml_text
from tickscope.cases.fingerprint import fingerprint
from tickscope.cases.schema import Anchor, Document, StoredNote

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
@example("a #1\n# b", ["#c"], 1.0)
@example("half a pair \ud83d", [], 1.0)
@example("a\n...\n", ["a, b"], 10.0)
@example(" a\x85b\r\n\t\u2028", ["]"], 0.1)
def test_any_text_comes_back_as_it_was(text, tags, price):
    note = StoredNote("1e3", Anchor("10:00:00.000"), None, price, 5, tuple(tags), text)
    document = Document(fingerprint(DAY.replay), (note, replace(note, id="b")), text, {note.digest: "1e3"})
    written = yaml_text.write(document, {})
    again, typed = file.read(written.encode(), "x")
    assert again == document
    assert yaml_text.write(again, typed) == written


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version: 1", "version: 3\nchapters: []", "version 3.*Upgrade"),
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
        ("tags: [sweep, 大单]", "tags: sweep", "note 1's tags should be a list"),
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


BY_HAND = (
    """\
# For Monday's class
format: tickscope-case
version: 1
title: Dive #2
notes:
# the first
- id: a1
  at: 10:00:05   # from the chart
  # is this right?
  price: 9.90
  text: |  # to be cut
    # A heading
    and a line
# about the spoof
- id: b2
  at: 10:00:09
  text: order #123 was the spoof
- id: c3
  at: 10:00:09
  text: Gone.  # checked
"""
    + VERSION_1[VERSION_1.index("data:") :]
    + "# the end\n"
)
COMMENTS = ["# For Monday", "# the first", "# from the chart", "# is this", "# to be cut", "# about the", "# checked"]


def test_what_was_typed_by_hand_is_read_and_kept(path):
    path.write_text(BY_HAND, encoding="utf-8")
    case = DAY.case(path)
    assert case.title == "Dive #2"
    assert [note.text for note in case] == ["# A heading\nand a line\n", "order #123 was the spoof", "Gone."]
    case.delete(case.note("10:00", "for a moment"))
    moved = BY_HAND.replace("  text: |  # to be cut\n", "  # to be cut\n  text: |\n")
    assert path.read_text(encoding="utf-8") == moved


@pytest.mark.parametrize("layout", ["as typed", "indented", "CRLF"])
def test_comments_outlive_the_values_and_notes_beside_them(path, layout):
    head, notes, tail = BY_HAND.replace("notes:\n", "notes:\n@").replace("data:", "@data:").split("@")
    if layout == "indented":
        notes = "".join(f"    {line}" for line in notes.splitlines(keepends=True))
    path.write_text(head + notes + tail, encoding="utf-8", newline="\r\n" if layout == "CRLF" else "\n")
    case = DAY.case(path)
    case.edit("c3", "Two\nlines")
    case.edit("b2", tags="spoof")
    case.delete("a1")
    saved = path.read_text(encoding="utf-8")
    assert [saved.count(comment) for comment in [*COMMENTS, "# the end"]] == [1] * 8
    assert "# about the spoof\n- id: b2" in saved
    assert [note.text for note in DAY.case(path)] == ["order #123 was the spoof", "Two\nlines"]


@pytest.mark.parametrize(
    ("typed", "text"), [("#1 seller", "#1 seller"), ("see\n    order #12 here", "see order #12 here")]
)
def test_a_number_sign_is_text_wherever_it_stands(path, typed, text):
    path.write_text(VERSION_1.replace("Gone.", typed), encoding="utf-8")
    DAY.case(path).note("10:00:10", "one more")
    assert DAY.case(path).notes[1].text == text
    assert path.read_text(encoding="utf-8").count("#") == 1


def test_a_file_laid_out_as_json_is_saved_whole(path):
    expected = DAY.case(path).notes
    path.write_text(json.dumps(yaml.safe_load(VERSION_1), indent=2), encoding="utf-8")
    DAY.case(path).note("10:00:10", "one more")
    assert DAY.case(path).notes[:2] == expected


def test_a_few_aliases_are_read_and_a_flood_is_refused(path):
    def with_aliases(text, count):
        more = "".join(f"- {{id: n{k}, at: '10:00', text: *same}}\n" for k in range(count))
        path.write_text(VERSION_1.replace("text: Gone.\n", f"text: &same {text}\n{more}"), encoding="utf-8")

    with_aliases("short", 1000)
    DAY.case(path).delete("b2")
    assert [note.text for note in DAY.case(path)].count("short") == 1000
    with_aliases("x" * 100_000, 1000)
    with pytest.raises(DataError, match="with its aliases written out"):
        DAY.case(path)


def test_the_digest_that_files_store_never_changes():
    # The first 12 digits of: printf '{"at": {"time": "10:00:09.000"}, "text": "Gone."}' | sha256sum
    assert StoredNote("b2", Anchor("10:00:09.000"), text="Gone.").digest == "1e43054618ce"


@pytest.mark.skipif(not hasattr(os, "setresuid") or os.geteuid() != 0, reason="only root can act as two users")
@pytest.mark.parametrize("lock_mode", [None, 0o644])
def test_two_users_take_turns_at_one_case(lock_mode):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        Path(folder).chmod(0o777)
        path = Path(folder) / "shared.yaml"
        DAY.case(path).note("10:00", "by 0")
        if lock_mode:
            path.with_name(".shared.yaml.lock").touch()
            path.with_name(".shared.yaml.lock").chmod(lock_mode)
        for user in (60001, 60002):
            os.setresuid(user, user, 0)
            try:
                DAY.case(path).note("10:00", f"by {user}")
            finally:
                os.setresuid(0, 0, 0)
        assert [note.text for note in DAY.case(path)] == ["by 0", "by 60001", "by 60002"]
