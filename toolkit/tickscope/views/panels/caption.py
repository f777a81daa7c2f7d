"""What just happened, in plain words."""

import numpy as np

from tickscope.engine.effects import Cause
from tickscope.model import ASK, BID, SECOND, Array, Kind, Phase, flag
from tickscope.views.look import Look
from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.instant import Instant

_MOST_PRICES_NAMED = 3


def caption(now: Instant) -> str:
    """Such as "A sell of 1,200 took 800 at 10.01 and 400 at 10.00; the best bid fell to 9.99." """
    look = now.look
    sentence = look.say("semicolon").join([_action(now), *_quote_moves(now)]) + look.say("full_stop")
    return now.snapshot_verdict() + look.say("space") + sentence if now.by == "snapshot" else sentence


def _action(now: Instant) -> str:
    look, replay = now.look, now.replay
    if now.since == now.position:
        return look.say("stood_still" if now.position else "nothing_yet")
    printed = slice(int(replay.tape.count_at(now.since)), now.prints)
    volume = int(replay.tape.qty[printed].sum())
    steps = int(np.searchsorted(replay.steps, now.position) - np.searchsorted(replay.steps, now.since, "right")) + 1
    if steps > 1:
        return look.say("passed" if volume else "passed_quietly", count=f"{steps:,}", amount=look.amount(volume))
    first, last = (int(replay.timeline.events_at(position)) for position in (now.since, now.position))
    if first == last:
        if volume:
            price = look.price(replay.tape.price[now.prints - 1])
            return look.say("replaced_traded", amount=look.amount(volume), price=price)
        return look.say("mended" if (now.effects["cause"] == Cause.REPAIR).any() else "replaced")
    return _trading(now, slice(first, last), printed) if volume else _quoting(now, first)


def _trading(now: Instant, step: slice, printed: slice) -> str:
    look, events, tape = now.look, now.replay.events, now.replay.tape
    fills, filled = _fills(look, tape.price[printed], tape.qty[printed]), int(tape.qty[printed].sum())
    kinds = events.kind[step]
    side = int(events.side[step.start] if kinds[0] == Kind.ADD else tape.side[printed.start])
    if side == 0:
        lately = now.replay.phases.at(tape.time[printed.start] - np.array([0, 5 * SECOND]))
        return look.say("traded" if (lately == Phase.CONTINUOUS).all() else "uncrossed", fills=fills)

    name = look.say("buy" if side > 0 else "sell")
    if not _whole_step(now) or not now.replay.has_orders:
        return look.say("took", order=look.say("an_aggressor", side=name), fills=fills)
    own = BID if side > 0 else ASK
    rests = [(price, change) for (where, price), change in now.changes.items() if where == own and change > 0]
    size = int(events.qty[step.start]) if kinds[0] == Kind.ADD else filled + sum(change for _, change in rests)
    key = "an_inferred_order" if inferred(now.replay, tape.event[printed][:1])[0] else _order_key(now, step.start)
    text = look.say("took", order=look.say(key, side=name, amount=look.amount(size)), fills=fills)
    if rests:
        return text + look.say("rests", amount=look.amount(rests[0][1]), price=look.price(rests[0][0]))
    return text + look.say("rest_cancelled") if size > filled and kinds[-1] == Kind.CANCEL else text


def _whole_step(now: Instant) -> bool:
    """Whether this is all of a step, and not one event of it."""
    first = int(np.searchsorted(now.replay.steps, now.since))
    return bool(now.replay.steps[first : first + 2].tolist() == [now.since, now.position])


def _fills(look: Look, price: Array, qty: Array) -> str:
    starts = np.flatnonzero(np.append(True, price[1:] != price[:-1]))
    if len(starts) > _MOST_PRICES_NAMED:
        ends = {"first": look.price(price[0]), "last": look.price(price[-1])}
        return look.say("swept", amount=look.amount(int(qty.sum())), count=len(starts), **ends)
    parts = zip(price[starts].tolist(), np.add.reduceat(qty, starts).tolist(), strict=True)
    *earlier, last = (look.say("at", amount=look.amount(size), price=look.price(at)) for at, size in parts)
    return look.say("comma").join(earlier) + look.say("and") + last if earlier else last


def _order_key(now: Instant, event: int) -> str:
    flags = now.replay.events.flags[event]
    return "an_inferred_order" if flags & flag.INFERRED else "a_market_order" if flags & flag.MARKET else "an_order"


def _quoting(now: Instant, event: int) -> str:
    look, events = now.look, now.replay.events
    kind = events.kind[event]
    if kind == Kind.STATUS:
        return look.say("announced", phase=look.say(Phase(events.qty[event]).label))
    if events.flags[event] & flag.RESTING:
        return look.say("starts_with")
    if kind == Kind.CLEAR:
        return look.say("cleared")
    if not now.changes:
        if kind != Kind.ADD:
            return look.say("no_effect")
        side, amount = look.say("buy" if events.side[event] > 0 else "sell"), look.amount(int(events.qty[event]))
        return look.say("arrived", order=look.say(_order_key(now, event), side=side, amount=amount))

    # The event's own level comes first: any others are held orders that it released.
    changes = sorted(now.changes.items(), key=lambda item: item[0][1] != events.price[event])
    (where, price), change = changes[0]
    said = {"side": look.say("buy" if where == BID else "sell"), "amount": look.amount(abs(change))}
    if kind != Kind.MODIFY:
        order = look.say(_order_key(now, event), **said)
        return look.say(
            "cancelled" if change < 0 else "joined" if _whole_step(now) else "came",
            order=order,
            price=look.price(price),
        )
    if len(changes) > 1 and change > 0:
        return look.say("moved", old=look.price(changes[1][0][1]), price=look.price(price), **said)
    return look.say("grew" if change > 0 else "shrank", price=look.price(price), **said)


def _quote_moves(now: Instant) -> list[str]:
    """A call's best prices are its most extreme orders, and mean nothing."""
    look, moves, (bid, ask) = now.look, [], now.best_before
    uncrossed = bid is not None and ask is not None and bid >= ask and now.phase != Phase.CONTINUOUS
    for name, before, after in zip(("bid", "ask"), now.best_before, now.best, strict=True):
        if before == after or now.in_call:
            continue
        if after is None:
            key = "emptied"
        else:
            key = "opened" if before is None or uncrossed else "rose" if after > before else "fell"
        moves.append(look.say(key, quote=look.say(name).lower(), price=look.price(after or 0)))
    return moves
