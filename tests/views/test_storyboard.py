from tests.analysis.test_limit_anatomy import broken_limit
from tickscope.engine import moment_of
from tickscope.views.export.storyboard import FRAME_RATE, storyboard
from tickscope.views.panels.notes import chapters


def test_a_film_runs_forward_and_stops_at_every_note_even_two_of_one_moment(tmp_path):
    day, _ = broken_limit()
    case, replay = day.case(tmp_path / "limit.yaml"), day.replay
    case.draft(day.limit_queues().iloc[0])
    first, last = moment_of(replay, "09:59:50"), moment_of(replay, "10:00:20")
    notes = chapters(replay, case.notes)
    shots = storyboard(replay, first, last, notes, 5)
    moments = [shot.moment for shot in shots]
    assert moments == sorted(moments) and (moments[0], moments[-1]) == (first, last)
    stops = [(shot.moment, shot.caption) for shot in shots if shot.frames >= 2 * FRAME_RATE]
    assert stops[1:-1] == [(note.at, note.number) for note in notes]
    assert 0 < len(shots) - len(stops) <= 5 * FRAME_RATE
    assert all(notes[shot.caption - 1].at <= shot.moment for shot in shots if shot.caption)
