"""The figures above the panels, and the warnings that go with them."""

from typing import Any

from tickscope.views.panels.instant import Instant


def header(now: Instant) -> dict[str, Any]:
    look, replay, tape, last = now.look, now.replay, now.replay.tape, now.prints - 1
    price, close = int(tape.price[last]) if now.prints else None, replay.instrument.prev_close
    change, trend = "", ""
    if price is None and close:
        change = f"{look.say('prev_close')} {look.price(close)}"
    elif price is not None and close:
        trend = "buy" if price > close else "sell" if price < close else ""
        sign = {"buy": "+", "sell": "−", "": ""}[trend]
        change = f"{sign}{look.price(abs(price - close))}  {sign}{abs(price / close - 1):.2%}"

    badges = [["phase", look.say(now.phase.label)]]
    if replay.limits and price in replay.limits:
        down = price == replay.limits[0]
        badges.append(["sell" if down else "buy", look.say("limit_down" if down else "limit_up")])
    badges += map(list, now.warnings().items())
    return {
        "last": "–" if price is None else look.price(price),
        "change": change,
        "trend": trend,
        "volume": f"{look.size(int(tape.volume[last]) if now.prints else 0)} {look.unit}",
        "turnover": look.money(float(tape.turnover[last]) if now.prints else 0),
        "badges": badges,
    }
