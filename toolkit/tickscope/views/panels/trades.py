"""The tape as a list, newest first."""

from typing import NamedTuple

from tickscope.model import MISSING
from tickscope.views.look import Look
from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.instant import Instant

_SIDES = {1: "buy", -1: "sell", 0: ""}


class Print(NamedTuple):
    t: int
    price: str
    size: str
    mark: str
    """The aggressor's side as a letter, with a star if that order is inferred; Σ for a snapshot's volume."""
    side: str
    position: int
    degraded: bool


def latest_prints(now: Instant, count: int, floor: int = 0) -> list[Print]:
    """Up to `count` prints, none from before the position `floor`."""
    look, tape = now.look, now.replay.tape
    rows = slice(max(now.prints - count, int(tape.count_at(floor))), now.prints)
    marks = {1: look.say("buy_mark"), -1: look.say("sell_mark"), 0: ""}
    columns = (tape.time, tape.price, tape.qty, tape.side, tape.position, tape.event)
    flags = inferred(now.replay, tape.event[rows]).tolist(), now.replay.degraded.holds(tape.position[rows]).tolist()
    prints = []
    for time, price, qty, side, at, event, guess, bad in zip(
        *(each[rows].tolist() for each in columns), *flags, strict=True
    ):
        mark = "Σ" if event == MISSING else marks[side] + "*" * guess
        prints.append(Print(time - look.origin, look.price(price), look.size(qty), mark, _SIDES[side], at, bad))
    return prints[::-1]


def footnote(look: Look, prints: list[Print]) -> str:
    """What the signs among these prints mean."""
    signs = {each.mark[-1:] for each in prints}
    return "  ".join(look.say(key) for sign, key in (("*", "inferred_hint"), ("Σ", "summed_hint")) if sign in signs)
