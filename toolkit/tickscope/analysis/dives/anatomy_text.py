"""A dive's anatomy in a few sentences, which report what happened and claim no intent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from tickscope.analysis.coverage import has_aggregates, has_aggressors, has_book, has_trades
from tickscope.analysis.dives.samples import Move
from tickscope.analysis.text import length_of, price_text, size_of, time_text
from tickscope.engine import Replay, Start
from tickscope.language import COMMA, Message, Terms, Text, joined


class Words(NamedTuple):
    fell: Message
    bid: Message
    capital_bid: Message
    above: Message
    sell: Message
    capital_sell: Message
    fall: Message
    trough: Message


_DIVE = Words(
    Message("fell", "下跌"),
    Message("bid", "买盘"),
    Message("Bid", "买盘"),
    Message("above", "以上"),
    Message("sell", "卖"),
    Message("Sell", "卖"),
    Message("fall", "跌幅"),
    Message("trough", "低点"),
)
_SPIKE = Words(
    Message("rose", "上涨"),
    Message("offer", "卖盘"),
    Message("Offer", "卖盘"),
    Message("below", "以下"),
    Message("buy", "买"),
    Message("Buy", "买"),
    Message("rise", "涨幅"),
    Message("top", "高点"),
)
SIGNS = Terms(
    {
        "offers piled up": "卖盘堆积",
        "bids piled up": "买盘堆积",
        "bids were pulled": "买盘撤单",
        "offers were pulled": "卖盘撤单",
        "heavy selling": "大量主卖",
        "heavy buying": "大量主买",
    }
)

_AND = Message("{first} and {last}", "{first}、{last}")
_OR = Message("{first} or {last}", "{first}或{last}")

_MOVED = Message(
    "The price {fell} {share:.2%} in {length}, from {high} at {start} to {low} at {end}{traded}.",
    "价格在 {length}内{fell} {share:.2%}，从 {start} 的 {high} 到 {end} 的 {low}{traded}。",
)
_TRADED = Message(", on {size:unit}", "，其间成交 {size}")

_DEPTH = Message(
    "{capital_bid}s at or {above} {price} went from {starting:unit} to {ending}{terms}.",
    "{price} 及{above}的{capital_bid}从 {starting}变为 {ending}{terms}。",
)
_SHOWN_DEPTH = Message(
    "Shown {bid}s at or {above} {price} went from {starting:unit} to {ending}{terms}.",
    "{price} 及{above}的可见{bid}从 {starting}变为 {ending}{terms}。",
)
_OF_WHICH = Message(": {terms}", "：{terms}")
_LEDGER = {
    "executed": Message("{size} were executed", "成交 {size}"),
    "cancelled": Message("{size} were cancelled", "撤单 {size}"),
    "added": Message("{size} were added", "新增挂单 {size}"),
}
_REPAIRED = Message("repairs made a difference of {sign}{size}", "按快照修复 {sign}{size}")
_UNEXPLAINED = Message("a net {sign}{size} is unexplained", "来源不明的净变动 {sign}{size}")

_INFERRED = Message("inferred", "推断")
_NAMED_INFERRED = Message("{order_id}, inferred", "{order_id}，推断")
_ONLY_SWEEP = Message(
    "The largest {sell} order ({name}) took {size:unit} from {levels:,} {levels:level|levels} at {time}, "
    "{share:.0%} of the {sell}ing.",
    "最大的一笔{sell}单（{name}）在 {time} 吃掉 {levels:,} 档共 {size}，占主{sell}量的 {share:.0%}。",
)
_SWEEPS = Message(
    "The largest {sell} order ({name}) took {size:unit} from {levels:,} {levels:level|levels} at {time}; "
    "the largest {count} made {share:.0%} of the {sell}ing.",
    "最大的一笔{sell}单（{name}）在 {time} 吃掉 {levels:,} 档共 {size}；前 {count} 笔合计占主{sell}量的 {share:.0%}。",
)

_STAGE = Message("{signs}, from {time}", "{signs}（{time} 起）")
_SHARED_STAGE = Message("{signs} in the same interval, from {time}", "{signs}（同时出现，{time} 起）")
_THEN = Message("; then ", "，随后是")
_IN_TURN = Message("First: {stages}.", "最先出现的是{stages}。")
_STOOD_OUT = Message("What stood out: {stages}.", "明显的迹象是{stages}。")
_NO_BURST = Message("There was no burst of {signs}.", "未见明显的{signs}。")

_ENDS_AT_TROUGH = Message(
    "Continuous trading, or the data, ends at the {trough}, so no recovery can be seen.",
    "连续竞价或数据在{trough}处结束，看不到此后的恢复情况。",
)
_PRICE_BACK = Message(
    "The price was back at its start {took} after the {trough}.", "{trough}之后 {took}，价格回到起点。"
)
_PART_REGAINED = Message(
    "By {time} the price had regained {share:.0%} of the {fall}.", "到 {time}，{fall}已收窄 {share:.0%}。"
)
_NONE_REGAINED = Message(
    "By {time} the price, at {price}, had regained none of the {fall}.", "到 {time}，价格为 {price}，{fall}没有收窄。"
)
_SPREAD, _DEPTH_NAME = Message("The spread", "买卖价差"), Message("{capital_bid} depth", "{capital_bid}深度")
_WORSE = {"spread": Message("wider", "扩大"), "depth": Message("thinner", "变薄")}
_NO_WORSE = Message("{name} was no {worse} at the {trough} than before.", "{name}在{trough}时并未{worse}。")
_CAME_BACK = Message("{name} was back within {took}.", "{name}在 {took}内恢复。")
_NOT_BACK = Message("{name} had not come back by {time}.", "{name}到 {time} 仍未恢复。")

_NO_BOOK = Message(
    "This data has no book, so it cannot show depth, spread or where the {bid}s went.",
    "该数据没有订单簿，无法显示深度、价差和{bid}的去向。",
)
_NO_ORDERS = Message(
    "This data has no orders, so it cannot tell added {bid}s from cancelled ones{reach}.",
    "该数据没有逐笔委托，无法区分{bid}的新增与撤单{reach}。",
)
_REACH = Message(
    ", and its depth stops at the snapshots' {depth:,} {depth:level|levels}", "，深度也仅限于快照的 {depth:,} 档"
)
_STARTS_LATE = Message(
    "This data starts late, so {bid}s from before its start may be missing.",
    "该数据不是从开盘起的，此前挂出的{bid}可能缺失。",
)
_UNSIDED = Message("does not say who started each trade", "没有标明成交的主动方")
_SUMMED = Message(
    "Each row of this data sums several trades, so it cannot show single {sell} orders.",
    "该数据每行是多笔成交的汇总，无法显示单笔{sell}单。",
)
_NO_TRADES = Message("has no trades", "没有逐笔成交")
_NO_AGGRESSORS = Message(
    "This data {lack}, so it cannot show {sell} orders or the levels that they took. "
    "{capital_sell}ing here is the volume of the intervals in which the price {fell}, so its timing is an estimate.",
    "该数据{lack}，无法显示主动{sell}单及其吃掉的档位。这里的主{capital_sell}量是价格{fell}区间内的成交量，时点为估计值。",
)
_TOTALS_ONLY = Message(
    "Some levels are known only as totals here, without their orders.", "这段时间部分价位只知总量，没有委托明细。"
)
_DEGRADED = Message(
    "Part of this span is degraded: a snapshot disagreed with the rebuild there.",
    "这段时间有部分数据存疑：快照与重建结果不符。",
)


def words_for(down: bool) -> Words:
    """The words for a dive, or their mirror image for a spike."""
    return _DIVE if down else _SPIKE


def describe(replay: Replay, move: Move, tables: Mapping[str, pd.DataFrame], depth: pd.Series) -> tuple[Message, ...]:
    """Sentences on what happened, from an anatomy's tables by name and its ledger."""
    words = words_for(move.sign > 0)._asdict()
    paragraphs = (
        [_move(replay, move)],
        _depth(replay, move, depth),
        _sweeps(replay, tables["sweeps"]),
        _signs(tables["signs"]),
        _recovery(replay, move, tables["recovery"], tables["series"]),
    )
    return tuple(joined(sentence.with_fields(**words) for sentence in said) for said in paragraphs if said)


