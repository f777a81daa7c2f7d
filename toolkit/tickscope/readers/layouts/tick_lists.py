"""分笔 lists, as akshare, tushare, pytdx and mootdx return them. A row sums about three seconds of trades."""

from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tickscope.language import StoredMessage
from tickscope.markets import phases_of, rules_for
from tickscope.markets.venues.a_shares import UNNAMED
from tickscope.model import Array, Events, Feed, Ordering, Phase, flag
from tickscope.readers.assemble.join_snapshots import oldest_first
from tickscope.readers.assemble.snapshot_feed import board_lot
from tickscope.readers.decode.cells import Cells
from tickscope.readers.decode.numbers import floats, integers
from tickscope.readers.detect.unknown import Unrecognised, unknown_header
from tickscope.readers.layout import FROM_A_DESCRIPTION, ColumnName, Layout
from tickscope.readers.vocabulary import PART_SCALE, codes

_IN_LOTS = StoredMessage(
    "Sizes are whole lots (手), and were multiplied by {lot}. Turnover is each row's price times its size.",
    "数量以手计，已乘以 {lot}。成交额为每行的价格乘以数量。",
)
_LEFT_OUT = StoredMessage(
    "Left out {count:,} {count:row|rows} without volume, or from before the opening call matched.",
    "已略去 {count:,} 行没有成交量或早于开盘集合竞价撮合的数据。",
)
_LARGE_ROWS = StoredMessage(
    "Sina lists only large rows here, so volumes fall short of the day's, and highs and lows may be missing.",
    "新浪在此只列出大单，因此成交量少于全天，最高价和最低价也可能缺失。",
)
_BY_THE_MINUTE = StoredMessage("Rows are stamped only to the minute.", "各行的时间只精确到分钟。")
_FUND_PRICES = StoredMessage(
    "A fund's prices have three decimals and these had two, so they were divided by 10.",
    "基金价格有三位小数，而这些价格只有两位，已除以 10。",
)

_WRONG_AMOUNT = StoredMessage(
    "not the price times the size, in shares or lots", "无论按股还是按手，都不等于价格乘以数量"
)
_NOT_A_SIZE = StoredMessage("not a size", "不是有效的数量")


def _sizes_by_amount(cells: Cells) -> None:
    """The amount tells whether sizes are lots of a hundred shares, lots of ten bonds, or single shares."""
    sizes = integers(cells, "qty", -1)
    cells.refuse("qty", sizes < 0, _NOT_A_SIZE())
    if "lot" not in cells.settled:
        amount, value = floats(cells, "raw_amount"), floats(cells, "price") * sizes
        told = (amount > 0) & (value > 0)
        ratio = float(np.median(amount[told] / value[told])) if told.any() else 100
        lot = cells.settled["lot"] = min((1, 10, 100), key=lambda lot: abs(np.log(ratio / lot)))
        cells.refuse("raw_amount", told & (abs(ratio / lot - 1) > 0.3), _WRONG_AMOUNT())
        if lot > 1:
            cells.note(_IN_LOTS(lot=lot))
    cells["qty"] = sizes * cells.settled["lot"]


def _only_in_lots(cells: Cells) -> None:
    """Anyone's trades may have these names. Such a list is in lots, which the amount shows."""
    if "lot" not in cells.settled:
        amount, value = floats(cells, "raw_amount"), floats(cells, "price") * floats(cells, "qty")
        if not (amount > 5 * value).any():
            raise Unrecognised(unknown_header(cells.found.header), cells.file)
    _sizes_by_amount(cells)


def _only_with_chinese_sides(cells: Cells) -> None:
    """Anyone's trades may have these names. Such a list calls its sides 买盘, 卖盘 and 中性盘."""
    if not any(side.endswith("盘") for side in cells.distinct("aggressor")[0]):
        raise Unrecognised(unknown_header(cells.found.header), cells.file)


def _add_seconds(cells: Cells) -> None:
    if pa.types.is_string(cells["time"].type):
        cells["time"] = pc.replace_substring_regex(cells["time"], r"(^|\s)(\d\d?:\d\d)\s*$", r"\1\2:00")


