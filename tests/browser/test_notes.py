"""Writing notes in a player, in real JupyterLab on a laptop's screen."""

import pandas as pd
import pytest
from playwright.sync_api import expect

import tickscope
from tests.browser.screen import show

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script> [a](javascript:window.hacked=1)'


@pytest.fixture(autouse=True)
def laptop(notebook):
    size = notebook.page.viewport_size
    notebook.page.set_viewport_size({"width": 1280, "height": 720})
    yield
    notebook.page.set_viewport_size(size)


@pytest.fixture
def case(tmp_path):
    """A case with one note, as another notebook has it open."""
    case = tickscope.sample().case(tmp_path / "case.yaml")
    case.note("10:31", "First")
    return case


@pytest.fixture
def screen(notebook, case):
    screen = show(notebook, f"player = day.case({str(case.path)!r}).player(at='10:31'); player")
    screen.text, screen.draft = screen.root.locator(".ts-note-text"), screen.field("Note (Markdown)")
    yield screen
    notebook.python("player.close()")


def add(screen, text):
    screen.button("Add note").click()
    screen.draft.fill(text)
    screen.button("Save").click()


def test_notes_are_added_turned_to_edited_and_deleted_and_stay_text(notebook, tmp_path):
    path = tmp_path / "case.yaml"
    screen = show(notebook, f"case = day.case({str(path)!r}); case.note('10:20', 'First'); case.player(at='10:31')")
    text, page = screen.root.locator(".ts-note-text"), screen.page
    screen.button("Add note").click()
    page.keyboard.type("**b**\n")
    page.keyboard.insert_text(HOSTILE)
    expect(page.locator(".jp-Cell")).to_have_count(1)  # no key that was typed reached the notebook
    screen.field("Tags, with commas between").fill("<i>one, two")
    screen.field("Pin to").select_option("price")
    screen.field("Price or order id").fill("29.80")
    screen.button("Save").click()
    expect(text).to_contain_text(HOSTILE)
    assert text.locator("*").evaluate_all("all => all.map(node => node.localName)") == ["p", "strong", "br"]
    note = tickscope.sample().case(path).notes[1]
    assert (note.text, note.tags, note.price) == (f"**b**\n{HOSTILE}", ("<i>one", "two"), 29.80)
    assert note.time.tz_localize(None) == pd.Timestamp("2024-03-01 10:31")

    screen.figure("tape", "data.at(-1).x.length == 2 && data.at(-1).name == 'Notes'")
    plot = screen.panel("tape").locator(".js-plotly-plot")
    plot.evaluate("plot => tickscope.Plotly.Fx.hover(plot, [{curveNumber: plot.data.length - 1, pointNumber: 1}])")
    expect(plot.locator(".hovertext")).to_contain_text("<img src=x")
    assert page.evaluate("window.hacked") is None

    screen.button("Previous chapter").click()
    screen.at("10:20:00.000")
    screen.button("Edit").click()
    screen.field("Note (Markdown)").fill("Changed")
    screen.button("Save").click()
    expect(text).to_have_text("Changed")
    screen.button("Next chapter").click()
    screen.at("10:31:00.000")
    screen.button("Delete").click()
    screen.button("Really delete").click()
    expect(text).to_have_text("Changed")
    notebook.python("case.edit(case.notes[0], 'From Python')")
    expect(text).to_have_text("From Python")
    assert notebook.python(value="len(case.notes)") == 1


def test_a_note_that_cannot_be_saved_keeps_what_was_typed(notebook, tmp_path):
    screen = show(notebook, f"days.lesson().case({str(tmp_path / 'case.yaml')!r}).player()")
    screen.button("Add note").click()
    screen.field("Note (Markdown)").fill("Kept")
    screen.field("Pin to").select_option("order")
    screen.field("Price or order id").fill("99")
    screen.button("Save").click()
    expect(screen.root.get_by_role("alert")).to_have_text("This day has no order 99.")
    expect(screen.field("Note (Markdown)")).to_have_value("Kept")


def test_others_changes_show_by_themselves_and_are_never_overwritten(screen, case):
    screen.button("Edit").click()
    case.edit(case.notes[0], "Rewritten elsewhere")
    expect(screen.text).to_have_text("Rewritten elsewhere")
    screen.field("Tags, with commas between").fill("mine")
    screen.button("Save").click()
    expect(screen.draft).to_be_hidden()
    assert [(note.text, note.tags) for note in case] == [("Rewritten elsewhere", ("mine",))]

    screen.button("Edit").click()
    screen.draft.fill("Ours")
    case.edit(case.notes[0], "Theirs")
    screen.button("Save").click()
    expect(screen.root.locator(".ts-note-message")).to_contain_text("Theirs is kept")
    expect(screen.root.locator(".ts-note-message")).to_be_in_viewport()
    assert [(note.text, note.tags) for note in case] == [("Ours", ("mine",)), ("Theirs", ("mine", "conflict"))]


def test_delete_takes_the_note_just_added_asks_first_and_can_be_undone(screen, case):
    add(screen, "Second")
    expect(screen.text).to_have_text("Second")
    screen.button("Delete").dblclick()
    expect(screen.button("Really delete")).to_be_visible()
    assert len(case.notes) == 2
    screen.button("Really delete").dblclick()
    expect(screen.text).to_have_text("First")
    assert [note.text for note in case] == ["First"]
    screen.button("Undo").click()
    expect(screen.text).to_have_text("Second")
    assert [note.text for note in case] == ["First", "Second"]


def test_a_draft_outlives_edit_and_the_deletion_of_its_note(screen, case):
    screen.button("Add note").click()
    screen.draft.fill("A draft")
    screen.button("Edit").click()
    expect(screen.root.locator(".ts-note-message")).to_have_text("Save or cancel this note first.")
    expect(screen.draft).to_have_value("A draft")
    screen.button("Cancel").click()

    screen.button("Edit").click()
    screen.draft.fill("Typed meanwhile")
    case.delete(case.notes[0])
    expect(screen.text).to_have_text("")
    screen.button("Save").click()
    expect(screen.text).to_have_text("Typed meanwhile")
    assert [note.text for note in case] == ["Typed meanwhile"]


def test_a_rerun_cell_leaves_the_players_edit_and_deletion_alone(screen, case):
    screen.button("Edit").click()
    screen.draft.fill("Edited")
    screen.button("Save").click()
    expect(screen.text).to_have_text("Edited")
    case.note("10:31", "First")
    assert [note.text for note in case] == ["Edited"]
    screen.button("Delete").click()
    screen.button("Really delete").click()
    expect(screen.button("Undo")).to_be_visible()
    case.note("10:31", "First")
    assert case.notes == []


def test_markdown_keeps_its_form_and_spaces_are_no_note(screen, case):
    add(screen, " \u3000\n")
    expect(screen.root.locator(".ts-note-message")).to_have_text("Write something before you save.")
    assert len(case.notes) == 1
    screen.draft.fill("**注意：**撤单\nnext line\n\n> quoted\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    screen.button("Save").click()
    expect(screen.text.locator("strong")).to_have_text("注意：")
    assert screen.text.locator("p").first.inner_text() == "注意：撤单\nnext line"
    expect(screen.text.locator("blockquote")).to_have_css("border-left-width", "3px")
    expect(screen.text.locator("td").first).to_have_css("border-right-width", "1px")
