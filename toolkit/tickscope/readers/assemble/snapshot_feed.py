"""Finish a day of snapshots from a source that leaves its units to the data: a platform, a recorder or a user."""

from dataclasses import replace

import numpy as np

from tickscope.language import StoredMessage
from tickscope.markets import phases_of, rules_for
from tickscope.model import BID, MISSING, Array, Feed, Phase, Snapshots, Unit
from tickscope.readers.assemble.join_snapshots import oldest_first

_STALE = StoredMessage(
    "Left out {count:,} {count:row|rows} that repeated an earlier session's last snapshot.",
    "已略去 {count:,} 行重复上一交易时段最后一个快照的数据。",
)
_VOLUME_PER_ROW = StoredMessage(
    "The volume column rises and falls, so it is taken as each row's own, and is added up.",
    "成交量一列有升有降，因此视为每行各自的成交量并加以累计。",
)
_VOLUME_IN_LOTS = StoredMessage(
    "The turnover shows that volume is counted in lots, so it was multiplied by {lot}.",
    "由成交额可知成交量以手计，已乘以 {lot}。",
)
LEVELS_IN_LOTS = StoredMessage(
    "The levels' sizes are taken as lots (手), and were multiplied by {lot}.", "各档数量按手计，已乘以 {lot}。"
)
_MULTIPLIER = StoredMessage("The multiplier was worked out from the turnover.", "合约乘数由成交额推算。")
_TURNOVER_IN_POINTS = StoredMessage(
    "The files' turnover lacks the multiplier and is a rounded average times volume. It was multiplied by "
    "{multiplier:,g} and kept from falling, so it is rough over a short time.",
    "文件中的成交额不含合约乘数，且是取整后的均价乘以成交量。"
    "已乘以 {multiplier:,g} 并保持不减，短时间内的成交额只是约数。",
)


def settle_snapshots(feed: Feed) -> Feed:
    """Without stale rows or levels that are never filled, and with sizes and turnover in the instrument's units."""
    feed = _without_stale_rows(replace(feed, snapshots=without_unused_levels(feed.snapshots)))
    feed = _with_running_totals(feed)
    per_unit = money_per_unit(feed)
    if np.isnan(per_unit):
        return feed
    return _as_contracts(feed, per_unit) if feed.instrument.unit is Unit.CONTRACTS else _as_shares(feed, per_unit)


def without_unused_levels(shown: Snapshots) -> Snapshots:
    """Many sources have columns for five levels, and fill only one."""
    depth = int(np.flatnonzero(shown.qty.any(axis=(0, 1))).max(initial=0)) + 1
    return shown.replace(**{name: getattr(shown, name)[:, :, :depth] for name in ("price", "qty", "orders")})


def board_lot(feed: Feed) -> int:
    """What one 手 holds: a hundred shares, or ten bonds. It is 1 where sizes are never counted so."""
    rules = rules_for(feed.instrument)
    return min(rules.lot, 100) if rules.board else 1


def levels_are_in_shares(feed: Feed, lot: int) -> bool:
    """Most bids are for whole lots. So in shares many levels are a multiple of a lot, and in lots hardly any are."""
    sizes = np.unique(feed.snapshots.qty[:, BID])
    return len(sizes) > 20 and bool(np.mean(sizes % (lot * feed.instrument.size_scale) == 0) > 1 / 4)


def _noted(feed: Feed, note: str, shown: Snapshots) -> Feed:
    return replace(feed, snapshots=shown, notes=(*feed.notes, note))