def _finish(feed: Feed) -> Feed:
    """Every row is a step of its own, in the order of the list."""
    if not feed.instrument.venue:
        feed = replace(feed, instrument=replace(feed.instrument, venue=UNNAMED.name))
    rows = _in_order(oldest_first(feed.events, feed.events.time))
    phases = phases_of(feed)
    phase = phases.at(rows.time)
    kept = (rows.qty != 0) & ~np.isin(phase, (Phase.PRE_OPEN, Phase.OPENING_AUCTION))
    by_a_call = (phase == Phase.PAUSE) | ((phase == Phase.CLOSED) & bool(phases.spans(Phase.CLOSING_AUCTION)))
    rows = rows.replace(side=np.where(by_a_call, 0, rows.side), flags=flag.TAPE_ONLY | flag.SUMMED).take(kept)
    notes = [_LEFT_OUT(count=int((~kept).sum()))] if not kept.all() else []
    return replace(feed, events=rows, ordering=Ordering.FILE, notes=(*feed.notes, *notes))


def _in_order(rows: Events) -> Events:
    """Lists are fetched a page at a time, backwards from the close, and one minute can lie on two pages."""
    edges = [0, *(np.flatnonzero(np.diff(rows.time) < 0) + 1), rows.size]
    pages = sorted(pairwise(edges), key=lambda page: (rows.time[page[0]], rows.time[page[1] - 1]))
    order: Array = np.concatenate([np.arange(*page) for page in pages])
    return rows.take(order[np.argsort(rows.time[order], kind="stable")])


def _finish_lots(feed: Feed) -> Feed:
    feed = _finish(feed)
    rows, lot = feed.events, board_lot(feed)
    return replace(feed, events=rows.replace(qty=rows.qty * lot), notes=(_IN_LOTS(lot=lot), *feed.notes))


def _finish_tdx(feed: Feed) -> Feed:
    """pytdx divides every whole-number price by 100, though a fund's are in thousandths."""
    feed = _finish_lots(feed)
    rows = feed.events
    if rules_for(feed.instrument).board != "fund" or (rows.price % (PART_SCALE // 100)).any():
        return feed
    return replace(feed, events=rows.replace(price=rows.price // 10), notes=(*feed.notes, _FUND_PRICES()))


_SIDES = codes(buy="买盘 U 1", sell="卖盘 D -1", none="中性盘 E 0 --")


def _list(name: str, time: str, price: str, qty: str, side: str, amount: str = "", **options: object) -> Layout:
    """Such lists have few columns and plain names, so a file must have them all."""
    columns: dict[str, ColumnName] = {"time": time, "price": price, "qty": qty, "aggressor": side}
    columns |= {"symbol": ("symbol", "code", "代码"), "date": ("date", "日期")}
    columns |= {"raw_amount": (amount, "成交额")} if amount else {}
    usual: dict[str, object] = {
        "codes": {"aggressor": _SIDES},
        "only_with": (time, price, qty, side),
        "notes": (FROM_A_DESCRIPTION,),
    }
    usual |= {"adapt": _sizes_by_amount, "finish": _finish} if amount else {"finish": _finish_lots}
    layout = partial(Layout, kind="trade", encoding="gb18030", exchange_lots=False, has_every_trade=True)
    return layout(f"分笔 ({name})", columns, **usual | options)  # type: ignore[arg-type]


TENCENT = _list("akshare, Tencent", "成交时间", "成交价格", "成交量", "性质", "成交金额")
EASTMONEY = _list("akshare, Eastmoney", "时间", "成交价", "手数", "买卖盘性质")
SINA = _list(
    "akshare, Sina", "ticktime", "price", "volume", "kind", finish=_finish, notes=(FROM_A_DESCRIPTION, _LARGE_ROWS())
)
TUSHARE = _list("tushare", "time", "price", "volume", "type", "amount", only_with=("change", "amount", "type"))
TUSHARE_EASTMONEY = _list(
    "tushare, Eastmoney", "time", "price", "volume", "type", unless=("amount", "side", "order_id", "id"),
    adapt=_only_with_chinese_sides,
)  # fmt: skip
TDX = _list(
    "pytdx or mootdx", "time", "price", "vol", "buyorsell", adapt=_add_seconds, finish=_finish_tdx,
    codes={"aggressor": codes(buy="0", sell="1", none="2 5 8")}, notes=(FROM_A_DESCRIPTION, _BY_THE_MINUTE()),
)  # fmt: skip
SINA_HISTORY = _list(
    "Sina's history", "timestamp", "price", "volume", "direction", "turnover", notes=(),
    only_with=("timestamp", "turnover", "direction"), adapt=_only_in_lots,
)  # fmt: skip

LAYOUTS = (TENCENT, EASTMONEY, SINA, TUSHARE, TUSHARE_EASTMONEY, TDX, SINA_HISTORY)
