"""A dive's anatomy in a few sentences, which report what happened and claim no intent."""

from typing import NamedTuple

import pandas as pd

from tickscope.analysis.common import counted, length_text, price_text, time_text
from tickscope.analysis.signs import Move
from tickscope.analysis.sweeps import has_aggressors, has_trades
from tickscope.engine import Replay, Start


class Parts(NamedTuple):
    """The tables of an `Anatomy`."""

    depth: pd.Series
    levels: pd.DataFrame
    sweeps: pd.DataFrame
    signs: pd.DataFrame
    recovery: pd.DataFrame
    series: pd.DataFrame


class Words(NamedTuple):
    fell: str
    bid: str
    above: str
    sell: str
    fall: str
    trough: str


def words_for(down: bool) -> Words:
    """The words for a dive, or their mirror image for a spike."""
    dive, spike = "fell bid above sell fall trough", "rose offer below buy rise top"
    return Words(*(dive if down else spike).split())


def describe(replay: Replay, move: Move, parts: Parts) -> tuple[list[str], list[str]]:
    """Sentences on what happened, and on what this data cannot show."""
    words = words_for(move.sign > 0)
    said = [
        _move(replay, move, words),
        _depth(replay, move, parts.depth, words),
        _sweeps(parts.sweeps, words),
        _signs(parts.signs),
        _recovery(replay, move, parts, words),
    ]
    return [sentence for sentence in said if sentence], _unknown(replay, move, words)


def _move(replay: Replay, move: Move, words: Words) -> str:
    start, end = (replay.instrument.timestamp(moment.time) for moment in (move.start, move.end))
    high, low = (price_text(replay, replay.instrument.to_currency(each)) for each in (move.start_price, move.end_price))
    volume = int(replay.tape.qty[slice(*replay.tape.count_at([move.start.position, move.end.position]))].sum())
    return (
        f"The price {words.fell} {move.height / move.start_price:.2%} in {length_text(end - start)}, from {high} at "
        f"{time_text(start)} to {low} at {time_text(end)}{f', on {volume:,} shares' if volume else ''}."
    )


def _depth(replay: Replay, move: Move, depth: pd.Series, words: Words) -> str:
    if pd.isna(depth["starting"]):
        return ""
    price = price_text(replay, replay.instrument.to_currency(move.end_price))
    bids = f"{words.bid.title()}s" if replay.has_orders else f"Shown {words.bid}s"
    text = f"{bids} at or {words.above} {price} went from {depth['starting']:,} shares to {depth['ending']:,}"
    terms = [f"{depth[name]:,} were {name}" for name in ("executed", "cancelled", "added") if pd.notna(depth[name])]
    terms += [f"repairs made a difference of {depth['repaired']:+,}"] if depth["repaired"] else []
    terms += [f"a net {depth['unexplained']:+,} is unexplained"] if depth["unexplained"] and terms else []
    return f"{text}: {_listed(terms)}." if terms else f"{text}."


def _sweeps(sweeps: pd.DataFrame, words: Words) -> str:
    if sweeps.empty:
        return ""
    largest = next(sweeps.itertuples())
    name = ", ".join(
        [*([] if pd.isna(largest.order_id) else [str(largest.order_id)]), *["inferred"] * largest.inferred]
    )
    text = (
        f"The largest {words.sell} order ({name}) took {counted(largest.qty, 'share')} from "
        f"{counted(largest.levels, 'level')} at {time_text(largest.time)}"
    )
    if len(sweeps) == 1:
        return f"{text}, {largest.share:.0%} of the {words.sell}ing."
    return f"{text}; the largest {len(sweeps)} made {sweeps['share'].sum():.0%} of the {words.sell}ing."


def _signs(signs: pd.DataFrame) -> str:
    seen, absent = signs[signs["seen"].fillna(False)], signs.index[~signs["seen"].fillna(True)]
    stages = [
        f"{_listed(list(group.index))}{' in the same interval' * (len(group) > 1)}, from {time_text(time)}"
        for time, group in seen.groupby("time")
    ]
    said = [f"{'First' if len(stages) > 1 else 'What stood out'}: {'; then '.join(stages)}."] if stages else []
    plain = [name.replace(" piled up", " piling up").replace(" were ", " being ") for name in absent]
    return " ".join(said + ([f"There was no burst of {_listed(plain, 'or')}."] if plain else []))


def _recovery(replay: Replay, move: Move, parts: Parts, words: Words) -> str:
    price, followed = parts.recovery.loc["price"], parts.series["time"].iloc[-1]
    if followed <= replay.instrument.timestamp(move.end.time):
        return f"Continuous trading, or the data, ends at the {words.trough}, so no recovery can be seen."
    height = price["before"] - price["at_trough"]
    regained = (price["after"] - price["at_trough"]) / height if height else 1
    if price["recovered"]:
        said = [f"The price was back at its start {length_text(price['took'])} after the {words.trough}."]
    elif regained > 0:
        said = [f"By {time_text(price['time'])} the price had regained {regained:.0%} of the {words.fall}."]
    else:
        now = price_text(replay, price["after"])
        said = [f"By {time_text(price['time'])} the price, at {now}, had regained none of the {words.fall}."]
    for measure, name, worse in (("spread", "The spread", "wider"), ("depth", f"{words.bid.title()} depth", "thinner")):
        row = parts.recovery.loc[measure]
        if row["took"] == pd.Timedelta(0):
            said.append(f"{name} was no {worse} at the {words.trough} than before.")
        elif pd.notna(row["took"]):
            said.append(f"{name} was back within {length_text(row['took'].ceil('100ms'))}.")
        elif pd.notna(row["recovered"]):
            said.append(f"{name} had not come back by {time_text(row['time'])}.")
    return " ".join(said)


def _unknown(replay: Replay, move: Move, words: Words) -> list[str]:
    said, start, end = [], move.start.position, move.end.position
    if not len(replay.log.effects):
        said.append(f"This data has no book, so it cannot show depth, spread or where the {words.bid}s went.")
    elif not replay.has_orders:
        said.append(
            f"This data has no orders, so it cannot tell added {words.bid}s from cancelled ones, and its depth stops "
            f"at the snapshots' {counted(replay.snapshots.depth, 'level')}."
        )
    elif replay.alignment.start is not Start.OPEN:
        said.append(f"This data starts late, so {words.bid}s from before its start may be missing.")
    if not has_aggressors(replay):
        lack = "does not say who started each trade" if has_trades(replay) else "has no trades"
        said.append(
            f"This data {lack}, so it cannot show {words.sell} orders or the levels that they took. "
            f"{words.sell.title()}ing here is the volume of the intervals in which the price {words.fell}, "
            "so its timing is an estimate."
        )
    if replay.has_orders and replay.trust.anonymous.overlaps(start, end):
        said.append("Some levels are known only as totals here, without their orders.")
    if replay.trust.degraded.overlaps(start, end):
        said.append("Part of this span is degraded: a snapshot disagreed with the rebuild there.")
    return said


def _listed(items: list[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
