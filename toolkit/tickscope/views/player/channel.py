"""Messages between a player and its JavaScript. The browser asks, by `op`; Python answers, and also pushes changes."""

import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from tickscope.engine import Moment, time_of
from tickscope.views import assets
from tickscope.views.look import UNITS
from tickscope.views.panels import PANELS
from tickscope.views.panels.trust import trust_marks
from tickscope.views.theme import PALETTES
from tickscope.views.wording import LANGUAGES

if TYPE_CHECKING:
    from tickscope.views.player.widget import Player

LOCK = threading.RLock()
"""JupyterLab can deliver messages on a thread of their own while a cell runs. Linked players share state."""

_CHOICES = {"language": LANGUAGES, "units": UNITS, "palette": PALETTES}
_SET_BY_BROWSER = (*_CHOICES, "panels", "teaching", "overlay", "follow")


class Channel:
    def __init__(self, player: "Player") -> None:
        self._player, self._replay = player, player._replay
        self.watched = False
        """Whether any browser has shown the player."""
        self.stills: list[str] = []
        """The classes of the still pictures that a live player hides."""
        self._epoch = 0
        """Counts pushed frames, so that a report of an older moment cannot undo a seek."""
        self._quiet = False

    def receive(self, _widget: Any, message: dict[str, Any], _buffers: Any) -> None:
        arguments = message.get("args", {})
        try:
            with LOCK:
                answer = getattr(self, f"_on_{message['op']}")(**arguments)
            self._send({"id": message.get("id")}, answer)
        except Exception as error:  # shown in the player, since no cell is running to show it
            text = error.args[0] if isinstance(error, KeyError) else str(error)
            self._send({"id": message.get("id"), "error": text or type(error).__name__}, None)

    def show_frame(self) -> None:
        self._epoch += 1
        if self.watched:
            self._send({"push": "frame"}, self._frame())

    def show_scene(self) -> None:
        if self.watched:
            self._send({"push": "scene"}, self._setup())

    def show_ranges(self) -> None:
        if self.watched and not self._quiet:
            self._send({"push": "ranges"}, self._ranges())

    def _send(self, content: dict[str, Any], payload: Any) -> None:
        if content.get("id", "push") is not None:
            self._player.send(content, [payload if isinstance(payload, bytes) else assets.encode(payload)])

    def _frame(self) -> dict[str, Any]:
        player = self._player
        return {**player._scene.frames([player._moment], player._by)[0], "epoch": self._epoch}

    def span(self, name: str) -> tuple[int, int] | None:
        """The player's "window" or "loop", in the model's times."""
        pair = getattr(self._player, name)
        return pair and (time_of(self._replay, pair[0]), time_of(self._replay, pair[1]))

    def _ranges(self) -> dict[str, Any]:
        origin = self._player._scene.look.origin
        return {name: (span := self.span(name)) and [time - origin for time in span] for name in ("window", "loop")}

    def _setup(self) -> dict[str, Any]:
        player = self._player
        steps = ["step", "event", "trade", "snapshot", "order", "1s", "10s", "1min"]
        lacking = {"snapshot": not self._replay.snapshots.size, "order": not player._scene.trails}
        return {
            **player._scene.setup(),
            "id": player.model_id,
            "stills": self.stills,
            "steps": [by for by in steps if not lacking.get(by)],
            "settings": {name: [getattr(player, name), choices] for name, choices in _CHOICES.items()},
            "offered": PANELS,
            "follow": None if player.follow is None else str(player.follow),
            "followable": self._replay.has_orders,
            "editable": player._notes.editable,
            "ranges": self._ranges(),
            "frame": self._frame(),
        }

    def _moment(self, t: float, p: int | None = None) -> Moment:
        time = self._player._scene.look.origin + round(t)
        return Moment(time, int(self._replay.position_at(time)) if p is None else p)

    def _on_plotly(self) -> bytes:
        return assets.plotly_js()

    def _on_hello(self, dark: bool) -> None:
        self.watched, self._player._dark = True, dark
        self._player._restage()

    def _on_frames(self, times: list[float]) -> dict[str, Any]:
        """Frames ahead of the clock, for each player that shares it."""
        player = self._player
        at = player._scene.look.origin + np.rint(times).astype(np.int64)
        moments = list(map(Moment, at.tolist(), self._replay.position_at(at).tolist()))
        members = (member for member in player._group if member._channel.watched)
        return {
            each.model_id: each._scene.frames(each._matching(player, moment) for moment in moments) for each in members
        }

    def _on_painted(self, t: float, p: int, epoch: int) -> None:
        if epoch == self._epoch:
            self._player._go(self._moment(t, p), painted=True)

    def _on_seek(self, t: float, p: int | None = None) -> None:
        self._player._go(self._moment(t, p))

    def _on_typed(self, text: str) -> bool:
        """Whether it was a time."""
        try:
            time = time_of(self._replay, text.replace("：", ":"))
        except ValueError:
            return False
        self._on_seek(time - self._player._scene.look.origin)
        return True

    def _on_step(self, count: int, by: str) -> None:
        self._player.step(count, by)

    def _on_range(self, name: str, span: list[float] | None) -> None:
        """The browser already shows it, and an echo could undo a later zoom."""
        self._quiet = True
        try:
            setattr(self._player, "loop" if name == "loop" else "window", span and [self._moment(t) for t in span])
        finally:
            self._quiet = False

    def _on_layers(self, t: float, p: int) -> dict[str, Any]:
        return self._player._scene.layers(self.span("window"), self._moment(t, p))

    def _on_marks(self, t: float, p: int) -> list[dict[str, Any]]:
        scene = self._player._scene
        return trust_marks(scene.look, scene.span, self._moment(t, p) if scene.teaching else None)

    def _on_setting(self, name: str, value: Any) -> None:
        if name in _SET_BY_BROWSER:
            setattr(self._player, name, value)

    def _on_notes(self, t: float, p: int, request: dict[str, Any]) -> object:
        return self._player._notes.answer(request, self._moment(t, p), self.span("window") or self._player._scene.span)