def _without_stale_rows(feed: Feed) -> Feed:
    """On connecting, a recorder is sent the last snapshot of the session before. It has more volume than what follows.

    It may be stamped before the open, or keep its old time of day, and then lies at the head of its file.
    """
    shown = feed.snapshots
    if shown.size < 3 or (shown.volume == MISSING).any():
        return feed
    heads = np.flatnonzero(np.diff(shown.source[:-2], prepend=MISSING))
    time, suspect = shown.time, phases_of(feed).at(shown.time) == Phase.PRE_OPEN
    suspect[heads] |= (time[heads] > time[heads + 1]) & (time[heads + 1] < time[-1])
    in_hours = shown.take(~suspect)
    if not suspect.any() or not in_hours.size:
        return feed
    order = np.argsort(in_hours.time, kind="stable")
    volume, place = in_hours.volume[order], np.searchsorted(in_hours.time[order], time)
    # A true row has no more volume than the row after it, and no less than the row before it.
    low, high = np.append(0, volume)[place], np.append(volume, np.iinfo(np.int64).max)[place]
    stale = suspect & ((shown.volume > high) | (shown.volume < low) | (place == len(volume)) & (shown.volume > low))
    stale &= _never_falls(volume)
    return _noted(feed, _STALE(count=int(stale.sum())), shown.take(~stale)) if stale.any() else feed


def _never_falls(values: Array) -> bool:
    """A running total may have a few rows out of place. A figure for each row falls about as often as it rises."""
    steps = np.diff(values[values >= 0])
    return bool(4 * np.count_nonzero(steps < 0) <= np.count_nonzero(steps > 0))


def _with_running_totals(feed: Feed) -> Feed:
    shown = oldest_first(feed.snapshots, feed.snapshots.time)
    shown = shown.take(np.argsort(shown.time, kind="stable"))
    if _never_falls(shown.volume):
        return feed
    totals = {name: getattr(shown, name) for name in ("volume", "trades", "turnover")}
    totals = {name: np.cumsum(np.fmax(each, 0)) for name, each in totals.items() if not _never_falls(each)}
    return _noted(feed, _VOLUME_PER_ROW(), shown.replace(**totals))


def money_per_unit(feed: Feed) -> float:
    """By how much the turnover exceeds price times volume; NaN where the snapshots do not tell."""
    shown, instrument = feed.snapshots, feed.instrument
    rows = np.flatnonzero((shown.volume > 0) & (shown.turnover > 0) & (shown.last_price > 0))
    if not len(rows):
        return np.nan
    rows = rows[np.argsort(shown.volume[rows], kind="stable")]
    volume, turnover = (np.diff(each[rows], prepend=0) for each in (shown.volume, shown.turnover))
    # What traded before the first row did so at unknown prices, so it counts only if nothing traded later.
    counted = slice(1 if volume[1:].any() else 0, None)
    points = instrument.to_size(volume) * instrument.to_currency(shown.last_price[rows])
    return float(turnover[counted].sum() / points[counted].sum())


def _is_near(ratio: float, expected: float) -> bool:
    return abs(ratio / expected - 1) < 0.2


def _as_contracts(feed: Feed, per_unit: float) -> Feed:
    multiplier, shown = feed.instrument.multiplier, feed.snapshots
    if _is_near(per_unit, multiplier) or per_unit < 0.8:
        return feed
    if _is_near(per_unit, 1):
        order, turnover = np.argsort(shown.volume, kind="stable"), shown.turnover * multiplier
        turnover[order] = np.fmax.accumulate(turnover[order])
        return _noted(feed, _TURNOVER_IN_POINTS(multiplier=multiplier), shown.replace(turnover=turnover))
    instrument = replace(feed.instrument, multiplier=float(f"{per_unit:.2g}"))
    return _noted(replace(feed, instrument=instrument), _MULTIPLIER(), shown)


def _as_shares(feed: Feed, per_unit: float) -> Feed:
    """Without a venue, lots are taken to be of a hundred."""
    lot, shown = board_lot(feed) if feed.instrument.venue else 100, feed.snapshots
    if lot == 1 or not _is_near(per_unit, lot):
        return feed
    shown = shown.replace(volume=np.where(shown.volume > 0, shown.volume * lot, shown.volume))
    feed = _noted(feed, _VOLUME_IN_LOTS(lot=lot), shown)
    if levels_are_in_shares(feed, lot):
        return feed
    totals = np.where(shown.totals > 0, shown.totals * lot, shown.totals)
    return _noted(feed, LEVELS_IN_LOTS(lot=lot), shown.replace(qty=shown.qty * lot, totals=totals))
