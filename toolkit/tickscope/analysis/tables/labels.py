"""Forward returns: what a model is trained to predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tickscope.analysis.coverage import has_book, notes_that_apply, with_notes
from tickscope.analysis.quotes import last_price, mid, trades_on
from tickscope.analysis.steps import step_end
from tickscope.engine import Length, Moments, Replay, duration_of, frame
from tickscope.language import Message
from tickscope.model import SECOND

_PRICES = {"mid": mid, "last": last_price}
_NO_BOOK = Message(
    'This data has no book, so returns of the mid are missing. Pass price="last" for those of the last trade.',
    '该数据没有订单簿，因此中间价收益率缺失。传入 price="last" 可改用最新成交价。',
)
_SNAPSHOTS = Message(
    "The book is the last snapshot's, so a return over less than the time between snapshots is often zero.",
    "订单簿取自最近一次快照，因此短于快照间隔的收益率常常为零。",
)
_NO_TRADES = Message("This data has no trade prices, so returns are missing.", "该数据没有成交价，因此收益率缺失。")

_BAD_PRICE = Message(
    'price must be "mid" or "last", not {price!r}.', 'price 必须是 "mid" 或 "last"，不能是 {price!r}。'
)
_EACH_HORIZON = Message("Each of horizons", "horizons 的每一项")
_NO_HORIZONS = Message(
    'horizons must hold at least one length of time, such as ["1s", "10s"].',
    'horizons 至少要有一个时长，如 ["1s", "10s"]。',
)


def forward_returns(replay: Replay, moments: Moments, horizons: Length | Sequence[Length], price: str) -> pd.DataFrame:
    """The table of `Day.labels`, which describes the arguments."""
    if price not in _PRICES:
        raise ValueError(_BAD_PRICE(price=price))
    time, position, price_at, lengths = moments.time, moments.position, _PRICES[price], _named(horizons)
    # Inside a step the book is not yet whole, so a return starts from the step's end.
    now, columns = price_at(replay, step_end(replay, position)), {}
    for name, length in lengths.items():
        later = price_at(replay, np.maximum(replay.position_at(time + length), position))
        columns[name] = np.where(trades_on(replay, time, length), later / now - 1, np.nan)
    table = frame(replay, time, position, columns)
    furthest = np.maximum(replay.position_at(time + max(lengths.values())), position)
    table["degraded"] = replay.trust.degraded.overlaps(position, furthest)
    lacks = {
        _NO_BOOK: price == "mid" and not has_book(replay),
        _SNAPSHOTS: price == "mid" and has_book(replay) and not replay.rebuilt,
        _NO_TRADES: price == "last" and not len(replay.tape.price),
    }
    return with_notes(moments.arranged(table), notes_that_apply(lacks), list(columns))


def _named(horizons: Length | Sequence[Length]) -> dict[str, int]:
    """Each horizon's column, such as "return_10s", and its nanoseconds."""
    named = {}
    for horizon in horizons if pd.api.types.is_list_like(horizons) else [horizons]:  # type: ignore[union-attr]
        length = duration_of(horizon, _EACH_HORIZON())
        text = horizon.replace(" ", "") if isinstance(horizon, str) else f"{length / SECOND:.15g}s"
        named[f"return_{text}"] = length
    if not named:
        raise ValueError(_NO_HORIZONS())
    return named
