"""One HTML file that plays part of a day with no Python and no network."""

import base64
import gzip
from collections.abc import Iterable
from functools import cache
from html import escape
from typing import Any

import numpy as np

from tickscope.engine import Moment, Replay, When, moment_of
from tickscope.model import Array
from tickscope.views import assets
from tickscope.views.export.packing import pack
from tickscope.views.look import Look
from tickscope.views.panels import PANELS, chosen_panels
from tickscope.views.panels.notes import Chapter, chapters
from tickscope.views.panels.trust import trust_marks
from tickscope.views.scene import Scene
from tickscope.views.theme import FONT

MOST_FRAMES = 12_000
"""A window of more steps is thinned to a quarter as many frames, since frames that lie further apart pack less well."""

_POLICY = "default-src 'none'; script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:"
_PAGE = """<!doctype html>
<html lang="{language}">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>:root {{ {colours} }}
{css}</style>
</head>
<body class="ts-page">
<h1>{title}</h1>
<p class="ts-notice">{notice}</p>
<div id="player"></div>
<main>{sections}</main>
<script type="application/gzip" id="plotly">{plotly}</script>
<script type="application/gzip" id="data">{data}</script>
<script type="application/gzip" id="numbers">{numbers}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def page(
    replay: Replay,
    start: When,
    end: When,
    *,
    title: str = "",
    notes: Iterable[Any] = (),
    sections: Iterable[Any] = (),
    at: When = None,
    panels: str | Iterable[str] | None = None,
    language: str = "en",
    units: str = "shares",
    palette: str = "auto",
    theme: str = "light",
) -> str:
    """A page whose player holds the day from `start` to `end` and nothing else, and opens `at` a moment of it.

    `notes` are a case's; those outside the window are left out. `sections` follow the player: each is a Plotly
    figure, or HTML that the caller has made safe. All panels that the data can fill are shown, unless `panels` says.
    """
    look = Look(replay, language, units, palette, theme)
    first, last = moment_of(replay, start), moment_of(replay, end)
    if last.time <= first.time:
        raise ValueError(
            f"The page would end at {replay.instrument.clock_text(last.time)}, which is not after its start."
        )
    shown = _chapters_within(replay, notes, first, last)
    names = chosen_panels(replay, PANELS if panels is None and len(replay.log.effects) else panels)
    scene = Scene(look, names, notes=shown, excerpt=(first, last))
    opening = min(max(first if at is None else moment_of(replay, at), first), last)
    marks = trust_marks(look, scene.span)
    wanted = [opening, *(chapter.at for chapter in shown)]
    wanted += [moment for mark in marks if first <= (moment := Moment(look.origin + mark["t"], mark["p"])) <= last]
    moments, count = _moments(scene, first, last, wanted)

    figures: list[str] = []
    parts = []
    for section in sections:
        parts.append(section if isinstance(section, str) else '<div class="ts-figure"></div>')
        figures += [] if isinstance(section, str) else [section.to_json()]
    stops = _stops(replay, np.array([moment.position for moment in moments]))
    numbers = bytearray()
    data = {
        "scene": {**scene.setup(), "id": "page", "steps": [*stops, "1s", "10s", "1min"]},
        "opening": moments.index(opening),
        "frames": [[moment.time - look.origin, moment.position] for moment in moments],
        "bodies": pack(scene.bodies(moments), numbers),
        "stops": stops,
        "thinned": count > MOST_FRAMES,
        "layers": scene.layers(None, last, columns=960),
        "marks": marks,
        "figures": figures,
    }

    symbol, times = (
        replay.instrument.symbol,
        {"start": replay.instrument.clock_text(first.time)[:8], "end": replay.instrument.clock_text(last.time)[:8]},
    )
    notice = look.say("embeds_simulated" if replay.feed.simulated else "embeds", symbol=symbol, **times)
    if count > MOST_FRAMES:
        notice += look.say("space") + look.say("thinned", kept=f"{len(stops['step']):,}", count=f"{count:,}")
    colours = {**look.colours._asdict(), "font": FONT}
    return _PAGE.format(
        language=language,
        policy=_POLICY,
        title=escape(title or f"{symbol} {look.name}"),
        colours=f"color-scheme: {theme}; " + " ".join(f"--ts-{name}: {value};" for name, value in colours.items()),
        css=assets.stylesheet(),
        notice=escape(notice),
        sections="\n".join(parts),
        plotly=_packed_plotly(),
        data=_packed(assets.encode(data)),
        numbers=_packed(numbers),
        script=assets.script("export/page.js"),
    )


def _chapters_within(replay: Replay, notes: Iterable[Any], first: Moment, last: Moment) -> tuple[Chapter, ...]:
    """A span that reaches outside is cut to the window."""
    inside = [each for each in chapters(replay, notes) if each.at <= last and (each.end or each.at.time) >= first.time]
    return tuple(
        each._replace(number=number, at=max(each.at, first), end=each.end and min(each.end, last.time))
        for number, each in enumerate(inside, 1)
    )


def _moments(scene: Scene, first: Moment, last: Moment, wanted: list[Moment]) -> tuple[list[Moment], int]:
    """The moments to embed, and how many steps there are. Of too many steps, those that traded are kept first."""
    replay, clock = scene.look.replay, scene.clock

    def within(positions: Array) -> Array:
        return positions[slice(*np.searchsorted(positions, [first.position, last.position], "right"))]

    def spread(positions: Array, count: int) -> Array:
        return positions[np.linspace(0, len(positions) - 1, min(count, len(positions))).astype(int)]

    kept = steps = within(replay.steps)
    if len(steps) > MOST_FRAMES:
        room = MOST_FRAMES // 4
        grid = np.linspace(clock.played(first.time), clock.played(last.time), room // 3).astype(np.int64)
        kept = np.union1d(spread(within(replay.trade_steps), room // 2), within(replay.position_at(clock.time(grid))))
        kept = np.union1d(kept, spread(np.setdiff1d(steps, kept), room - len(kept)))
    moments = {first, last, *wanted, *map(Moment, replay.timeline.time_at(kept).tolist(), kept.tolist())}
    phases = [time for time in replay.market.phases.start.tolist() if first.time < time < last.time]
    moments.update(Moment(time, int(replay.position_at(time))) for time in phases)
    return sorted(moments, key=lambda moment: (moment.position, moment.time)), len(steps)


def _stops(replay: Replay, positions: Array) -> dict[str, Array]:
    """The frames at which each kind of step stops."""
    stops = {"step": np.flatnonzero(np.diff(positions, prepend=-1))}
    for name, where in (("trade", replay.trade_steps), ("snapshot", replay.snapshot_position)):
        if len(passed := np.flatnonzero(np.diff(np.searchsorted(where, positions, "right"))) + 1):
            stops[name] = passed
    return stops


@cache
def _packed_plotly() -> str:
    return _packed(assets.plotly_js())


def _packed(content: bytes | bytearray) -> str:
    """The usual level, 6, takes twice as long and saves a twentieth."""
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()
