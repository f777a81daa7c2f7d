"""What just happened, in plain words."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from tickscope.engine import Cause, Verdict
from tickscope.model import ASK, BID, MISSING, SECOND, Array, Kind, Phase, flag
from tickscope.views.columns import Records, Runs, each, rows, totals
from tickscope.views.look import Look
from tickscope.views.panels.inferred import inferred
from tickscope.views.panels.instants import Instants

_MOST_PRICES_NAMED = 3


class _Step(NamedTuple):
    """What lies between a moment and a little earlier."""

    position: int
    steps: int
    whole: bool
    """Whether this is all of a step, and not one event of it."""
    first: int
    """Its events run from here up to `stop`."""
    stop: int
    first_print: int
    stop_print: int
    volume: int
    inferred: bool
    """Whether the order that caused the first print was never published."""
    repaired: bool
    changes: list[tuple[int, int, int]]
    """The side, the price and the change in shares of each level."""


def captions(now: Instants) -> list[str]:
    """Such as "A sell of 1,200 took 800 at 10.01 and 400 at 10.00; the best bid fell to 9.99." """
    look, stop = now.look, now.look.say("full_stop")
    parts = zip(_steps(now), _quote_moves(now, BID), _quote_moves(now, ASK), strict=True)
    found = [_action(look, step) + bid + ask + stop for step, bid, ask in parts]
    if now.by == "snapshot":
        verdicts = (_verdict(look, snapshot) for snapshot in now.snapshot.tolist())
        return [verdict + look.say("space") + text for verdict, text in zip(verdicts, found, strict=True)]
    return found


def _steps(now: Instants) -> list[_Step]:
    replay, tape, changes, (moment, effects) = now.replay, now.replay.tape, now.changes, now.effects
    begun, ended = replay.steps.searchsorted([now.since, now.position])
    steps = (ended - replay.steps.searchsorted(now.since, "right") + 1) * (now.since < now.position)
    first_print = tape.count_at(now.since)
    traded, guessed = first_print < now.prints, np.zeros(now.count, bool)
    guessed[traded] = inferred(replay, tape.event[first_print[traded]])
    changed = list(zip(*(values.tolist() for values in changes[1:]), strict=True))
    found = Records(
        _Step,
        position=now.position,
        steps=steps,
        whole=(steps == 1) & (replay.steps[begun] == now.since) & (replay.steps[ended] == now.position),
        first=replay.timeline.events_at(now.since),
        stop=replay.timeline.events_at(now.position),
        first_print=first_print,
        stop_print=now.prints,
        volume=totals(tape.qty, first_print, now.prints),
        inferred=guessed,
        repaired=np.bincount(moment[effects["cause"] == Cause.REPAIR], minlength=now.count) > 0,
        changes=Runs.counted(changed, np.bincount(changes.moment, minlength=now.count)),
    )
    return rows(found)


def _action(look: Look, step: _Step) -> str:
    if not step.steps:
        return look.say("stood_still" if step.position else "nothing_yet")
    if step.steps > 1:
        key = "passed" if step.volume else "passed_quietly"
        return look.say(key, count=f"{step.steps:,}", amount=look.amount(step.volume))
    if step.first == step.stop:
        if step.volume:
            price = look.price(look.replay.tape.price.item(step.stop_print - 1))
            return look.say("replaced_traded", amount=look.amount(step.volume), price=price)
        return look.say("mended" if step.repaired else "replaced")
    return _trading(look, step) if step.volume else _quoting(look, step)


def _trading(look: Look, step: _Step) -> str:
    replay, events, tape = look.replay, look.replay.events, look.replay.tape
    printed, added = slice(step.first_print, step.stop_print), events.kind.item(step.first) == Kind.ADD
    fills = _fills(look, tape.price[printed], tape.qty[printed])
    side = events.side.item(step.first) if added else tape.side.item(step.first_print)
    if side == 0:
        lately = replay.market.phases.at(tape.time[step.first_print] - np.array([0, 5 * SECOND])).tolist()
        return look.say("traded" if set(lately) == {Phase.CONTINUOUS} else "uncrossed", fills=fills)

    name = look.say("buy" if side > 0 else "sell")
    if not step.whole or not replay.has_orders:
        return look.say("took", order=look.say("an_aggressor", side=name), fills=fills)
    own = BID if side > 0 else ASK
    rests = [(price, change) for where, price, change in step.changes if where == own and change > 0]
    size = events.qty.item(step.first) if added else step.volume + sum(change for _, change in rests)
    key = "an_inferred_order" if step.inferred else _order_key(events.flags.item(step.first))
    text = look.say("took", order=look.say(key, side=name, amount=look.amount(size)), fills=fills)
    if rests:
        return text + look.say("rests", amount=look.amount(rests[0][1]), price=look.price(rests[0][0]))
    cancelled = size > step.volume and events.kind.item(step.stop - 1) == Kind.CANCEL
    return text + look.say("rest_cancelled") * cancelled


def _fills(look: Look, price: Array, qty: Array) -> str:
    runs = groupby(zip(price.tolist(), qty.tolist(), strict=True), lambda fill: fill[0])
    parts = [(at, sum(size for _, size in fills)) for at, fills in runs]
    if len(parts) > _MOST_PRICES_NAMED:
        ends = {"first": look.price(parts[0][0]), "last": look.price(parts[-1][0])}
        return look.say("swept", amount=look.amount(int(qty.sum())), count=len(parts), **ends)
    *earlier, last = (look.say("at", amount=look.amount(size), price=look.price(at)) for at, size in parts)
    return look.say("comma").join(earlier) + look.say("and") + last if earlier else last


def _order_key(flags: int) -> str:
    return "an_inferred_order" if flags & flag.INFERRED else "a_market_order" if flags & flag.MARKET else "an_order"


def _quoting(look: Look, step: _Step) -> str:
    events, event, changes = look.replay.events, step.first, step.changes
    kind, flags = events.kind.item(event), events.flags.item(event)
    if kind == Kind.STATUS:
        return look.say("announced", phase=look.say(Phase(events.qty[event]).label))
    if flags & flag.RESTING:
        return look.say("starts_with")
    if kind == Kind.CLEAR:
        return look.say("cleared")
    if not changes:
        if kind != Kind.ADD:
            return look.say("no_effect")
        side, amount = look.say("buy" if events.side[event] > 0 else "sell"), look.amount(events.qty.item(event))
        return look.say("arrived", order=look.say(_order_key(flags), side=side, amount=amount))

    if len(changes) > 1:
        # The event's own level comes first: any others are held orders that it released.
        changes = sorted(changes, key=lambda level: level[1] != events.price.item(event))
    where, price, change = changes[0]
    said = {"side": look.say("buy" if where == BID else "sell"), "amount": look.amount(abs(change))}
    if kind != Kind.MODIFY:
        key = "cancelled" if change < 0 else "joined" if step.whole else "came"
        return look.say(key, order=look.say(_order_key(flags), **said), price=look.price(price))
    if len(changes) > 1 and change > 0:
        return look.say("moved", old=look.price(changes[1][1]), price=look.price(price), **said)
    return look.say("grew" if change > 0 else "shrank", price=look.price(price), **said)


def _quote_moves(now: Instants, side: int) -> list[str]:
    """A clause for each moment, or "". A call's best prices are its most extreme orders, and mean nothing."""
    look, before, after = now.look, now.best_before[:, side], now.best[:, side]
    was_quoted, quoted = now.quoted_before[:, side], now.quoted[:, side]

    def clause(quoted: bool, opened: bool, rose: bool, price: int) -> str:
        key = "emptied" if not quoted else "opened" if opened else "rose" if rose else "fell"
        quote = look.say("bid" if side == BID else "ask").lower()
        return look.say("semicolon") + look.say(key, quote=quote, price=look.price(price))

    opened = ~was_quoted | now.awaits_auction(now.best_before, now.quoted_before)
    moved = ((before != after) | (was_quoted != quoted)) & ~now.in_call
    return rows(each(clause, quoted, opened, after > before, after, where=moved))


def _verdict(look: Look, snapshot: int) -> str:
    if snapshot == MISSING:
        return ""
    keys = {Verdict.MATCHED: "snapshot_matched", Verdict.MISMATCHED: "snapshot_mismatched"}
    key = keys.get(Verdict(look.replay.alignment.placements["verdict"][snapshot]), "snapshot_other")
    return look.say(key, time=look.replay.instrument.clock_text(look.replay.snapshots.time[snapshot]))
