"""Write the journal as Shanghai or Shenzhen would publish it."""

from itertools import pairwise

import numpy as np

from tickscope.exchange.journal import ADD, CANCEL, TRADE, UNFILLED, rows_of
from tickscope.exchange.session import Session
from tickscope.exchange.styles import Style
from tickscope.model import SECOND, Array, Events, Feed, Phase, Source, flag

_MILLISECOND = SECOND // 1000
_AUCTION_DELAY = 940 * _MILLISECOND
_MEANINGLESS_PRICES = np.array([0, -10_000, 9_999_999_900])
"""What real feeds put in the price field of an order that has none."""
_SOURCES = (Source("simulated orders"), Source("simulated trades"), Source("simulated snapshots"))


def publish(session: Session, style: Style, seed: int = 0, crowd: int = 1) -> Feed:
    """The day so far. Its symbol has about one in `crowd` of its channel's messages, so its numbers jump by that."""
    instrument, random = session.instrument, np.random.RandomState(seed)
    rows = rows_of(session.matcher.journal)
    number = _numbers(crowd, random, rows["kind"] == TRADE)
    columns = _shanghai(session, rows, number, crowd, random) if style == "shanghai" else _shenzhen(rows, number)
    in_trades = columns["source"]
    columns["line"] = np.where(in_trades, np.cumsum(in_trades, dtype="u4"), np.cumsum(~in_trades, dtype="u4")) + 1
    columns["received"] = instrument.instant(_arrivals(instrument.wall(columns.pop("sent")), random))
    snapshots = session.snapshot_publisher.snapshots(session.phase)
    return Feed(
        instrument,
        Events.build(**columns),
        snapshots.replace(source=2, line=np.arange(snapshots.size) + 2),
        remainders=style == "shanghai",
        from_open=True,
        simulated=True,
        layout=f"simulated, {style.capitalize()} style",
        sources=_SOURCES,
    )


def events_of(rows: Array, ids: Array, remainders: bool) -> Events:
    """A journal as one numbered stream, in which the order of row `n` is called `ids[n]`, and `ids[0]` is 0.

    With `remainders`, an order's fills come first and then only the part that rests, as in Shanghai.
    """
    rows = _remainders(rows) if remainders else rows
    trade, cancel = rows["kind"] == TRADE, rows["kind"] == CANCEL
    shown = rows["flags"] & (flag.RESTING | flag.INFERRED | (0 if remainders else flag.MARKET | flag.OWN_BEST))
    return Events.build(
        **_common(rows, ids),
        seq=np.arange(len(rows)) + 1,
        id=np.where(trade, np.cumsum(trade), ids[rows["order"]]),
        flags=np.where(cancel, np.uint16(flag.WHOLE), shown),
    )


def _shenzhen(rows: Array, number: Array) -> dict[str, Array]:
    """Every order at full size, ahead of its fills and under its own sequence number. Cancels go with the trades."""
    columns = _common(rows, number)
    cancel, price = rows["kind"] == CANCEL, columns["price"]
    price[cancel] = 0
    unpriced = np.flatnonzero(rows["flags"] & (flag.MARKET | flag.OWN_BEST))
    price[unpriced] = _MEANINGLESS_PRICES[unpriced % len(_MEANINGLESS_PRICES)]
    return {
        **columns,
        "seq": number[1:],
        "id": np.where(rows["kind"] == TRADE, number[1:], number[rows["order"]]),
        "flags": np.where(cancel, np.uint16(flag.WHOLE), rows["flags"]),
        "source": cancel | (rows["kind"] == TRADE),
        "sent": columns["time"],
    }


