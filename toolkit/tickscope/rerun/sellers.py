"""What a dive would have been without its largest sellers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from tickscope.analysis import Anatomy, price_text, time_text
from tickscope.analysis.arguments import whole_number
from tickscope.engine import Length, Replay, duration_of, rebuild
from tickscope.language import Message
from tickscope.rerun.compare import Comparison, compare
from tickscope.rerun.history import history_of
from tickscope.rerun.result import rerun

_DIVE = Message(
    "Rerun without the {count} largest {count:seller|sellers} ({ids}), the lowest trade up to {end} is {other} "
    "and not {day}. That is mechanical impact: nobody else reacts.",
    "去掉最大的 {count} 笔卖单（{ids}）重新撮合，截至 {end} 的最低成交价为 {other}，而非 {day}。"
    "这只是机械冲击：其他交易者不作反应。",
)
_SPIKE = Message(
    "Rerun without the {count} largest {count:buyer|buyers} ({ids}), the highest trade up to {end} is {other} "
    "and not {day}. That is mechanical impact: nobody else reacts.",
    "去掉最大的 {count} 笔买单（{ids}）重新撮合，截至 {end} 的最高成交价为 {other}，而非 {day}。"
    "这只是机械冲击：其他交易者不作反应。",
)
_UNMOVED = Message(
    "Rerun without the {count} largest {count:order|orders} ({ids}), the price still reaches {day} by {end}.",
    "去掉最大的 {count} 笔委托（{ids}）重新撮合，价格在 {end} 前仍会到达 {day}。",
)
_UNTRADED = Message(
    "Rerun without the {count} largest {count:order|orders} ({ids}), nothing trades up to {end}.",
    "去掉最大的 {count} 笔委托（{ids}）重新撮合，截至 {end} 没有任何成交。",
)


def without_largest(replay: Replay, dive: Anatomy, count: int, after: Length) -> tuple[Replay, Comparison]:
    """The rerun from the dive's start until `after` its trough, and its comparison, which opens with the finding."""
    ids = dive.sweeps["order_id"].dropna().drop_duplicates()[: whole_number(count, "count")].tolist()
    end = dive.trough + pd.Timedelta(duration_of(after, "after"))
    # An order that the price cage held arrived before it swept.
    history = history_of(replay)
    start = replay.instrument.timestamp(history.time[np.isin(history.order_id, ids)].min(initial=dive.start.value))
    other = rebuild(rerun(replay, without=ids, start=start, end=end)[0])
    found = compare(replay, other, dive.start, end)
    is_dive = dive.direction == "down"
    real, instead = found.summary.loc["trough" if is_dive else "peak", ["day", "other"]].tolist()
    finding = _UNTRADED if pd.isna(instead) else _UNMOVED if real == instead else _DIVE if is_dive else _SPIKE
    prices = {"day": price_text(replay, real), "other": price_text(replay, instead)}
    finding = finding.with_fields(count=len(ids), ids=", ".join(map(str, ids)), end=time_text(found.end), **prices)
    return other, replace(found, messages=(finding, *found.messages))
