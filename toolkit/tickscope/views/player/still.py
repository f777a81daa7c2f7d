"""A small picture of a player, which a saved notebook shows when it has no kernel."""

import base64
import zlib
from html import escape

import numpy as np
from markupsafe import Markup

from tickscope.engine import Moment
from tickscope.model import ASK, BID
from tickscope.views.columns import rows
from tickscope.views.pages import render
from tickscope.views.panels.header import headers
from tickscope.views.panels.instants import Instants
from tickscope.views.panels.ladder import rungs
from tickscope.views.panels.stretch import Stretch
from tickscope.views.scene import Scene
from tickscope.views.theme import FONT

_WIDTH, _HEIGHT = 760, 300
_LEFT, _RIGHT, _TOP, _BOTTOM = 16, 450, 60, 250
_LEVELS = 5


def still_html(scene: Scene, moment: Moment, span: tuple[int, int] | None = None) -> tuple[str, str]:
    """An image, which even an untrusted notebook shows, and the class by which a live player hides it."""
    svg = still_svg(scene, moment, span).encode()
    name = f"ts-still-{zlib.crc32(svg):08x}"
    source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    image = Markup('<img alt="{}" style="max-width:100%" src="{}">').format(scene.look.say("still"), source)
    return as_still(image, name), name


def as_still(html: str, name: str) -> str:
    """Safe HTML that stands in for the widget in the next output. While that is live, it hides the class `name`."""
    return str(render("player/still.html", name=name, content=Markup(html)))


def still_svg(scene: Scene, moment: Moment, span: tuple[int, int] | None = None) -> str:
    look, colours, now = scene.look, scene.look.colours, Instants(scene.look, [moment], _LEVELS)
    (top,) = rows(headers(now))
    title = " · ".join(
        filter(None, [look.replay.instrument.symbol, look.name, look.say("simulated") * look.replay.feed.simulated])
    )
    state = " · ".join([look.replay.instrument.clock_text(moment.time), *(text for _, text in top["badges"])])
    box = f'x=".5" y=".5" width="{_WIDTH - 1}" height="{_HEIGHT - 1}" rx="8"'
    parts = [
        f'<rect {box} fill="{colours.paper}" stroke="{colours.grid}"/>',
        _text(_LEFT, 24, title, colours.text, size=13),
        _text(_LEFT, 46, f"{top['last']}  {top['change']}", getattr(colours, top["trend"] or "text"), size=16),
        _text(_WIDTH - 16, 24, state, colours.text, "end", 13),
        _text(_WIDTH - 16, 46, f"{look.say('volume')} {top['volume']}", colours.muted, "end"),
        *_prices(scene, moment, span),
        *_ladder(now),
        _text(_LEFT, _HEIGHT - 12, look.say("still"), colours.muted),
    ]
    size = f'width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{escape(FONT)}">{"".join(parts)}</svg>'


def _prices(scene: Scene, moment: Moment, span: tuple[int, int] | None) -> list[str]:
    look, colours, clock, tape = scene.look, scene.look.colours, scene.clock, scene.look.replay.tape
    view = Stretch(look, span, moment if scene.teaching else None)
    first, last = clock.played(np.array([view.start, view.end]))

    def x(time: np.ndarray | int) -> np.ndarray:
        return _LEFT + (_RIGHT - _LEFT) * np.clip((clock.played(time) - first) / max(last - first, 1), 0, 1)

    parts = [
        f'<path d="M{_LEFT} {_BOTTOM}H{_RIGHT}" stroke="{colours.grid}"/>',
        f'<path d="M{x(moment.time):.0f} {_TOP}V{_BOTTOM}" stroke="{colours.muted}" stroke-dasharray="3"/>',
        _text(_LEFT, _BOTTOM + 15, look.replay.instrument.clock_text(view.start)[:8], colours.muted),
        _text(_RIGHT, _BOTTOM + 15, look.replay.instrument.clock_text(view.end)[:8], colours.muted, "end"),
    ]
    if view.traded_range:
        low, high = view.traded_range
        prints = view.turning_points((_RIGHT - _LEFT) // 2)
        y = _BOTTOM - 6 - (_BOTTOM - _TOP - 12) * (tape.price[prints] - low) / max(high - low, 1)
        points = " ".join(f"{across:.0f},{down:.0f}" for across, down in zip(x(tape.time[prints]), y, strict=True))
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colours.accent}" stroke-linejoin="round"/>')
        parts += [
            _text(_RIGHT + 6, at, look.price(price), colours.muted)
            for at, price in {_TOP + 10: high, _BOTTOM - 2: low}.items()
        ]
    return parts


def _ladder(now: Instants) -> list[str]:
    parts, colours = [], now.look.colours
    for row, rung in enumerate(rows(rungs(now, False, {}))[0]):
        y, colour = _TOP + 20 * row + 6 * (row >= _LEVELS), now.look.side_colour(ASK if row < _LEVELS else BID)
        parts += [
            f'<rect x="{744 - rung.bar}" y="{y}" width="{rung.bar}" height="18" fill="{colour}" opacity=".18"/>',
            _text(530, y + 13, rung.label, colours.muted),
            _text(636, y + 13, rung.price, colour, "end"),
            _text(740, y + 13, rung.size, colours.text, "end"),
        ]
    return parts


def _text(x: int, y: int, text: str, colour: str, anchor: str = "start", size: int = 12) -> str:
    return f'<text x="{x}" y="{y}" fill="{colour}" font-size="{size}" text-anchor="{anchor}">{escape(text)}</text>'