def _move(replay: Replay, move: Move) -> Message:
    start, end = (replay.instrument.timestamp(moment.time) for moment in (move.start, move.end))
    high, low = (price_text(replay, replay.instrument.to_currency(each)) for each in (move.start_price, move.end_price))
    volume = replay.instrument.to_size(int(replay.tape.qty[move.prints(replay)].sum()))
    return _MOVED.with_fields(
        share=move.height / move.start_price,
        length=length_of(end - start),
        high=high,
        low=low,
        start=time_text(start),
        end=time_text(end),
        traded=_TRADED.with_fields(size=size_of(replay, volume)) if volume else "",
    )


def _depth(replay: Replay, move: Move, depth: pd.Series) -> list[Message]:
    if pd.isna(depth["starting"]):
        return []
    size = {str(name): size_of(replay, value) for name, value in depth.dropna().to_dict().items()}
    terms = [term.with_fields(size=size[name]) for name, term in _LEDGER.items() if name in size]
    if depth["repaired"]:
        terms.append(_REPAIRED.with_fields(size=size["repaired"], sign="+" if depth["repaired"] > 0 else ""))
    if depth["unexplained"] and terms:
        terms.append(_UNEXPLAINED.with_fields(size=size["unexplained"], sign="+" if depth["unexplained"] > 0 else ""))
    price = price_text(replay, replay.instrument.to_currency(move.end_price))
    sentence = (_DEPTH if replay.rebuilt else _SHOWN_DEPTH).with_fields(price=price, **size)
    return [sentence.with_fields(terms=_OF_WHICH.with_fields(terms=_listed(terms)) if terms else "")]


