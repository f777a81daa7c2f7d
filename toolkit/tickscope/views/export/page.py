"""The HTML that holds a player and all its data: the exported page, and the stage on which a film is shot."""

import base64
import gzip
from collections.abc import Sequence
from functools import cache

from tickscope.checks import run_checks
from tickscope.engine import When, moment_of
from tickscope.markets.wording import origin_labels
from tickscope.views import assets
from tickscope.views.export.contents import Contents
from tickscope.views.export.recording import Recording
from tickscope.views.pages import render
from tickscope.views.report import health_html
from tickscope.views.theme import FONT


def case_page(contents: Contents) -> str:
    """The page as text."""
    fmt, first, last, studies = contents.fmt, contents.first, contents.last, contents.studies
    places: Sequence[When] = contents.notes or [study.found for study in studies]
    opening = min((moment_of(contents.replay, each) for each in places), default=first)
    recording = contents.recording(min(max(opening, first), last))
    notice = contents.notice()
    if recording.thinned:
        kept = len(recording.data["stops"]["step"])
        notice.append(fmt.say("thinned", kept=f"{kept:,}", count=f"{recording.steps:,}"))
    return render_export(
        "export/page.html",
        contents,
        notice=fmt.say("space").join(notice),
        health=health_html(run_checks(contents.replay)),
        **player_fields(recording, [study.figure for study in studies]),
    )


def render_export(template: str, contents: Contents, **fields: object) -> str:
    """Fill in a template that extends export/base.html."""
    style = {**contents.fmt.colours._asdict(), "font": FONT}
    shared = {"contents": contents, "fmt": contents.fmt, "origins": origin_labels(contents.replay.feed)}
    return render(template, style=style, css=assets.stylesheet(), **shared, **fields)


def player_fields(recording: Recording, figures: list[str]) -> dict[str, object]:
    """What export/player.html needs to play a recording, and to draw these figures."""
    packed = {
        "plotly": _packed_plotly(),
        "data": _packed(assets.encode({**recording.data, "figures": figures})),
        "numbers": _packed(recording.numbers),
    }
    return {"packed": packed, "script": assets.script("export/page.js")}


@cache
def _packed_plotly() -> str:
    return _packed(assets.plotly_js())


def _packed(content: bytes | bytearray) -> str:
    """Compressed, as text. gzip's usual level, 6, takes twice as long and saves a twentieth."""
    return base64.b64encode(gzip.compress(content, 4, mtime=0)).decode()
