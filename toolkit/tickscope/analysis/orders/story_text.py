"""An order's story in a few sentences."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from tickscope.analysis.text import length_of, price_text, size_of, time_text
from tickscope.engine import Replay
from tickscope.language import Message
from tickscope.markets.wording import SIDES

if TYPE_CHECKING:
    from tickscope.analysis.orders.story import OrderStory

AT_MARKET = Message("at market", "以市价")
AT_LIMIT = Message("at {price}", "以限价 {price} ")
DEGRADED = Message(
    "Part of its life is degraded: a snapshot disagreed with the rebuild there.",
    "该委托存续期间有部分数据存疑：快照与重建结果不符。",
)
_ARRIVED = Message(
    "Order {order_id}, to {side} {size:unit} {limit}, arrived at {time}.",
    "委托 {order_id} 于 {time} 到达，{limit}{side} {size}。",
)
_INFERRED = Message(
    "Order {order_id} is inferred: this data does not publish it, so it is known only from the events that name it.",
    "委托 {order_id} 是推断出来的：该数据没有发布这笔委托，只能从引用它的记录得知。",
)
_FIRST_SEEN = Message(
    "First seen at {time}, it was to {side} at least {size:unit}.", "它最早出现于 {time}，至少{side} {size}。"
)
_TOOK = Message(
    "It took {size:unit} from {levels:,} {levels:level|levels}, {price}.", "主动吃掉 {levels:,} 档共 {size}，{price}。"
)
_AT_HEAD = Message("It joined the queue at {price} at its head.", "挂在 {price}，排在队首。")
_BEHIND = Message("It joined the queue at {price} behind {ahead:unit}.", "挂在 {price} 排队，前面有 {ahead}。")
_MODIFIED = Message("It was modified {count:,} {count:time|times}.", "其间改单 {count:,} 次。")
_GAVE = Message(
    "While resting it traded {size:unit} in {count:,} {count:trade|trades}, {price}.",
    "挂单期间分 {count:,} 笔成交 {size}，{price}。",
)
_ONE_PRICE = Message("at {price}", "成交价 {price}")
_AVERAGE = Message("at {price} on average", "成交均价 {price}")
_AFTER = Message(", after {length}", "，历时 {length}")
_ENDINGS = {
    "open": Message(
        "At the end of the data it was still open, with {remaining:unit} left.", "到数据结束时仍有 {remaining}未成交。"
    ),
    "filled": Message("It was filled at {time}{after}.", "于 {time} 全部成交{after}。"),
    "cancelled": Message(
        "It was cancelled at {time}{after}, with {cancelled:unit} unfilled.", "于 {time} 撤单 {cancelled}{after}。"
    ),
    "unknown": Message("This data cannot show how it ended.", "从该数据看不出它的最终状态。"),
}
_LAST_FILL = Message("Its last fill was at {time}{after}.", "最后一笔成交在 {time}{after}。")
_SHARED_ID = Message(
    "{count} orders had this id today. Pass a row of day.orders to choose among them.",
    "当天有 {count} 笔委托用过这个委托号。传入 day.orders 的一行即可指定其中一笔。",
)


def tell(replay: Replay, story: "OrderStory", uses: int) -> list[Message]:
    """`uses` is how many orders of the day had this id."""
    limit = AT_MARKET if np.isnan(story.price) else AT_LIMIT.with_fields(price=price_text(replay, story.price))
    order = {"order_id": story.order_id, "side": SIDES(story.side), "size": size_of(replay, story.qty), "limit": limit}
    opening = (_INFERRED, _FIRST_SEEN) if story.inferred else (_ARRIVED,)
    said = [sentence.with_fields(time=time_text(story.time), **order) for sentence in opening]
    fills = story.fills
    taken, given = fills[fills["aggressive"]], fills[~fills["aggressive"]]
    if len(taken):
        said.append(_of_fills(replay, _TOOK, taken))
    if len(story.queue):
        price, ahead = story.queue[["price", "ahead"]].iloc[0]
        place = _BEHIND.with_fields(ahead=size_of(replay, ahead)) if ahead else _AT_HEAD
        said.append(place.with_fields(price=price_text(replay, price)))
    if changes := int((story.events["event"] == "modify").sum()):
        said.append(_MODIFIED.with_fields(count=changes))
    if len(given):
        said.append(_of_fills(replay, _GAVE, given))
    said.append(_ending(replay, story))
    if story.degraded:
        said.append(DEGRADED)
    if uses > 1:
        said.append(_SHARED_ID.with_fields(count=uses))
    return said


def _of_fills(replay: Replay, sentence: Message, fills: pd.DataFrame) -> Message:
    levels = fills["price"].nunique()
    if levels == 1:
        price = _ONE_PRICE.with_fields(price=price_text(replay, fills["price"].iloc[0]))
    else:
        price = _AVERAGE.with_fields(price=price_text(replay, np.average(fills["price"], weights=fills["qty"]), 2))
    return sentence.with_fields(size=size_of(replay, fills["qty"].sum()), levels=levels, count=len(fills), price=price)


def _ending(replay: Replay, story: "OrderStory") -> Message:
    end = story.events["time"].iloc[-1]
    sentence = _LAST_FILL if story.inferred and story.status == "filled" else _ENDINGS[story.status]
    return sentence.with_fields(
        time=time_text(end),
        after=_AFTER.with_fields(length=length_of(end - story.time)) if end > story.time else "",
        remaining=size_of(replay, story.remaining),
        cancelled=size_of(replay, story.cancelled),
    )
