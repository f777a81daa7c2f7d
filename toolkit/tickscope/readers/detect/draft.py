"""The `Layout` that an error offers for a table of no known layout, filled in from the table's header."""

import re
from collections import defaultdict
from collections.abc import Sequence

from tickscope.readers.detect.detect_layout import bare
from tickscope.readers.vocabulary import USUAL_NAMES

_UNKNOWN = "?"
_OF_SNAPSHOTS = ("last_price", "cum_volume", "turnover", "trade_count", "prev_close", "limit_up", "limit_down")
_OF_TICKS = ("seq", "kind", "side", "price", "qty", "order_id", "trade_id", "buy_order_id", "sell_order_id")
_PARTS_OF_NAMES = {
    "time": r"time|stamp|clock|时间|^ts|ts$",
    "price": r"price|px|prc|价",
    "qty": r"qty|quant|size|sz|vol|shares|量",
    "last_price": r"last.*(price|px)|(trade|match).*(price|px)",
}
"""What a name may hold, where no column has one of the usual names."""
_OF_LEVELS = (
    (("bid|buy|买", "bid"), ("ask|offer|sell|卖", "ask"), ("^b", "bid"), ("^[aos]", "ask")),
    (
        ("price|px|prc|价", "price"),
        ("qty|quant|size|sz|vol|amount|amt|shares|量|[qv]$", "qty"),
        ("p$|(bid|ask)$", "price"),
    ),
)
"""What in a level's name tells its side, and what tells its price from its size. The surer signs come first."""


def draft_layout(header: Sequence[str]) -> str:
    """Python that makes a layout. A field that a replay needs, and that no name suggests, is left as "?"."""
    levels = _level_columns(header)
    fields = ("symbol", "market", "date", "time", *(_OF_SNAPSHOTS if levels else _OF_TICKS))
    columns = _columns_for(fields, [name for name in header if not (levels and re.search(r"\d", name))])
    options = []
    if levels:
        columns |= {
            field: levels.get(field, _UNKNOWN + "{}") for field in ("bid_price", "bid_qty", "ask_price", "ask_qty")
        }
    else:
        columns |= {field: columns.get(field, _UNKNOWN) for field in ("price", "qty")}
        if "kind" in columns:
            options.append('# codes={"kind": {"A": "add", "T": "trade", "D": "cancel"}},  # if yours are others')
        else:
            are_orders = "order_id" in columns and "side" in columns and "trade_id" not in columns
            options.append(
                f'kind="{"add" if are_orders else "trade"}",  # what every row is: "trade", "add" or "cancel"'
            )
    columns = {"time": _UNKNOWN} | columns
    options += ["price_scale=1,  # what prices were multiplied by", "qty_scale=1,  # 100 for lots"]
    options += ["size_scale=None,  # sizes may have decimals"]
    lines = [
        '"my files",',
        "columns={",
        *(f"    {field!r}: {name!r}," for field, name in columns.items()),
        "},",
        *options,
    ]
    return "tickscope.Layout(\n" + "".join(f"    {line}\n" for line in lines) + ")"


def _columns_for(fields: Sequence[str], header: Sequence[str]) -> dict[str, str]:
    """The usual names are given out first. No column serves two fields."""
    free, columns = {bare(name): name for name in reversed(header)}, {}
    for field in fields:
        if usual := next((name for name in map(bare, USUAL_NAMES[field]) if name in free), None):
            columns[field] = free.pop(usual)
    for field in (field for field in fields if field in _PARTS_OF_NAMES and field not in columns):
        if like := next((name for name in reversed(free) if re.search(_PARTS_OF_NAMES[field], name)), None):
            columns[field] = free.pop(like)
    return {field: columns[field] for field in fields if field in columns}


def _level_columns(header: Sequence[str]) -> dict[str, str]:
    """The names that differ only in a number and speak of a side, as patterns. Empty if this is no table of levels."""
    numbers = defaultdict(list)
    for name in header:
        for number in re.finditer(r"\d+", name):
            numbers[name[: number.start()], name[number.end() :]].append(number[0])
    found: dict[str, str] = {}
    for (before, after), listed in sorted(numbers.items(), key=lambda item: -len(item[1])):
        words, first = bare(before + after), min(listed, key=int)
        side, what = (next((means for sign, means in signs if re.search(sign, words)), "") for signs in _OF_LEVELS)
        if side and what and first in ("0", "00", "1", "01"):
            found.setdefault(f"{side}_{what}", f"{before}{{{'' if first == '1' else first}}}{after}")
    return found if len(found) > 1 else {}
