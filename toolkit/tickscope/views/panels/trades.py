"""The tape as a list, newest first."""

from typing import NamedTuple

import numpy as np

from tickscope.model import MISSING
from tickscope.views.columns import Records, Runs, each, spread, totals
from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.instants import Instants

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


def latest_trades(now: Instants, count: int, floor: int = 0) -> Records:
    """Up to `count` `prints`, none from before the position `floor`, and a `footnote` on the signs among them."""
    look, tape = now.look, now.replay.tape
    oldest, ends = np.maximum(now.prints - count, tape.count_at(floor)), np.unique(now.prints)
    _, listed = spread(np.maximum(ends - count, np.append(oldest.min(), ends[:-1])), ends)
    start, stop = len(listed) - listed.searchsorted([now.prints, oldest])
    listed = listed[::-1]

    side, event, position = tape.side[listed], tape.event[listed], tape.position[listed]
    starred, summed = inferred(now.replay, event), event == MISSING
    marks = {1: look.say("buy_mark"), -1: look.say("sell_mark"), 0: ""}
    found = Records(
        Print,
        t=tape.time[listed] - look.origin,
        price=each(look.price, tape.price[listed]),
        size=each(look.size, tape.qty[listed]),
        mark=each(lambda side, star, total: "Σ" if total else marks[side] + "*" * star, side, starred, summed),
        side=each(_SIDES.get, side),
        position=position,
        degraded=each(bool, now.replay.trust.degraded.holds(position)),
    )

    def footnote(star: bool, total: bool) -> str:
        return "  ".join([look.say("inferred_hint")] * star + [look.say("summed_hint")] * total)

    signs = totals(starred, start, stop) > 0, totals(summed, start, stop) > 0
    return Records(dict, prints=Runs(found, start, stop), footnote=each(footnote, *signs))
