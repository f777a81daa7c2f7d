"""The tape as a list, newest first."""

from typing import NamedTuple

from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.instant import Instant


class Print(NamedTuple):
    t: int
    price: str
    size: str
    mark: str
    """The aggressor's side as a letter, with a star if that order is inferred."""
    side: str
    position: int
    degraded: bool


def latest_prints(now: Instant, count: int, floor: int = 0) -> list[Print]:
    """Up to `count` prints, none from before the position `floor`."""
    look, tape = now.look, now.replay.tape
    rows = slice(max(now.prints - count, int(tape.count_at(floor))), now.prints)
    marks = {1: ("buy", look.say("buy_mark")), -1: ("sell", look.say("sell_mark")), 0: ("", "")}
    columns = [values[rows].tolist() for values in (tape.time, tape.price, tape.qty, tape.side, tape.position)]
    flags = inferred(now.replay, tape.event[rows]).tolist(), now.replay.degraded.holds(tape.position[rows]).tolist()
    return [
        Print(
            time - look.origin, look.price(price), look.size(qty), marks[side][1] + "*" * guess, marks[side][0], at, bad
        )
        for time, price, qty, side, at, guess, bad in zip(*columns, *flags, strict=True)
    ][::-1]
