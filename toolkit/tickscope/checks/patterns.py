"""Patterns that point to a wrong layout or rule, not to lost rows. Each stands for all that it explains."""

import numpy as np
import pandas as pd

from tickscope.checks.evidence import Diagnosis
from tickscope.checks.integrity import UNKNOWN_IDS
from tickscope.checks.result import Symptom
from tickscope.engine import MOST_LAG, Outcome, Replay
from tickscope.model import SECOND, Kind, Phase, flag

_LEAST = 10
_CALLS = (Phase.OPENING_AUCTION, Phase.PAUSE, Phase.CLOSING_AUCTION, Phase.CLOSED)


def streams_apart(replay: Replay) -> Diagnosis | None:
    """All day, time jumps back whenever the sequence passes between orders and trades."""
    events = replay.events
    trade = events.of(Kind.TRADE)
    passes = np.flatnonzero(trade[1:] != trade[:-1])
    jumps = events.time[passes + 1] - events.time[passes]
    if (jumps < 0).sum() < len(passes) / 4 + _LEAST:
        return None
    lag = np.median(np.where(trade[passes + 1], jumps, -jumps)) / SECOND
    when = f"{abs(lag):,.1f} s {'later' if lag > 0 else 'earlier'}"
    return Diagnosis("shifted clock", f"Trades are stamped some {when} than the orders around them: a shifted clock.")


def clocks_apart(replay: Replay) -> Diagnosis | None:
    """The trades reach the snapshots' volumes, but at times too far off for the replay to allow for."""
    snapshots, trades = replay.snapshots, np.flatnonzero(replay.events.of(Kind.TRADE))
    moved = np.flatnonzero(np.diff(snapshots.volume) > 0) + 1
    if len(moved) < _LEAST or not len(trades):
        return None
    volume = np.cumsum(replay.events.qty[trades])
    reached = np.minimum(np.searchsorted(volume, snapshots.volume[moved]), len(trades) - 1)
    lag = np.median(replay.events.time[trades[reached]] - snapshots.time[moved]) / SECOND
    if np.mean(volume[reached] == snapshots.volume[moved]) < 0.9 or abs(lag) < MOST_LAG:
        return None
    when = f"{abs(lag):,.0f} s {'later' if lag > 0 else 'earlier'}"
    return Diagnosis("shifted clock", f"The same trades are there, stamped some {when}: a shifted clock or time zone.")


def early_end(replay: Replay) -> tuple[Diagnosis, int] | None:
    """One stream stops, and most snapshots of the trading that follows fail. Also gives the position of its end."""
    events, snapshots = replay.events, replay.snapshots
    trading = replay.alignment.compared & (replay.market.phases.at(snapshots.time) == Phase.CONTINUOUS)
    ends = {}
    for name, kind in (("orders", Kind.ADD), ("trades", Kind.TRADE)):
        for last in np.flatnonzero(events.of(kind))[-1:].tolist():
            after = snapshots.time > events.time[last]
            failed, earlier = (
                replay.alignment.mismatched[trading & after],
                replay.alignment.mismatched[trading & ~after],
            )
            if failed.sum() >= _LEAST and failed.mean() > 1 / 4 and earlier.sum() <= len(earlier) / 8:
                ends[name] = last
    if not ends:
        return None
    last = min(ends.values())
    sentence = (
        f"The {' and '.join(ends)} end at {replay.instrument.clock_text(events.time[last])}, and the snapshots go on."
    )
    return Diagnosis("rows end early", sentence, last), int(replay.timeline.position_after(last))


def swapped_sides(replay: Replay) -> Diagnosis | None:
    """Most snapshots fail, and far more orders stand well through the last price than well behind it."""
    events, snapshots = replay.events, replay.snapshots
    rows = np.flatnonzero(events.of(Kind.ADD) & ~events.has(flag.MARKET | flag.OWN_BEST))
    last = snapshots.last_price[np.maximum(np.searchsorted(snapshots.time, events.time[rows]) - 1, 0)]
    through = ((events.price[rows] - last) * events.side[rows])[last > 0] / replay.market.tick
    if (through > 3).sum() <= 3 * (through < -3).sum() + _LEAST:
        return None
    return Diagnosis("sides swapped", "Buys are priced as sells would be: check the layout's side codes.")


