"""Two notebooks on one case file, each with cells and a player whose view may be out of date."""

import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cases.test_case import DAY
from tests.cases.test_file import VERSION_1
from tickscope.engine import moment_of
from tickscope.views.player.notes import PlayerNotes


class Notebook:
    def __init__(self, path):
        self.case = DAY.case(path)
        self.player = PlayerNotes(DAY.replay, self.case, lambda: None)
        self.player.close()  # so that it sees others' changes only when it is told to look

    def look(self):
        self.case.refresh()
        self.shown = [chapter.note for chapter in self.player.chapters()]
        return self.shown

    def click(self, action, note=None, **fields):
        version = {"id": note.id, "digest": note.stored.digest} if note else {"pin": "moment", "tags": ""}
        request = {"action": action, **version, **fields}
        return self.player.answer(request, moment_of(DAY.replay, "10:00:05"), DAY.replay.span)


@pytest.fixture
def both(tmp_path):
    a, b = Notebook(tmp_path / "case.yaml"), Notebook(tmp_path / "case.yaml")
    a.case.note("10:00", "first", tags=["old", "kept"])
    a.look(), b.look()
    return a, b


def contents(notebook):
    return [(note.text, note.tags) for note in notebook.look()]


def test_changes_to_different_parts_both_hold(both):
    a, b = both
    a.click("edit", a.shown[0], text="rewritten", tags="kept, A")
    assert not b.click("edit", b.shown[0], tags="old, kept, B")["conflict"]
    assert contents(a) == [("rewritten", ("kept", "B", "A"))]


@pytest.mark.parametrize("by", ["player", "note", "id"])
def test_both_texts_of_a_conflict_are_kept(both, by):
    a, b = both
    a.click("edit", a.shown[0], text="A's")
    if by == "player":
        assert b.click("edit", b.shown[0], text="B's")["conflict"]
    else:
        b.case.edit(b.shown[0] if by == "note" else b.shown[0].id, "B's")
    assert contents(a) == [("B's", ("old", "kept")), ("A's", ("old", "kept", "conflict"))]


def test_a_text_that_was_never_seen_is_not_deleted(both):
    a, b = both
    a.click("edit", a.shown[0], text="new")
    for delete in (lambda note: b.click("delete", note), b.case.delete):
        with pytest.raises(ValueError, match="not deleted"):
            delete(b.shown[0])
    assert contents(a) == [("new", ("old", "kept"))]


def test_a_rerun_respects_the_players_edits_and_deletions(tmp_path):
    (tmp_path / "case.yaml").write_text(VERSION_1, encoding="utf-8")
    notebook = Notebook(tmp_path / "case.yaml")

    def rerun():
        return DAY.case(tmp_path / "case.yaml").note("10:00:09", "Gone.")

    for text in ("second", "third"):
        notebook.click("edit", notebook.look()[1], text=text)
        assert (rerun().id, rerun().text, len(notebook.look())) == ("b2", text, 2)
    notebook.click("delete", notebook.shown[1])
    assert rerun().deleted and "case.restore" in repr(rerun())
    notebook.case.delete(notebook.case.edit(rerun(), "the rest of the cell"))
    assert len(notebook.look()) == 1
    assert notebook.case.restore(rerun()) == rerun() == notebook.look()[1]


def test_a_rerun_respects_an_edit_by_hand(both):
    a, _ = both
    a.case.path.write_text(a.case.path.read_text().replace("first", "by hand"))
    assert a.case.note("10:00", "first", tags=["old", "kept"]).text == "by hand"


def test_a_cell_that_clears_the_case_can_fill_it_again(both):
    a, _ = both
    a.case.delete(a.case.edit(a.case.edit(a.shown[0], "second"), "third"))
    a.case.note("10:00", "first", tags=["old", "kept"])
    assert contents(a) == [("first", ("old", "kept"))]


ACTIONS = ["look", "run a cell", "add", "rewrite", "rewrite in Python", "tag", "delete", "undo"]


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 1), st.sampled_from(ACTIONS), st.integers(0, 2)), min_size=10, max_size=30))
def test_no_text_is_lost_or_doubled_however_two_writers_interleave(moves):
    """A text may leave the file only when a writer who has it on screen replaces or deletes it."""
    with tempfile.TemporaryDirectory() as folder:
        writers = [Notebook(Path(folder) / "case.yaml") for _ in range(2)]
        reader, undoable, cells_run = DAY.case(Path(folder) / "case.yaml"), [[], []], set()
        for writer in writers:
            writer.look()
        for turn, (who, action, which) in enumerate(moves):
            writer, text, before = writers[who], f"text {turn}", reader.notes
            note = writer.shown[which % len(writer.shown)] if writer.shown else None
            written, given_up = set(), set()
            if action == "look":
                writer.look()
                continue
            if action == "run a cell":
                writer.case.note("10:00", f"cell {which}")
                if which in cells_run:
                    assert reader.notes == before
                else:
                    written = {f"cell {which}"}
                cells_run.add(which)
            elif action == "add":
                writer.click("add", text=text)
                written = {text}
            elif action == "undo" and undoable[who]:
                writer.click("restore", undoable[who].pop())
            elif note and action == "rewrite":
                writer.click("edit", note, text=text)
                written, given_up = {text}, {note.text}
            elif note and action == "rewrite in Python":
                with suppress(KeyError):  # it was deleted elsewhere, and the text is still in the cell
                    writer.case.edit(note, text)
                    written, given_up = {text}, {note.text}
            elif note and action == "tag":
                writer.click("edit", note, tags=f"tag {turn}")
            elif note and action == "delete":
                with suppress(ValueError):  # its text was changed elsewhere
                    writer.click("delete", note)
                    undoable[who].append(note)
                    given_up = {note.text}
            texts = [each.text for each in reader.notes]
            assert set(texts) >= ({each.text for each in before} - given_up) | written
            assert all(texts.count(each) == 1 for each in written)
            writer.look()
