"""The figures above the panels, and the warnings that go with them."""

import numpy as np

from tickscope.model import SECOND, Array, Phase
from tickscope.views.frames.columns import Records, coded, rows
from tickscope.views.frames.frame_batch import FrameBatch


def headers(batch: FrameBatch) -> Records:
    """The `last` price, its `change` and `trend`, `volume`, `turnover`, and `badges` with their kinds."""
    fmt, replay, tape, close = batch.fmt, batch.replay, batch.replay.tape, batch.replay.instrument.prev_close
    traded, all_warnings = batch.prints > 0, rows(batch.warnings.values)

    def latest(values: Array) -> Array:
        """A column of the tape at each frame's last trade, or 0 before the first."""
        return np.where(traded, values[batch.prints - 1], 0) if len(values) else batch.prints

    def trend(traded: bool, price: int) -> str:
        return "" if not traded or not close or price == close else "buy" if price > close else "sell"

    def change(traded: bool, price: int) -> str:
        if not close:
            return ""
        if not traded:
            return f"{fmt.say('prev_close')} {fmt.price(close)}"
        sign = {"buy": "+", "sell": "−", "": ""}[trend(traded, price)]
        return f"{sign}{fmt.price(abs(price - close))}  {sign}{abs(price / close - 1):.2%}"

    def badges(traded: bool, price: int, phase: int, warnings: int, outside: bool) -> list[list[str]]:
        found = [["phase", fmt.say(Phase(phase).label)]]
        if replay.feed.rerun:
            found.append(["degraded", fmt.say("rerun_means")])
        if outside:
            found.append(["outside", fmt.say("outside")])
        if traded and replay.market.limits and price in replay.market.limits:
            down = price == replay.market.limits[0]
            found.append(["sell" if down else "buy", fmt.say("limit_down" if down else "limit_up")])
        return [*found, *map(list, all_warnings[warnings].items())]

    last = traded, latest(tape.price)
    # The seek bar can reach a little past the data: just before the first event, or after the only stamp.
    outside = (batch.time < replay.span[0] - SECOND) | (batch.time > replay.span[1] + SECOND)
    return Records(
        dict,
        last=coded(lambda traded, price: fmt.price(price) if traded else "–", *last),
        change=coded(change, *last),
        trend=coded(trend, *last),
        volume=coded(lambda qty: f"{fmt.size(qty)} {fmt.unit}", latest(tape.volume)),
        turnover=coded(lambda prints: fmt.money(tape.turnover.item(prints - 1) if prints else 0), batch.prints),
        badges=coded(badges, *last, batch.phase, batch.warnings.codes, outside),
    )
