"""Anyone's own table of snapshots, under the names that people usually give their columns."""

from itertools import product

import pyarrow as pa

from tickscope.language import StoredMessage
from tickscope.readers.assemble.snapshot_feed import settle_snapshots
from tickscope.readers.decode.cells import Cells
from tickscope.readers.layout import ColumnName, Layout
from tickscope.readers.vocabulary import USUAL_NAMES

_SIDES = {"bid": "bid bids buy b 买 申买", "ask": "ask asks offer offers sell a s 卖 申卖"}
_WHAT = {
    "price": "price prices px prc p 价",
    "qty": "qty quantity size sizes sz volume volumes vol amount q v s 量",
    "orders": "orders count ct",
}
_READ_AS = StoredMessage("Read by their names: {columns}.", "按列名读取：{columns}。")


def _level_names(side: str, what: str) -> tuple[str, ...]:
    """Those counted from 0 come first, since a table that has them also has the names that start from 1."""
    pairs = list(product(_SIDES[side].split(), _WHAT[what].split()))
    pairs = [(side, what) for side, what in pairs if side.isascii() == what.isascii()]
    pairs += [(side, "") for side in _SIDES[side].split() if what == "price"]
    numbered = (
        name
        for number in ("{0}", "{00}", "{}", "{01}", "{一}")
        for side, what in pairs
        if number != "{一}" or not side.isascii()
        for name in (f"{side}_{what}_{number}", f"{side}_{number}_{what}")
    )
    alone = (f"{best}{side}_{what}" for best in ("", "best_") for side, what in pairs if len(side + what) > 1)
    return (*numbered, *alone)


def _adapt(cells: Cells) -> None:
    """Say how the columns were understood, and keep the time zone that the table's stamps carry."""
    kind = cells["time"].type
    if pa.types.is_timestamp(kind) and kind.tz and (kind.tz == "UTC" or "/" in kind.tz):
        cells.settled["zone"] = kind.tz
    names = {field: cells.found.header[places[0]] for field, places in cells.places.items()}
    if renamed := [f"{name} → {field}" for field, name in names.items() if not name.startswith(field)]:
        cells.note(_READ_AS(columns=", ".join(renamed)))


_FIELDS = ("symbol", "market", "date", "time", "last_price", "cum_volume", "turnover", "trade_count", "prev_close")
_COLUMNS: dict[str, ColumnName] = {field: USUAL_NAMES[field] for field in (*_FIELDS, "limit_up", "limit_down")}
_COLUMNS |= {f"{side}_{what}": _level_names(side, what) for side in _SIDES for what in _WHAT}

USUAL = Layout(
    "usual names",
    _COLUMNS,
    encoding="gb18030",
    size_scale=None,
    exchange_lots=False,
    adapt=_adapt,
    finish=settle_snapshots,
)
