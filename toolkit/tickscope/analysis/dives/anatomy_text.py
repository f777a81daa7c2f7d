"""A dive's anatomy in a few sentences, which report what happened and claim no intent."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from tickscope.analysis.coverage import has_aggressors, has_book, has_trades
from tickscope.analysis.dives.samples import Move
from tickscope.analysis.text import amount_text, counted, length_text, price_text, size_text, time_text
from tickscope.engine import Replay, Start


class Words(NamedTuple):
    fell: str
    bid: str
    above: str
    sell: str
    fall: str
    trough: str


def words_for(down: bool) -> Words:
    """The words for a dive, or their mirror image for a spike."""
    if down:
        return Words("fell", "bid", "above", "sell", "fall", "trough")
    return Words("rose", "offer", "below", "buy", "rise", "top")


def describe(replay: Replay, move: Move, tables: Mapping[str, pd.DataFrame], depth: pd.Series) -> tuple[str, ...]:
    """Sentences on what happened, from an anatomy's tables by name and its ledger."""
    words = words_for(move.sign > 0)
    said = (
        _move(replay, move, words),
        _depth(replay, move, depth, words),
        _sweeps(replay, tables["sweeps"], words),
        _signs(tables["signs"]),
        _recovery(replay, move, tables["recovery"], tables["series"], words),
    )
    return tuple(sentence for sentence in said if sentence)


def _move(replay: Replay, move: Move, words: Words) -> str:
    start, end = (replay.instrument.timestamp(moment.time) for moment in (move.start, move.end))
    high, low = (price_text(replay, replay.instrument.to_currency(each)) for each in (move.start_price, move.end_price))
    volume = replay.instrument.to_size(int(replay.tape.qty[move.prints(replay)].sum()))
    traded = f", on {amount_text(replay, volume)}" if volume else ""
    return (
        f"The price {words.fell} {move.height / move.start_price:.2%} in {length_text(end - start)}, from {high} at "
        f"{time_text(start)} to {low} at {time_text(end)}{traded}."
    )


def _depth(replay: Replay, move: Move, depth: pd.Series, words: Words) -> str:
    if pd.isna(depth["starting"]):
        return ""
    price = price_text(replay, replay.instrument.to_currency(move.end_price))
    bids = f"{words.bid.title()}s" if replay.rebuilt else f"Shown {words.bid}s"
    size = {str(name): size_text(replay, value) for name, value in depth.dropna().to_dict().items()}
    signed = {name: f"+{text}" if depth[name] > 0 else text for name, text in size.items()}
    text = f"{bids} at or {words.above} {price} went from {amount_text(replay, depth['starting'])} to {size['ending']}"
    terms = [f"{size[name]} were {name}" for name in ("executed", "cancelled", "added") if name in size]
    if depth["repaired"]:
        terms.append(f"repairs made a difference of {signed['repaired']}")
    if depth["unexplained"] and terms:
        terms.append(f"a net {signed['unexplained']} is unexplained")
    return f"{text}: {_listed(terms)}." if terms else f"{text}."


def _sweeps(replay: Replay, sweeps: pd.DataFrame, words: Words) -> str:
    if sweeps.empty:
        return ""
    largest = sweeps.to_dict("records")[0]
    name = "inferred"
    if pd.notna(largest["order_id"]):
        name = f"{largest['order_id']}, inferred" if largest["inferred"] else str(largest["order_id"])
    text = (
        f"The largest {words.sell} order ({name}) took {amount_text(replay, largest['qty'])} from "
        f"{counted(largest['levels'], 'level')} at {time_text(largest['time'])}"
    )
    if len(sweeps) == 1:
        return f"{text}, {largest['share']:.0%} of the {words.sell}ing."
    return f"{text}; the largest {len(sweeps)} made {sweeps['share'].sum():.0%} of the {words.sell}ing."


def _signs(signs: pd.DataFrame) -> str:
    seen, absent = signs[signs["seen"].fillna(False)], signs.index[~signs["seen"].fillna(True)]
    stages = []
    for _, group in seen.groupby("time"):
        together = " in the same interval" if len(group) > 1 else ""
        stages.append(f"{_listed(list(group.index))}{together}, from {time_text(group['time'].iloc[0])}")
    said = [f"{'First' if len(stages) > 1 else 'What stood out'}: {'; then '.join(stages)}."] if stages else []
    plain = [name.replace(" piled up", " piling up").replace(" were ", " being ") for name in absent]
    return " ".join(said + ([f"There was no burst of {_listed(plain, 'or')}."] if plain else []))


def _recovery(replay: Replay, move: Move, recovery: pd.DataFrame, series: pd.DataFrame, words: Words) -> str:
    rows = recovery.to_dict("index")
    price, followed = rows["price"], series["time"].iloc[-1]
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
        row = rows[measure]
        if row["took"] == pd.Timedelta(0):
            said.append(f"{name} was no {worse} at the {words.trough} than before.")
        elif pd.notna(row["took"]):
            said.append(f"{name} was back within {length_text(row['took'].ceil('100ms'))}.")
        elif pd.notna(row["recovered"]):
            said.append(f"{name} had not come back by {time_text(row['time'])}.")
    return " ".join(said)


def cannot_show(replay: Replay, move: Move) -> tuple[str, ...]:
    """Sentences on what this data leaves open about a move."""
    said, words, start, end = [], words_for(move.sign > 0), move.start.position, move.end.position
    if not has_book(replay):
        said.append(f"This data has no book, so it cannot show depth, spread or where the {words.bid}s went.")
    elif not replay.has_orders:
        reach = f", and its depth stops at the snapshots' {counted(replay.snapshots.depth, 'level')}"
        problem = f"This data has no orders, so it cannot tell added {words.bid}s from cancelled ones"
        said.append(f"{problem}{'' if replay.rebuilt else reach}.")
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
    return tuple(said)


def _listed(items: list[str], joint: str = "and") -> str:
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