def _shanghai(
    session: Session, rows: Array, number: Array, crowd: int, random: np.random.RandomState
) -> dict[str, Array]:
    """An order's fills come first, and then only the part that rests. Cancels go with the orders."""
    rows = _remainders(rows)
    columns, trade = _common(rows, number), rows["kind"] == TRADE
    seq = _numbers(crowd, random, np.roll(trade, 1))[1:]
    ids = number[rows["order"]]
    # Trades have numbers of their own, which run on without a jump among the fills of one order.
    ids[trade] = _numbers(crowd // 3 or 1, random, np.diff(ids[trade], prepend=0) == 0)[1:]
    time, sent = columns["time"], columns["time"].copy()
    for (start, phase), (end, _) in pairwise(session.schedule):
        if phase in (Phase.OPENING_AUCTION, Phase.CLOSING_AUCTION):
            # A call's orders are sent when it ends, and its trades are stamped after the boundary.
            first, last, stop = np.searchsorted(time, [start, end, end + 1])
            time[last:stop] += _AUCTION_DELAY
            sent[first:stop] = end + _AUCTION_DELAY
    flags = (rows["kind"] == CANCEL) * np.uint16(flag.WHOLE)
    return {**columns, "seq": seq, "id": ids, "flags": flags, "source": trade, "sent": sent}


def _remainders(rows: Array) -> Array:
    """Move each order behind its own fills, at the size that then rested. One that never rested is left out."""
    at_once, arrival, left = _on_arrival(rows)
    place = np.arange(len(rows), dtype=np.uint32)
    np.add.at(place, arrival, np.uint32(1))
    place[at_once] -= 1
    order = np.empty_like(place)
    order[place] = np.arange(len(rows), dtype=np.uint32)
    order = order[_in_shanghai(rows, left)[order]]
    published = rows.take(order)
    published["qty"] = left[order]
    return published


def _on_arrival(rows: Array) -> tuple[Array, Array, Array]:
    """The rows of fills and cancels on arrival, the row of each one's order, and every row's size less those."""
    at_once = np.flatnonzero((rows["kind"] == TRADE) & (rows["side"] != 0) | (rows["flags"] == UNFILLED))
    arrival, left = rows["order"][at_once] - 1, rows["qty"].copy()
    np.subtract.at(left, arrival, rows["qty"][at_once])
    return at_once, arrival, left


def _in_shanghai(rows: Array, left: Array) -> Array:
    return ((rows["kind"] != ADD) | (left > 0)) & (rows["flags"] != UNFILLED)


def published_rows(session: Session, style: Style) -> Array:
    """Which rows of the journal become events."""
    rows = rows_of(session.matcher.journal)
    return _in_shanghai(rows, _on_arrival(rows)[2]) if style == "shanghai" else np.ones(len(rows), bool)


def _common(rows: Array, number: Array) -> dict[str, Array]:
    """The columns that are the same in both styles. `number` is each journal row's number in its channel."""
    columns = {name: rows[name].copy() for name in ("time", "kind", "side", "price", "qty")}
    trade, sold = rows["kind"] == TRADE, rows["side"] < 0
    columns["buy_id"] = number[np.where(sold, rows["against"], rows["order"]) * trade]
    columns["sell_id"] = number[np.where(sold, rows["order"], rows["against"]) * trade]
    return columns


def _numbers(crowd: int, random: np.random.RandomState, adjacent: Array) -> Array:
    """0, and then a channel's number for each row. Other symbols come between all but the `adjacent`."""
    jumps = random.randint(1, 2 * crowd, len(adjacent) + 1, np.int64)
    jumps[0], jumps[1:][adjacent] = 0, 1
    return np.cumsum(jumps, out=jumps)


def _arrivals(sent: Array, random: np.random.RandomState) -> Array:
    """Messages of one tenth of a second travel together, take 20 to 300 ms, and never overtake each other."""
    tenth = 100 * _MILLISECOND
    delays = (20 + 280 * random.random_sample((3, 4096)).prod(axis=0)).astype(np.int64) * _MILLISECOND
    packet = sent // tenth + 1
    arrivals = delays[packet % len(delays)]
    arrivals += packet * tenth
    return np.maximum.accumulate(arrivals, out=arrivals)