def growing_difference(replay: Replay) -> Diagnosis | None:
    """Many snapshots fail, nearly always the same way, so that without repairs the book would drift ever further."""
    found, events = replay.alignment.differences, replay.events
    change = found["expected"] - found["actual"]
    if not replay.alignment.repairs:
        # A difference that nothing repairs shows again in every snapshot, without growing.
        new = ~pd.DataFrame({"level": found["level"], "change": change}).duplicated().to_numpy()
        found, change = found[new], change[new]
    failed = np.unique(np.cumsum(replay.alignment.compared)[found["snapshot"]])
    unknown = np.isin(replay.log.outcome, UNKNOWN_IDS)
    if len(failed) < max(_LEAST, replay.alignment.compared.sum() / 20) or abs(change.sum()) <= np.abs(change).sum() / 2:
        return None
    if failed[-1] - failed[0] < replay.alignment.compared.sum() / 2:
        return None
    drift = "falling short" if change.sum() > 0 else "growing"
    lead = f"{replay.alignment.mismatched.sum():,} snapshots fail, and the rebuilt book keeps {drift}."
    add, cancel, trade = events.of(Kind.ADD), events.of(Kind.CANCEL), events.of(Kind.TRADE)

    def key(rows: np.ndarray, *columns: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([events.time[rows], *(values[rows] for values in columns)])

    aggressor = replay.log.outcome == Outcome.UNKNOWN_AGGRESSOR
    named = np.select([aggressor, trade], [events.aggressor_id(), events.passive_id()], events.id)
    if unknown.sum() >= _LEAST and key(unknown, named).isin(key(add, events.id)).mean() > 0.5:
        advice = "Orders are filled or cancelled just before their own adds: check what orders rows within a stamp."
        return Diagnosis("wrong same-time order", f"{lead} {advice}", int(np.argmax(unknown)))
    if change.sum() > 0:
        return None
    if not cancel.any() or unknown[cancel].mean() > 0.5:
        advice = "Cancels do not find their orders" if cancel.any() else "The data has no cancels"
        return Diagnosis("cancels unmatched", f"{lead} {advice}: check the layout's cancel code and order id.")
    mirrored = key(add, events.price, events.qty)
    if not trade.any() or key(trade, events.price, events.qty).isin(mirrored).mean() > (
        0.5 if replay.feed.remainders else 0.95
    ):
        advice = "Trades seem to be read as orders: check the layout's type codes."
        return Diagnosis("trades counted as orders", f"{lead} {advice}")
    aggressors = key(trade & (events.side != 0), events.aggressor_id()).isin(key(add, events.id))
    if len(aggressors) and (aggressors.mean() > 0.9) == replay.feed.remainders:
        advice = "Check whether this layout's adds give an order's full size or only what was left after its fills."
        return Diagnosis("wrong same-time order", f"{lead} {advice}")
    return Diagnosis("growing difference", f"{lead} That points to a wrong layout or rule more than to lost rows.")


def auction_cluster(replay: Replay, symptoms: list[Symptom]) -> tuple[Diagnosis, list[Symptom]] | None:
    """Events go wrong with many different orders in the calls, and hardly elsewhere."""
    flagged = [symptom for symptom in symptoms if symptom.check == "integrity"]
    phase = replay.market.phases.at(
        replay.timeline.time_at(np.array([symptom.position for symptom in flagged], np.int64))
    )
    inside = [symptom for symptom, call in zip(flagged, np.isin(phase, _CALLS), strict=True) if call]
    orders = {symptom.order_id for symptom in inside}
    if len(orders) < _LEAST or len(inside) < len(flagged) / 2:
        return None
    if np.isin(replay.market.phases.at(replay.events.time), _CALLS).mean() > 0.25:
        return None
    sentence = (
        f"{len(inside):,} of {len(flagged):,} anomalous events fall in the auctions. Check that the files hold the "
        "auctions' orders, and how the layout marks an auction's trades."
    )
    return Diagnosis("anomalies in an auction", sentence), inside
