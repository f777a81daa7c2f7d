"""The figures above the panels, and the warnings that go with them."""

import numpy as np

from tickscope.model import SECOND, Array, Phase
from tickscope.views.columns import Records, each
from tickscope.views.panels.instants import Instants


def headers(now: Instants) -> Records:
    look, replay, tape, close = now.look, now.replay, now.replay.tape, now.replay.instrument.prev_close
    traded = now.prints > 0

    def latest(values: Array) -> Array:
        return np.where(traded, values[now.prints - 1], 0) if len(values) else now.prints

    def trend(traded: bool, price: int) -> str:
        return "" if not traded or not close or price == close else "buy" if price > close else "sell"

    def change(traded: bool, price: int) -> str:
        if not close:
            return ""
        if not traded:
            return f"{look.say('prev_close')} {look.price(close)}"
        sign = {"buy": "+", "sell": "−", "": ""}[trend(traded, price)]
        return f"{sign}{look.price(abs(price - close))}  {sign}{abs(price / close - 1):.2%}"

    def badges(traded: bool, price: int, phase: int, warnings: int, outside: bool) -> list[list[str]]:
        found = [["phase", look.say(Phase(phase).label)]]
        if outside:
            found.append(["outside", look.say("outside")])
        if traded and replay.market.limits and price in replay.market.limits:
            down = price == replay.market.limits[0]
            found.append(["sell" if down else "buy", look.say("limit_down" if down else "limit_up")])
        return [*found, *map(list, now.warnings.values[warnings].items())]

    last = traded, latest(tape.price)
    outside = (now.time < replay.span[0] - SECOND) | (now.time > replay.span[1] + SECOND)
    return Records(
        dict,
        last=each(lambda traded, price: look.price(price) if traded else "–", *last),
        change=each(change, *last),
        trend=each(trend, *last),
        volume=each(lambda shares: f"{look.size(shares)} {look.unit}", latest(tape.volume)),
        turnover=each(lambda prints: look.money(tape.turnover.item(prints - 1) if prints else 0), now.prints),
        badges=each(badges, *last, now.phase, now.warnings.codes, outside),
    )