def _sweeps(replay: Replay, sweeps: pd.DataFrame) -> list[Message]:
    if sweeps.empty:
        return []
    largest = sweeps.to_dict("records")[0]
    name: Text = _INFERRED
    if pd.notna(order_id := largest["order_id"]):
        name = _NAMED_INFERRED.with_fields(order_id=order_id) if largest["inferred"] else str(order_id)
    sentence = (_ONLY_SWEEP if len(sweeps) == 1 else _SWEEPS).with_fields(
        name=name,
        size=size_of(replay, largest["qty"]),
        levels=largest["levels"],
        time=time_text(largest["time"]),
        count=len(sweeps),
        share=sweeps["share"].sum(),
    )
    return [sentence]


def _signs(signs: pd.DataFrame) -> list[Message]:
    seen, absent = signs[signs["seen"].fillna(False)], signs.index[~signs["seen"].fillna(True)]
    stages, said = [], []
    for _, group in seen.groupby("time"):
        names, time = _listed([SIGNS(name) for name in group.index]), time_text(group["time"].iloc[0])
        stages.append((_SHARED_STAGE if len(group) > 1 else _STAGE).with_fields(signs=names, time=time))
    if stages:
        said.append((_IN_TURN if len(stages) > 1 else _STOOD_OUT).with_fields(stages=joined(stages, _THEN)))
    if nouns := [
        Message(name.replace(" piled up", " piling up").replace(" were ", " being "), SIGNS[name]) for name in absent
    ]:
        said.append(_NO_BURST.with_fields(signs=_listed(nouns, _OR)))
    return said


def _recovery(replay: Replay, move: Move, recovery: pd.DataFrame, series: pd.DataFrame) -> list[Message]:
    rows = recovery.to_dict("index")
    price, followed = rows["price"], series["time"].iloc[-1]
    if followed <= replay.instrument.timestamp(move.end.time):
        return [_ENDS_AT_TROUGH]
    height = price["before"] - price["at_trough"]
    regained = (price["after"] - price["at_trough"]) / height if height else 1
    if price["recovered"]:
        said = [_PRICE_BACK.with_fields(took=length_of(price["took"]))]
    elif regained > 0:
        said = [_PART_REGAINED.with_fields(time=time_text(price["time"]), share=regained)]
    else:
        said = [_NONE_REGAINED.with_fields(time=time_text(price["time"]), price=price_text(replay, price["after"]))]
    names = {"spread": _SPREAD, "depth": _DEPTH_NAME.with_fields(**words_for(move.sign > 0)._asdict())}
    for measure, name in names.items():
        row = rows[measure]
        if row["took"] == pd.Timedelta(0):
            said.append(_NO_WORSE.with_fields(name=name, worse=_WORSE[measure]))
        elif pd.notna(row["took"]):
            said.append(_CAME_BACK.with_fields(name=name, took=length_of(row["took"].ceil("100ms"))))
        elif pd.notna(row["recovered"]):
            said.append(_NOT_BACK.with_fields(name=name, time=time_text(row["time"])))
    return said


def cannot_show(replay: Replay, move: Move) -> tuple[Message, ...]:
    """Sentences on what this data leaves open about a move."""
    said, start, end = [], move.start.position, move.end.position
    if not has_book(replay):
        said.append(_NO_BOOK)
    elif not replay.has_orders:
        reach = "" if replay.rebuilt else _REACH.with_fields(depth=replay.snapshots.depth)
        said.append(_NO_ORDERS.with_fields(reach=reach))
    elif replay.alignment.start is not Start.OPEN:
        said.append(_STARTS_LATE)
    if has_aggregates(replay):
        said.append(_SUMMED)
    elif not has_aggressors(replay):
        said.append(_NO_AGGRESSORS.with_fields(lack=_UNSIDED if has_trades(replay) else _NO_TRADES))
    if replay.has_orders and replay.trust.anonymous.overlaps(start, end):
        said.append(_TOTALS_ONLY)
    if replay.trust.degraded.overlaps(start, end):
        said.append(_DEGRADED)
    return tuple(sentence.with_fields(**words_for(move.sign > 0)._asdict()) for sentence in said)


def _listed(items: Sequence[Text], joint: Message = _AND) -> Text:
    return joint.with_fields(first=joined(items[:-1], COMMA), last=items[-1]) if len(items) > 1 else items[0]
