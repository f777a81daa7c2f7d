from tests.analysis.test_anatomy import story
from tests.analysis.test_limit_anatomy import broken_limit
from tickscope.language import using


def test_a_dive_is_drafted_once_and_edits_stay(tmp_path):
    day = story()
    dive, case = day.dives().iloc[0], day.case(tmp_path / "dive.yaml")
    notes, found = case.draft(dive), day.anatomy(dive)
    assert {note.id for note in notes} == {note.id for note in case.notes}
    (span,) = (note for note in notes if note.end)
    assert (span.position, span.end_position) == (dive["position"], dive["trough_position"])
    assert found.sweeps["order_id"][0] in [note.order_id for note in notes]
    assert set(found.signs["position"].dropna()) <= {note.position for note in notes}
    case.edit(notes[0], "In my words.")
    assert case.draft(dive)[0].text == "In my words." and len(case.notes) == len(notes)


def test_a_limit_break_is_drafted_in_chinese(tmp_path):
    day, ids = broken_limit()
    with using("zh"):
        notes = day.case(tmp_path / "limit.yaml").draft(day.limit_queues().iloc[0])
    assert [note.time.second for note in notes] == [0, 2, 6, 6, 8, 8]
    assert [note.order_id for note in notes if note.order_id] == [ids["large"], ids["sweep"]]
    assert notes[-1].text == "炸板，封板历时 8 秒。封板以来成交 100,000 股，撤单 800,000 股。"
    assert all(note.exact and note.tags == ("初稿",) for note in notes)
