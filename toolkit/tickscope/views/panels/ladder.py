"""Depth as a ladder: the best levels of each side, a row each."""

from typing import NamedTuple

from tickscope.model import ASK, BID
from tickscope.views.panels.instant import Instant


class Rung(NamedTuple):
    label: str
    price: str = ""
    size: str = ""
    orders: str = ""
    change: str = ""
    """Since the last step."""
    snapshot: str = ""
    """The latest snapshot's size at this price, marked where it differs."""
    bar: int = 0
    """Percent of the largest size shown."""
    qty: int = 0
    notes: str = ""


def rungs(now: Instant, levels: int, overlay: bool, noted: dict[int, str]) -> list[Rung]:
    """`levels` rungs a side from the highest ask down to the lowest bid. `noted` labels prices that have notes."""
    look = now.look
    tops = [side[:levels][["price", "qty", "anonymous", "orders"]].tolist() for side in now.sides]
    largest = max((qty for top in tops for _, qty, _, _ in top), default=1)
    sides = []
    for side in (BID, ASK):
        shown = dict(zip(*(values.tolist() for values in now.shown(side)), strict=True)) if overlay else {}
        reach = (min if side == BID else max)(shown, default=0)
        rows = []
        for rank, (price, qty, anonymous, orders) in enumerate(tops[side]):
            covered = bool(shown) and (price >= reach if side == BID else price <= reach)
            theirs = shown.get(price, 0)
            rows.append(
                Rung(
                    look.level(side, rank),
                    look.price(price),
                    look.size(qty),
                    "" if anonymous and not now.replay.counted else f"{orders:,}",
                    look.change(now.changes.get((side, price), 0)),
                    ("≠ " * (theirs != qty) + look.size(theirs)) if covered else "",
                    max(round(100 * qty / largest), 1),
                    qty,
                    noted.get(price, ""),
                )
            )
        sides.append(rows + [Rung(look.level(side, rank)) for rank in range(len(rows), levels)])
    return sides[ASK][::-1] + sides[BID]
