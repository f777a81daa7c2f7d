"""What just happened, in plain words."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from tickscope.engine import Cause, Verdict, aggressor_inferred
from tickscope.language import translated
from tickscope.model import ASK, BID, MISSING, SECOND, Array, Kind, Phase, flag
from tickscope.model.instructions import Instruction
from tickscope.views.formatter import Formatter
from tickscope.views.frames.columns import Records, Runs, coded, range_sums, rows
from tickscope.views.frames.frame_batch import FrameBatch
from tickscope.views.frames.instructions import order_as_given, unpublished

_MOST_PRICES_NAMED = 3


class _Step(NamedTuple):
    """What led to one frame: usually one step, or else one event or several steps, by how the player last moved."""

    position: int
    steps: int
    """How many steps this covers, whole or in part."""
    whole: bool
    """Whether this is all of a step, and not one event of it."""
    first: int
    """Its events run from here up to `stop`."""
    stop: int
    first_print: int
    """Its trades on the tape run from here up to `stop_print`."""
    stop_print: int
    volume: int
    inferred: bool
    """Whether the order that caused the first trade was never published."""
    repaired: bool
    changes: list[tuple[int, int, int]]
    """The side, the price and the change in size of each level."""


def captions(batch: FrameBatch) -> list[str]:
    """Such as "A sell of 1,200 took 800 at 10.01 and 400 at 10.00; the best bid fell to 9.99." """
    fmt, stop = batch.fmt, batch.fmt.say("full_stop")
    parts = zip(_steps(batch), _quote_moves(batch, BID), _quote_moves(batch, ASK), strict=True)
    found = [_action(fmt, step) + bid + ask + stop for step, bid, ask in parts]
    if batch.by == "snapshot":
        verdicts = (_verdict(fmt, snapshot) for snapshot in batch.snapshot.tolist())
        return [verdict + fmt.say("space") + text for verdict, text in zip(verdicts, found, strict=True)]
    return found


def _steps(batch: FrameBatch) -> list[_Step]:
    replay, tape, changes, (moment, effects) = batch.replay, batch.replay.tape, batch.changes, batch.effects
    begun, ended = replay.steps.searchsorted([batch.since, batch.position])
    steps = (ended - replay.steps.searchsorted(batch.since, "right") + 1) * (batch.since < batch.position)
    first_print = tape.count_at(batch.since)
    traded, by_inferred = first_print < batch.prints, np.zeros(batch.count, bool)
    by_inferred[traded] = aggressor_inferred(replay, tape.event[first_print[traded]])
    changed = list(zip(*(values.tolist() for values in changes[1:]), strict=True))
    found = Records(
        _Step,
        position=batch.position,
        steps=steps,
        whole=(steps == 1) & (replay.steps[begun] == batch.since) & (replay.steps[ended] == batch.position),
        first=replay.timeline.events_at(batch.since),
        stop=replay.timeline.events_at(batch.position),
        first_print=first_print,
        stop_print=batch.prints,
        volume=range_sums(tape.qty, first_print, batch.prints),
        inferred=by_inferred,
        repaired=np.bincount(moment[effects["cause"] == Cause.REPAIR], minlength=batch.count) > 0,
        changes=Runs.counted(changed, np.bincount(changes.moment, minlength=batch.count)),
    )
    return rows(found)


def _action(fmt: Formatter, step: _Step) -> str:
    if not step.steps:
        return fmt.say("stood_still" if step.position else "nothing_yet")
    if step.steps > 1:
        key = "passed" if step.volume else "passed_quietly"
        return fmt.say(key, count=f"{step.steps:,}", amount=fmt.amount(step.volume))
    if step.first == step.stop:
        if step.volume:
            price = fmt.price(fmt.replay.tape.price.item(step.stop_print - 1))
            return fmt.say("replaced_traded", amount=fmt.amount(step.volume), price=price)
        return fmt.say("mended" if step.repaired else "replaced")
    return _trading(fmt, step) if step.volume else _quoting(fmt, step)


def _trading(fmt: Formatter, step: _Step) -> str:
    """A step in which something traded."""
    replay, events, tape = fmt.replay, fmt.replay.events, fmt.replay.tape
    printed, added = slice(step.first_print, step.stop_print), events.kind.item(step.first) == Kind.ADD
    fills = _fills(fmt, tape.price[printed], tape.qty[printed])
    side = events.side.item(step.first) if added else tape.side.item(step.first_print)
    if tape.event.item(step.first_print) == MISSING:
        marked = fmt.say("marked_as", side=fmt.say("buy" if side > 0 else "sell")) if side else ""
        return (
            fmt.say("summed", amount=fmt.amount(step.volume), price=fmt.price(tape.price.item(printed.start))) + marked
        )
    if side == 0:
        # An auction's trades can be stamped a few seconds into continuous trading.
        lately = replay.market.phases.at(tape.time[step.first_print] - np.array([0, 5 * SECOND])).tolist()
        return fmt.say("traded" if set(lately) == {Phase.CONTINUOUS} else "uncrossed", fills=fills)

    name = fmt.say("buy" if side > 0 else "sell")
    if not step.whole or not replay.has_orders:
        return fmt.say("took", order=fmt.say("an_aggressor", side=name), fills=fills)
    own = BID if side > 0 else ASK
    rests = [(price, change) for where, price, change in step.changes if where == own and change > 0]
    size = events.qty.item(step.first) if added else step.volume + sum(change for _, change in rests)
    key = "an_inferred_order" if step.inferred else _order_key(events.flags.item(step.first))
    order = fmt.say(key, side=name, amount=fmt.amount(size))
    cancelled = size > step.volume and events.kind.item(step.stop - 1) == Kind.CANCEL
    if given := order_as_given(replay, step.first):
        order, cancelled = _as_given(fmt, given), given.qty > step.volume
    text = fmt.say("took", order=order, fills=fills)
    if rests:
        return text + fmt.say("rests", amount=fmt.amount(rests[0][1]), price=fmt.price(rests[0][0]))
    return text + fmt.say("rest_cancelled") if cancelled else text


def _fills(fmt: Formatter, price: Array, qty: Array) -> str:
    runs = groupby(zip(price.tolist(), qty.tolist(), strict=True), lambda fill: fill[0])
    parts = [(at, sum(size for _, size in fills)) for at, fills in runs]
    if len(parts) > _MOST_PRICES_NAMED:
        ends = {"first": fmt.price(parts[0][0]), "last": fmt.price(parts[-1][0])}
        return fmt.say("swept", amount=fmt.amount(int(qty.sum())), count=len(parts), **ends)
    *earlier, last = (fmt.say("at", amount=fmt.amount(size), price=fmt.price(at)) for at, size in parts)
    return fmt.say("comma").join(earlier) + fmt.say("and") + last if earlier else last


def _order_key(flags: int) -> str:
    return "an_inferred_order" if flags & flag.INFERRED else "a_market_order" if flags & flag.MARKET else "an_order"


def _as_given(fmt: Formatter, order: Instruction) -> str:
    side = fmt.say("buy" if order.side > 0 else "sell")
    return fmt.say("a_market_order" if order.at_market else "an_order", side=side, amount=fmt.amount(order.qty))


def _without_effect(fmt: Formatter, given: Instruction) -> str:
    """An instruction that was refused, or a market order that was cancelled whole."""
    if given.refusal:
        instruction, reason = (fmt.choose(translated(text)) for text in (given.text, given.refusal))
        return fmt.say("refused", instruction=instruction, reason=reason)
    return fmt.say("killed", order=_as_given(fmt, given))


def _quoting(fmt: Formatter, step: _Step) -> str:
    """A step in which nothing traded."""
    events, event, changes = fmt.replay.events, step.first, step.changes
    kind, flags = events.kind.item(event), events.flags.item(event)
    given = order_as_given(fmt.replay, event)
    if given and given.at_market and step.whole and not changes:
        return _without_effect(fmt, given)
    if instruction := unpublished(fmt.replay, event):
        return _without_effect(fmt, instruction)
    if kind == Kind.STATUS:
        phase = Phase(events.qty[event])
        return fmt.say("announced", phase=fmt.say(phase.label)) if phase else fmt.say("no_effect")
    if flags & flag.RESTING:
        return fmt.say("starts_with")
    if kind == Kind.CLEAR:
        return fmt.say("cleared")
    if not changes:
        if kind != Kind.ADD:
            return fmt.say("no_effect")
        side, amount = fmt.say("buy" if events.side[event] > 0 else "sell"), fmt.amount(events.qty.item(event))
        return fmt.say("arrived", order=fmt.say(_order_key(flags), side=side, amount=amount))

    if len(changes) > 1:
        # The event's own level comes first: any others are held orders that it released.
        changes = sorted(changes, key=lambda level: level[1] != events.price.item(event))
    where, price, change = changes[0]
    said = {"side": fmt.say("buy" if where == BID else "sell"), "amount": fmt.amount(abs(change))}
    if kind == Kind.LEVEL:
        quote = fmt.say("bid" if where == BID else "ask").lower()
        key = "level_rose" if change > 0 else "level_fell"
        return fmt.say(key, quote=quote, price=fmt.price(price), amount=said["amount"])
    if kind != Kind.MODIFY:
        key = "cancelled" if change < 0 else "joined" if step.whole else "came"
        order = _as_given(fmt, given) if given and step.whole else fmt.say(_order_key(flags), **said)
        return fmt.say(key, order=order, price=fmt.price(price))
    if len(changes) > 1 and change > 0:
        return fmt.say("moved", old=fmt.price(changes[1][1]), price=fmt.price(price), **said)
    return fmt.say("grew" if change > 0 else "shrank", price=fmt.price(price), **said)


def _quote_moves(batch: FrameBatch, side: int) -> list[str]:
    """A clause for each moment, or "". A call's best prices are its most extreme orders, and mean nothing."""
    fmt, before, after = batch.fmt, batch.best_before[:, side], batch.best[:, side]
    was_quoted, quoted = batch.quoted_before[:, side], batch.quoted[:, side]

    def clause(quoted: bool, opened: bool, rose: bool, price: int) -> str:
        key = "emptied" if not quoted else "opened" if opened else "rose" if rose else "fell"
        quote = fmt.say("bid" if side == BID else "ask").lower()
        return fmt.say("semicolon") + fmt.say(key, quote=quote, price=fmt.price(price))

    opened = ~was_quoted | batch.awaits_auction(batch.best_before, batch.quoted_before)
    moved = ((before != after) | (was_quoted != quoted)) & ~batch.in_call
    return rows(coded(clause, quoted, opened, after > before, after, where=moved))


def _verdict(fmt: Formatter, snapshot: int) -> str:
    if snapshot == MISSING:
        return ""
    keys = {Verdict.MATCHED: "snapshot_matched", Verdict.MISMATCHED: "snapshot_mismatched"}
    key = keys.get(Verdict(fmt.replay.alignment.placements["verdict"][snapshot]), "snapshot_other")
    return fmt.say(key, time=fmt.replay.instrument.clock_text(fmt.replay.snapshots.time[snapshot]))
