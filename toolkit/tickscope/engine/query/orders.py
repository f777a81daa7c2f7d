"""A day's orders as a DataFrame, with those that the feed never published recovered from their fills."""

import numpy as np
import pandas as pd

from tickscope.engine.effects import ANONYMOUS, Cause, Outcome
from tickscope.engine.query.tables import frame, optional, sides
from tickscope.engine.replay import Replay
from tickscope.model import MISSING, Array, flag

_STATUSES = ["open", "filled", "cancelled", "unknown"]
_TYPES = ["limit", "market", "own_best", "unknown"]


def orders_table(replay: Replay) -> pd.DataFrame:
    """One row for each order, in order of arrival. `qty` is its full size, fills on arrival included."""
    events, timeline, to_size = replay.events, replay.timeline, replay.instrument.to_size
    published, swept = _published(replay), _unpublished_fills(replay)
    # Where an add is a remainder, the fills on arrival belong to it. Other such fills were orders of their own.
    owner = pd.Index(swept["id"]).get_indexer(published["id"]) if replay.feed.remainders else np.full(0, MISSING)
    rested = np.flatnonzero(owner != MISSING)
    for name in ("qty", "filled"):
        published[name][rested] += swept[name][owner[rested]]
    published["event"][rested] = np.minimum(published["event"][rested], swept["event"][owner[rested]])
    inferred = np.delete(np.arange(len(swept["id"])), owner[rested])
    orders = {name: np.concatenate([values, swept[name][inferred]]) for name, values in published.items()}
    order = np.argsort(orders["event"], kind="stable")
    orders = {name: values[order] for name, values in orders.items()}

    event, is_inferred = orders["event"], order >= len(published["id"])
    ended = orders["remaining"] == 0
    status = _first_that_holds(
        _STATUSES, "filled", unknown=orders["lost"], open=~ended, cancelled=orders["cancelled"] > 0
    )
    flags = events.flags[event]
    market, own_best = flags & flag.MARKET > 0, flags & flag.OWN_BEST > 0
    columns = {
        "order_id": orders["id"],
        "seq": optional(events.seq[event], events.seq[event] == MISSING),
        "side": sides(events.side[event]),
        "price": np.where(orders["price"] == 0, np.nan, replay.instrument.to_currency(orders["price"])),
        "qty": to_size(orders["qty"]),
        "type": _first_that_holds(_TYPES, "limit", unknown=is_inferred, market=market, own_best=own_best),
        "filled": to_size(orders["filled"]),
        "cancelled": to_size(orders["cancelled"]),
        "remaining": to_size(orders["remaining"]),
        "status": status,
        "end": replay.instrument.timestamps(timeline.time_at(orders["end"])).where(ended),
        "inferred": is_inferred,
    }
    table = frame(replay, events.time[event], timeline.position_after(event), columns)
    table["degraded"] |= orders["lost"]
    return table


def _first_that_holds(labels: list[str], otherwise: str, **conditions: Array) -> pd.Categorical:
    """For each row, the label of the first condition that is true."""
    codes = np.select(list(conditions.values()), [labels.index(label) for label in conditions], labels.index(otherwise))
    return pd.Categorical.from_codes(codes, labels)


def _published(replay: Replay) -> dict[str, Array]:
    """Sum the effects of each order that was added, over all the places in which it stood.

    An order is `lost` once a snapshot has merged it into anonymous volume.
    """
    events, effects = replay.events, replay.log.effects
    is_first = np.zeros(events.size, bool)
    is_first[replay.log.order_event] = True
    event, row_of_order = np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[replay.log.order_event]
    named = np.flatnonzero(effects["order"] != ANONYMOUS)
    row, change, cause = row_of_order[effects["order"][named]], effects["change"][named], effects["cause"][named]

    def total(*causes: Cause) -> Array:
        weights = change * np.isin(cause, causes) if causes else change
        return np.bincount(row, weights, len(event)).astype(np.int64)

    last_effect, last_level = np.zeros(len(event), np.int64), np.zeros(len(event), np.int64)
    np.maximum.at(last_effect, row, named)
    last_level[row_of_order] = replay.log.order_level
    unpriced = events.flags[event] & (flag.MARKET | flag.OWN_BEST) > 0
    return {
        "event": event,
        "id": events.id[event],
        "price": np.where(unpriced, replay.log.levels["price"][last_level], events.price[event]),
        "qty": events.qty[event],
        "filled": -total(Cause.FILL),
        "cancelled": -total(Cause.CANCEL, Cause.CLEAR),
        "remaining": total(),
        "lost": total(Cause.REPAIR, Cause.SNAPSHOT) != 0,
        "end": replay.timeline.position_of_effect(last_effect),
    }


def unpublished_trades(replay: Replay) -> Array:
    """The trades whose aggressor is named, but had not been published as an order."""
    events = replay.events
    unpublished = replay.feed.remainders or not replay.has_orders
    named = (events.aggressor_id() != 0) & (events.qty > 0)
    return np.flatnonzero(named & (unpublished | (replay.log.outcome == Outcome.UNKNOWN_AGGRESSOR)))


def _unpublished_fills(replay: Replay) -> dict[str, Array]:
    """Group by aggressor the fills that no published order accounts for. The worst price is a bound on its limit."""
    events, fills = replay.events, unpublished_trades(replay)
    group, ids = pd.factorize(events.aggressor_id(fills))

    def highest(values: Array) -> Array:
        found = np.full(len(ids), np.iinfo(np.int64).min)
        np.maximum.at(found, group, values)
        return found

    first, qty = -highest(-fills), np.bincount(group, events.qty[fills], len(ids)).astype(np.int64)
    nothing = np.zeros(len(ids), np.int64)
    return {
        "event": first,
        "id": ids,
        "price": highest(events.price[fills] * events.side[fills]) * events.side[first],
        "qty": qty,
        "filled": qty,
        "cancelled": nothing,
        "remaining": nothing,
        "lost": nothing > 0,
        "end": replay.timeline.position_after(highest(fills)),
    }
