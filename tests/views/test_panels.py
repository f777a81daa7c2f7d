"""What a scene sends to the browser, against the day's own tables."""

import json
import re
import string
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tickscope
from tests import made
from tests.made import BUY, SELL, add, cancel
from tests.views import days
from tickscope import faults
from tickscope.engine import Moment, moment_at, moment_of
from tickscope.views import assets
from tickscope.views.arguments import range_of
from tickscope.views.formatter import Formatter
from tickscope.views.frames.order_trace import OrderTrace
from tickscope.views.frames.trust import trust_marks
from tickscope.views.panels.notes import chapters
from tickscope.views.player.still import still_svg
from tickscope.views.scene import Scene
from tickscope.views.wording import WORDS


@pytest.fixture(scope="module")
def day():
    return tickscope.sample()


def body(day, when, **settings):
    return body_at(Scene(Formatter(day.replay), **settings), moment_of(day.replay, when))


def body_at(scene, moment, by="step"):
    return scene.frames([moment], by)[0]["body"]


def heat(day, start, end):
    layers = Scene(Formatter(day.replay)).layers(range_of(day.replay, (start, end), ""), moment_at(day.replay, 0))
    return next(trace for trace in layers["heatmap"]["data"] if trace["type"] == "heatmap")


@pytest.mark.parametrize("kind", days.every_kind())
@pytest.mark.parametrize("teaching", [False, True])
def test_every_kind_of_day_draws_at_every_kind_of_moment(kind, teaching):
    day = days.every_kind()[kind]()
    replay = day.replay
    scene = Scene(Formatter(replay, "zh" if teaching else "en", "lots"), overlay=True, teaching=teaching)
    positions = np.unique(np.linspace(0, replay.timeline.size, 12).astype(int)).tolist()
    moments = [moment_at(replay, position) for position in positions]
    for moment in [*moments, *(moment_of(replay, time) for time in ("00:00", "09:25", "12:00", "23:00"))]:
        book = day.book(moment)
        for by in ("step", "event", "snapshot", "1s"):
            rungs = json.loads(assets.encode(body_at(scene, moment, by)))["ladder"]["rungs"]
            assert [replay.instrument.to_size(rung[7]) for rung in rungs[len(rungs) // 2 :] if rung[7]] == book.bids[
                "qty"
            ][:10].tolist()
        assets.encode([scene.setup(), scene.layers(None, moment), trust_marks(scene.fmt, scene.span, moment)])
        assert still_svg(scene, moment).endswith("</svg>")


def test_heatmap_cells_are_the_books_sizes(day):
    cells = heat(day, "10:30", "10:31")
    for column in (0, 100, len(cells["x"]) - 2):
        book = day.book(cells["x"][column])
        levels = pd.concat([book.bids, book.asks])
        assert (
            cells["z"][:, column].tolist()
            == np.histogram(levels["price"], cells["y"], weights=levels["qty"])[0].tolist()
        )


def test_zoomed_in_the_heatmap_has_a_column_for_each_stamp_and_a_row_for_each_tick(day):
    cells, events = heat(day, "10:30:20", "10:30:25"), day.events
    stamps = events["time"].dt.tz_localize(None)
    inside = stamps[stamps.between("2024-03-01 10:30:20", "2024-03-01 10:30:25")]
    assert len(inside) > 20
    assert set(inside) <= set(pd.to_datetime(cells["x"]))
    assert np.diff(cells["y"]) == pytest.approx(0.01)


def test_teaching_draws_the_same_whatever_the_future_holds(day):
    """The day cut off at the cursor has no future to leak."""
    feed, now = day.replay.feed, moment_of(day.replay, "10:31")
    past = replace(
        feed,
        events=feed.events.take(np.flatnonzero(feed.events.time <= now.time)),
        snapshots=feed.snapshots.take(slice(0)),
    )
    whole = replace(feed, snapshots=past.snapshots)
    span, drawn = (day.replay.span[0], now.time + 10**12), []
    for each in (past, whole):
        scene = Scene(Formatter(tickscope.Day(each).replay), teaching=True)
        drawn.append(json.loads(assets.encode([scene.layers(span, now), body_at(scene, now)])))
    assert drawn[0] == drawn[1]
    assert drawn[1][0] != json.loads(assets.encode(replace(scene, teaching=False).layers(span, now)))


def test_a_dive_is_marked_only_with_hindsight_in_teaching(day):
    fmt, trough = Formatter(day.replay), moment_of(day.replay, day.dives().iloc[0]["trough"])
    kinds = [{mark["kind"] for mark in trust_marks(fmt, day.replay.span, until)} for until in (trough, None)]
    assert ["dive" in each for each in kinds] == [False, True]


@pytest.mark.parametrize("kind", ["whole", "limit down", "trades and snapshots"])
def test_a_frame_does_not_depend_on_the_frames_beside_it(kind):
    replay = days.every_kind()[kind]().replay
    positions = np.union1d(replay.steps[400:440], replay.steps[:: len(replay.steps) // 30])
    moments = [moment_at(replay, position) for position in positions.tolist()]
    scene = Scene(Formatter(replay), overlay=True)
    assert [frame["body"] for frame in scene.frames(moments)] == [body_at(scene, moment) for moment in moments]


def test_in_teaching_a_note_marks_the_ladder_and_the_queue_only_from_its_moment(tmp_path):
    day = days.lesson()
    case = day.case(tmp_path / "case.yaml")
    case.note("10:00:03", "This one", price=10.01, order=1)
    scene = Scene(Formatter(day.replay), notes=chapters(day.replay, case.notes), teaching=True)
    shown = [frame["body"] for frame in scene.frames(moment_at(day.replay, position) for position in (2, 3, 4))]
    assert [each["ladder"]["rungs"][10].noted for each in shown] == [False, True, True]
    assert [each["queue"][5].blocks[0].kind for each in shown] == ["order", "order noted", "order noted"]


def test_an_order_that_takes_anothers_place_is_marked_for_one_step():
    swap = [add("10:00:00", BUY, 10, 100, 1), cancel("10:00:02", BUY, 10, 100, 1), add("10:00:02", BUY, 10, 100, 2)]
    replay = made.day([*swap, add("10:00:04", BUY, 9.99, 100, 3)]).replay
    frames = Scene(Formatter(replay)).frames((moment_at(replay, position) for position in (3, 4)), "1s")
    assert [frame["body"]["queue"][5].blocks[0].kind for frame in frames] == ["order changed", "order"]


def test_a_curve_of_too_many_levels_is_thinned_to_points_of_the_whole():
    asks = [add("10:00:00", SELL, 10 + k / 100, 100, k + 1) for k in range(600)]
    day = made.day([*asks, add("10:00:01", BUY, 9.99, 100, 1000), add("10:00:01", BUY, 6, 100, 1001)], symbol="WIDE")
    patch = body(day, "10:00:02")["depth"]
    x, y = (np.array(patch["data"].asks[axis][1:-1]) for axis in "xy")
    assert len(x) == 150
    assert (x[0], x[-1]) == (10, patch["x"]["range"][1])
    assert y == pytest.approx(100 + (x - 10) * 10_000)


def test_a_long_queue_is_cut_short_but_keeps_its_total_and_the_followed_order():
    day = tickscope.sample("limit-down")
    book = day.book("14:30")
    queue = book.queue(book.asks["price"][0])
    trace = OrderTrace.of(day.replay, day.order(queue["order_id"][500]))
    blocks = body(day, "14:30", followed=(trace,))["queue"][4].blocks
    place = next(index for index, block in enumerate(blocks) if "followed" in block.kind)
    assert len(blocks) < 30
    assert sum(block.qty for block in blocks) == queue["qty"].sum()
    assert sum(block.qty for block in blocks[:place]) == queue["qty"][:500].sum()


def test_inside_a_step_a_followed_order_and_a_ghost_are_exact_to_the_event():
    day = days.lesson()
    ghost = day.what_if("buy", 10.01, 200, at="10:00:01.5")
    scenes = [
        Scene(Formatter(day.replay), followed=(OrderTrace.of(day.replay, each),)) for each in (day.order(2), ghost)
    ]
    real, unreal = ([body_at(scene, moment_at(day.replay, at), "event") for at in (6, 7, 8)] for scene in scenes)
    assert [shown["followed"][0] for shown in real] == [
        "Order 2, a buy: 300 at 10.01, with 500 ahead.",
        "Order 2, a buy: 300 at 10.01, first in line.",
        "Order 2, a buy: not on the book; 300 filled.",
    ]
    assert [shown["followed"][0].split(". The")[0] for shown in unreal] == [
        "Ghost order, a buy: 200 at 10.01, with 500 ahead",
        "Ghost order, a buy: 200 at 10.01, first in line",
        "Ghost order, a buy: not on the book; 200 filled",
    ]
    assert [line.price for line in real[2]["queue"][5:7]] == ["10.00", "9.99"]


def test_a_followed_order_says_what_was_cancelled():
    day = days.lesson()
    stories = day.order(4), day.what_if("buy", 9.98, 100, at="10:00:02", until="10:00:04")
    assert body(day, "10:00:08", followed=tuple(OrderTrace.of(day.replay, story) for story in stories))["followed"] == [
        "Order 4, a buy: 500 at 9.99, first in line; 200 cancelled.",
        "Ghost order, a buy: not on the book; 100 cancelled. The market does not react to it.",
    ]


def test_a_real_order_is_where_the_book_has_it_at_each_event_of_a_sweep(moutai):
    trace, events = OrderTrace.of(moutai.replay, moutai.order(3402981)), moutai.events
    sweep = events[events["time"] == moutai.book("10:10:54.180").time]
    places = []
    for row in sweep.itertuples():
        queue, place = moutai.book(row).queue(1841.08), trace.place(row.position)
        assert (place is not None) == (3402981 in queue["order_id"].tolist())
        places.append(place and place.ahead)
    assert places[:5] == [100, 100, 0, None, None]


def test_a_findings_mark_is_the_moment_that_its_row_gives():
    day = faults.lose(tickscope.simulate("dive", 6000), "cancel", share=0.01)
    scene, findings = Scene(Formatter(day.replay)), day.check().findings
    marks = [mark for mark in trust_marks(scene.fmt, scene.span) if mark["kind"] == "finding"]
    rows = {moment_of(day.replay, row) for row in findings.itertuples()}
    assert len(marks) > 2
    assert {(scene.fmt.origin + mark["t"], mark["p"]) for mark in marks} <= rows


def test_the_header_says_when_a_time_lies_outside_the_data():
    badges = [dict(body(days.lesson(), time)["header"]["badges"]) for time in ("01:30", "10:00:05", "23:00")]
    assert ["outside" in each for each in badges] == [True, False, True]


def test_chinese_size_axes_all_count_in_wan(day):
    scene, moment = Scene(Formatter(day.replay, "zh")), moment_of(day.replay, "10:31")
    axes = scene.layers(None, moment)["volume"]["layout"]["yaxis"], body_at(scene, moment)["depth"]["y"]
    for axis in axes:
        assert axis["ticktext"] == ["0", *(f"{value / 10_000:g}万" for value in axis["tickvals"][1:])]


def test_fractions_of_a_coin_are_written_and_drawn_as_such():
    day = days.coins()
    scene = Scene(Formatter(day.replay), followed=(OrderTrace.of(day.replay, day.order(2)),))
    before, after = (body_at(scene, moment_of(day.replay, time)) for time in ("10:00:05", "10:00:06"))
    assert before["followed"] == ["Order 2, a buy: 0.003 at 10.01, with 0.005 ahead."]
    assert (before["ladder"]["rungs"][10].size, before["depth"]["y"]["ticktext"]) == ("0.008", ["0", "0.01", "0.02"])
    assert after["header"]["volume"] == "0.012 coins"
    assert day.plot.volume().data[0].y[-1] == 0.012


def test_a_level_update_is_captioned_as_one():
    assert body(days.level_updates(), "10:00:03")["caption"] == "The bid at 10.00 shrank by 300."


def test_a_ghost_stands_in_line_until_it_is_cancelled():
    day = days.lesson()
    trace = OrderTrace.of(day.replay, day.what_if("buy", 10.01, 250, at="10:00:01.5", until="10:00:04"))
    shown = body(day, "10:00:03", followed=(trace,))
    assert [(block.qty, block.kind) for block in shown["queue"][5].blocks] == [
        (500, "order"),
        (250, "ghost"),
        (300, "order"),
    ]
    assert shown["followed"] == ["Ghost order, a buy: 250 at 10.01, with 500 ahead. The market does not react to it."]
    assert len(body(day, "10:00:05", followed=(trace,))["queue"][5].blocks) == 2


def test_the_ladder_marks_the_last_steps_changes_and_where_a_snapshot_differs():
    rungs = body(days.lesson(), "10:00:08")["ladder"]["rungs"]
    assert [(rung.label, rung.change) for rung in rungs if rung.change] == [("Bid 1", "−200")]
    rungs = body(days.damaged(), "10:00:10", overlay=True)["ladder"]["rungs"]
    assert [rung.snapshot for rung in rungs[8:12]] == ["", "400", "500", "300"]
    later = body(tickscope.sample(), "10:30:29.900", overlay=True)["ladder"]["rungs"]
    assert {rung.snapshot.startswith("≠") for rung in later if rung.snapshot} == {True, False}
    assert all((rung.snapshot == rung.size) != rung.snapshot.startswith("≠") for rung in later if rung.snapshot)


def test_degraded_spans_are_marked_in_the_header_and_over_time():
    day = days.damaged()
    assert ["degraded", "Degraded"] in body(day, "10:00:09")["header"]["badges"]
    assert ["degraded", "Degraded"] not in body(day, "10:00:01")["header"]["badges"]
    layers = Scene(Formatter(day.replay)).layers(None, Moment(0, 0))
    assert all("Degraded" in [trace["name"] for trace in figure["data"]] for figure in layers.values())


def test_inferred_aggressors_are_starred_as_the_trades_table_marks_them():
    day = tickscope.sample("calm")
    trades = day.trades[day.trades["position"] <= day.book("10:00").position][-30:][::-1]
    shown = body(day, "10:00")["trades"]
    assert [each.mark.endswith("*") for each in shown["prints"]] == trades["aggressor_inferred"].tolist()
    assert shown["footnote"] == "* inferred order"


def test_sizes_in_lots_keep_odd_shares(day):
    assert [Formatter(day.replay, units="lots").size(shares) for shares in (0, 88, 100, 150, 1_000_000)] == [
        "0",
        "0.88",
        "1",
        "1.5",
        "10,000",
    ]


def test_both_languages_fill_the_same_blanks():
    def blanks(text):
        return {name for _, name, _, _ in string.Formatter().parse(text) if name}

    assert [key for key, text in WORDS["en"].items() if blanks(text) != blanks(WORDS["zh"][key])] == []


@pytest.mark.parametrize("entry", ["widget.js", "export/page.js", "findings.js"])
def test_the_joined_modules_define_no_name_twice(entry):
    script = assets.script(entry)
    names = re.findall(r"^(?:async )?(?:function|class|const) (\w+)", script, flags=re.M)
    assert "el" in names
    assert len(names) == len(set(names))
    assert not re.search(r"^import ", script, flags=re.M)
