"""Messages between a player and its JavaScript. The browser asks, by `op`; Python answers, and also pushes changes.

In them `t` is a time, in nanoseconds since the scene's origin, and `p` is a position.
"""

import numpy as np

from tickscope.engine import Moment, time_of
from tickscope.views import assets
from tickscope.views.frames.candle_bars import BAR_SIZES
from tickscope.views.panels import PANELS
from tickscope.views.player.state import LOCK, Change, PlayerState
from tickscope.views.player.traits import CHOICES
from tickscope.views.theme import Json

_MENUS = ("language", "units", "palette")
_SET_BY_BROWSER = (*_MENUS, "bars", "teaching", "overlay", "follow")


class BrowserChannel:
    def __init__(self, player: PlayerState) -> None:
        self._player = player
        self.stills: list[str] = []
        """The classes of the still pictures that a live player hides."""
        self._epoch = 0
        """Counts pushed frames, so that the browser's report of an older moment cannot undo a seek."""
        self._browser_is_setting_range = False
        self._reveal_on_hello = False

    def receive(self, _widget: object, message: Json, _buffers: object) -> None:
        reply, answer = {"id": message["id"]}, b""
        try:
            with LOCK:
                found = getattr(self, f"_on_{message['op']}")(**message.get("args", {}))
            answer = found if isinstance(found, bytes) else assets.encode(found)
        except Exception as error:  # shown in the player, since no cell is running to show it
            reply["error"] = (error.args[0] if isinstance(error, KeyError) else str(error)) or type(error).__name__
        self._player.send(reply, [answer])

    def push(self, change: Change) -> None:
        if change == "frame":
            self._epoch += 1
        if self._player._watched and not (change == "ranges" and self._browser_is_setting_range):
            content = {"frame": self._frame, "scene": self._setup, "ranges": self._ranges}[change]()
            self._player.send({"push": change}, [assets.encode(content)])

    def reveal(self) -> None:
        self._reveal_on_hello = not self._player._watched
        if self._player._watched:
            self._player.send({"push": "reveal"}, [assets.encode(None)])

    @property
    def _origin(self) -> int:
        return self._player._scene.fmt.origin

    def _moment(self, t: float, p: int | None = None) -> Moment:
        time = self._origin + round(t)
        return Moment(time, int(self._player._replay.position_at(time)) if p is None else p)

    def _frame(self) -> Json:
        player = self._player
        return {**player._scene.frames([player._moment], player._moved_by)[0], "epoch": self._epoch}

    def _ranges(self) -> Json:
        spans = {"window": self._player._range("window"), "loop": self._player._range("loop")}
        return {name: span and [time - self._origin for time in span] for name, span in spans.items()}

    def _setup(self) -> Json:
        player, replay = self._player, self._player._replay
        steps = ["step", "event", "trade", "snapshot", "order", "mark", "1s", "10s", "1min"]
        lacking = {"snapshot": not replay.snapshots.size, "order": not player._scene.followed}
        lacking["mark"] = not player._extras.marks
        offered = {name: panel for name, panel in PANELS.items() if panel.fills(replay) or name in player.panels}
        return {
            **player._scene.setup(),
            "id": player.model_id,
            "stills": self.stills,
            "linked": {each.model_id: each._replay.instrument.symbol for each in player._group if each is not player},
            "steps": [by for by in steps if not lacking.get(by)],
            "settings": {name: [getattr(player, name), CHOICES[name]] for name in _MENUS},
            "offered": [
                [name, player._scene.fmt.choose(panel.title or name)]
                for name, panel in {**offered, **player._own_panels}.items()
            ],
            "barSizes": [player.bars, list(dict.fromkeys(["auto", *BAR_SIZES, player.bars]))],
            "follow": None if player.follow is None else str(player.follow),
            "followable": replay.has_orders,
            "editable": player._notes.editable,
            "ranges": self._ranges(),
            "frame": self._frame(),
        }

    def _on_plotly(self) -> bytes:
        return assets.plotly_js()

    def _on_hello(self, dark: bool) -> None:
        self._player._watched, self._player._page_is_dark = True, dark
        self._player._rebuild_scene()
        if self._reveal_on_hello:
            self.reveal()

    def _on_frames(self, times: list[float]) -> Json:
        """Frames ahead of the clock, for each player that shares it."""
        player = self._player
        at = self._origin + np.rint(times).astype(np.int64)
        moments = list(map(Moment, at.tolist(), player._replay.position_at(at).tolist()))
        return {
            member.model_id: member._scene.frames(member._matching(player, moment) for moment in moments)
            for member in player._group
            if member._watched
        }

    def _on_painted(self, t: float, p: int, epoch: int) -> None:
        if epoch == self._epoch:
            self._player._go(self._moment(t, p), on_screen=True)

    def _on_seek(self, t: float, p: int | None = None) -> None:
        self._player.seek(self._moment(t, p))

    def _on_typed(self, text: str) -> int | None:
        """The `t` of a typed time, or None if the text is not one."""
        try:
            return time_of(self._player._replay, text) - self._origin
        except ValueError:
            return None

    def _on_step(self, count: int, by: str) -> None:
        self._player.step(count, by)

    def _on_range(self, name: str, span: list[float] | None) -> None:
        """The browser already shows the new window or loop, and an echo could undo a later zoom."""
        self._browser_is_setting_range = True
        try:
            setattr(self._player, "loop" if name == "loop" else "window", span and [self._moment(t) for t in span])
        finally:
            self._browser_is_setting_range = False

    def _on_layers(self, t: float, p: int, columns: int) -> Json:
        return self._player._scene.layers(self._player._range("window"), self._moment(t, p), columns)

    def _on_marks(self, t: float, p: int) -> list[Json]:
        return self._player._scene.seek_bar_marks(self._moment(t, p))

    def _on_panels(self, names: list[str]) -> None:
        self._player.panels = [self._player._own_panels.get(name, name) for name in names]

    def _on_setting(self, name: str, value: object) -> None:
        if name in _SET_BY_BROWSER:
            setattr(self._player, name, value)

    def _on_notes(self, t: float, p: int, request: Json) -> object:
        player = self._player
        return player._notes.answer(request, self._moment(t, p), player._range("window") or player._scene.span)
