"""A player's side of a case: the notes that it shows, and what its note form asks for."""

from collections.abc import Callable
from typing import Any

from tickscope.cases import Case
from tickscope.engine import Replay
from tickscope.engine.moments import Moment
from tickscope.views.panels.notes import Chapter, chapters


class PlayerNotes:
    """The notes of `case`, or none if there is no case. `on_change()` is called whenever they change."""

    def __init__(self, replay: Replay, case: Case | None, on_change: Callable[[], None]) -> None:
        if case is not None and case.replay is not replay and case.replay.digest != replay.digest:
            raise ValueError("That case was opened on another day. Open it on this one, with day.case(path).")
        self._replay, self._case, self._on_change = replay, case, on_change
        self.editable = case is not None
        self._unsubscribe: Callable[[], None] | None = None

    def chapters(self) -> tuple[Chapter, ...]:
        """The notes to show. From the first call until `close`, the case is watched for changes."""
        if self._case is None:
            return ()
        shown = chapters(self._replay, self._case.notes)
        self._unsubscribe = self._unsubscribe or self._case.subscribe(self._on_change)
        return shown

    def answer(self, request: dict[str, Any], now: Moment, in_view: tuple[int, int]) -> object:
        """Do what the browser asks. `now` is the moment on screen, and `in_view` the times that the panels span."""
        case = self._case
        assert case is not None
        if request["action"] == "delete":
            return case.delete(request["id"])
        text, pin, target = request["text"], request["pin"], request["target"]
        tags = request["tags"].replace("，", ",").split(",")
        if request.get("id") is not None:
            case.edit(request["id"], text, tags=tags)
        elif pin == "span":
            start, end = (Moment(time, int(self._replay.position_at(time))) for time in in_view)
            case.note(start, text, until=end, tags=tags)
        else:
            pinned = {"price": float(target)} if pin == "price" else {"order": target} if pin == "order" else {}
            case.note(now, text, tags=tags, **pinned)
        return None

    def close(self) -> None:
        if self._unsubscribe:
            self._unsubscribe()
