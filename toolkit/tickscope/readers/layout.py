"""`Layout`: what one kind of file holds, as data."""

import codecs
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from tickscope.language import Message, StoredMessage
from tickscope.model import Feed, Ordering
from tickscope.readers import vocabulary as words

ColumnName = str | tuple[str, ...] | int | range
"""A header name, several spellings of it, or, in a file without a header, positions counted from 0."""

FROM_A_DESCRIPTION = StoredMessage(
    "This layout follows a published description, and has not been tried on a real file.",
    "该格式依据公开的说明编写，尚未用真实文件验证。",
)()

_NAME_FIRST = Message(
    'A layout takes a name and then its columns: Layout("ours", {{"time": "ts", ...}})',
    'Layout 的参数依次是名称和各列：Layout("ours", {{"time": "ts", ...}})',
)
_COLUMN_KEY = Message("a key of columns", "columns 的键")
_CODE_KEY = Message("a key of codes", "codes 的键")
_MEANING = Message("a meaning in codes[{name!r}]", "codes[{name!r}] 中的含义")
_BAD_SCALES = Message("price_scale and qty_scale must be above 0", "price_scale 和 qty_scale 必须大于 0")
_BAD_SIZE_SCALE = Message(
    "size_scale must be a power of ten such as 1000, not {value!r}",
    "size_scale 必须是 10 的整数次幂，如 1000，不能是 {value!r}",
)
_BAD_ZONE = Message(
    'zone must be a name such as "America/New_York", not {value!r}',
    'zone 必须是 "America/New_York" 这样的时区名，不能是 {value!r}',
)
_NEEDS_KIND = Message(
    'A layout of ticks needs a "kind" column, or kind="add" or "trade" for the whole file',
    '逐笔数据的 Layout 需要 "kind" 列，或为整个文件指定 kind="add" 或 "trade"',
)
_LACKS_COLUMNS = Message("columns must also name {names}", "columns 还必须包含 {names}")
_DID_YOU_MEAN = Message("Did you mean {near!r}?", "是否想写 {near!r}？")
_NOT_ALLOWED = Message("{value!r} cannot be {what}. {hint}", "{value!r} 不能用作 {what}。{hint}")

_CHOOSE_FROM = Message("Choose from {names}.", "可选值：{names}。")


class Recording(NamedTuple):
    """How to read a file that has a message on each line, and no table."""

    pattern: str
    """A regular expression that is found near the start of such a file."""
    to_rows: Callable[[Any], Any]
    """From an Arrow array of lines, a table with a column for each field, and the `line` of each row from 1."""


@dataclass(frozen=True, eq=False, repr=False)
class Layout:
    """How to read one kind of file. Pass one, or a list with one for each kind, as `load(..., layout=...)`.

        Layout(
            "our orders",
            {"symbol": "code", "time": "ts", "seq": "no", "side": "dir", "price": "px", "qty": "size"},
            kind="add",
            codes={"side": {"0": "buy", "1": "sell"}},
            price_scale=10_000,
        )

    `columns` maps fields to the file's header names. Letter case, spaces and underscores do not matter.

    - Any file: symbol, market, date, time, status, prev_close, limit_up, limit_down.
    - Ticks: kind, price, qty, side, seq, order_id, trade_id, buy_order_id, sell_order_id, aggressor, received,
      channel, and order_type or trade_type where a second column refines the kind of an order or a trade.
    - Snapshots: last_price, cum_volume, trade_count, turnover, bid_total, ask_total, and bid_price, bid_qty,
      bid_orders, bid_queue with their ask_ twins. In these last, "{}" stands for the level counted from 1, "{0}" or
      "{00}" from 0, "{01}" from 01, and "{一}" in Chinese. A name without one is a single level, or holds a list.
    - Best-level queues in a file of their own: side, queue.
    """

    name: str = "in-house"
    columns: Mapping[str, ColumnName] = field(default_factory=dict)
    kind: str | None = None
    """What every row is, in a file of ticks with no `kind` column: "add", "trade", "cancel" or "resting"."""
    codes: Mapping[str, Mapping[Any, str]] = field(default_factory=dict)
    """For kind, order_type, trade_type, side, aggressor and status: what each cell means. "*" is a wildcard."""
    price_scale: float = 1
    """What the file multiplies prices by."""
    qty_scale: int = 1
    """Shares in one unit of the file's quantities: 100 for lots."""
    time_format: str = "auto"
    """"auto" reads clock text and packed digits. Else "HHMMSScc", "seconds", "ms", "us", "ns", or strptime codes."""
    encoding: str = "utf-8"
    cancel_qty: Literal["went", "remains", "whole"] | None = None
    """Whether a cancel gives what went, what remains, or always ends the order. None follows the venue."""
    venue: str = ""
    """The name of a `Venue`, where neither a column nor the symbol tells."""
    zone: str | None = None
    """The time zone of stamps that state none. None takes the venue's, or else Asia/Shanghai."""
    ordering: Ordering | str | None = None
    """Whether `seq` is "shared" by orders and trades, "per_stream", or unusable ("time"). None judges from the data."""
    remainders: bool | None = None
    """Whether an add is what was left after its own fills, where the trades do not show it. None follows the venue."""
    subsecond: bool = False
    """Whether ticks are stamped to 10 ms or finer, so that coarser stamps mean a damaged file."""
    filename: str = ""
    """For a file without a header: a regular expression that its name must match. A group "symbol" gives that."""
    unless: tuple[str, ...] = ()
    """Header names that mark a file as not of this layout."""
    adapt: Callable[[Any], None] | None = None
    """Adjusts each batch of `Cells` before it is decoded. Fields that only it reads are named "raw_…"."""
    finish: Callable[[Feed], Feed] | None = None
    """Adjusts the feed of one symbol-day once it is whole."""
    size_scale: int | None = 1
    """For sizes with decimals: a power of ten that makes them all whole, such as 10**8. None finds the least."""
    exchange_lots: bool = True
    """Whether sizes are as the exchange's feed counts them, which for some bonds is in lots of ten."""
    has_every_trade: bool = False
    """Whether such a file alone has all of a day's trades, so that another layout's would repeat them."""
    only_with: tuple[str, ...] = ()
    """Header names without which a file is not of this layout, where its other names are common ones."""
    notes: tuple[str, ...] = ()
    """Sentences for the card of every day that is read with this layout."""
    recording: Recording | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.columns:
            raise TypeError(_NAME_FIRST())
        for name in self.columns:
            if not (self.adapt and name.startswith("raw_")):
                _require(_COLUMN_KEY(), name, words.FIELDS)
        for name, codes in self.codes.items():
            _require(_CODE_KEY(), name, words.MEANINGS)
            for meaning in codes.values():
                _require(_MEANING(name=name), meaning, words.MEANINGS[name])
        _require("kind", self.kind, (None, *words.KINDS))
        _require("cancel_qty", self.cancel_qty, (None, "went", "remains", "whole"))
        _require("ordering", self.ordering, (None, *(ordering.value for ordering in Ordering)))
        if "%" not in self.time_format:
            _require("time_format", self.time_format, words.TIME_FORMATS)
        if self.price_scale <= 0 or self.qty_scale <= 0:
            raise ValueError(_BAD_SCALES())
        if not isinstance(self.size_scale, int | None) or str(self.size_scale).rstrip("0") not in ("1", "None"):
            raise ValueError(_BAD_SIZE_SCALE(value=self.size_scale))
        codecs.lookup(self.encoding)
        try:
            ZoneInfo(self.zone or "UTC")
        except ZoneInfoNotFoundError:
            raise ValueError(_BAD_ZONE(value=self.zone)) from None
        if not (self.has_events or self.has_snapshots or self.has_queues):
            raise ValueError(_NEEDS_KIND())
        if lacking := [name for name in self.required if name not in self.columns]:
            raise ValueError(_LACKS_COLUMNS(names=", ".join(lacking)))

    def codes_for(self, field: str) -> Mapping[Any, str]:
        """What a field's cells mean: by this layout's codes, else the usual ones. Aggressors are spelled as sides."""
        sides = self.codes.get("side") if field == "aggressor" else None
        return self.codes.get(field, sides or words.USUAL_CODES[field])

    @property
    def has_events(self) -> bool:
        """Whether rows are orders, trades or cancels."""
        return self.kind is not None or "kind" in self.columns

    @property
    def has_snapshots(self) -> bool:
        """Whether rows show levels or the last price."""
        return any(name in self.columns for name in ("bid_price", "last_price"))

    @property
    def has_queues(self) -> bool:
        """Whether each row is one side's best-level queue."""
        return "queue" in self.columns

    @property
    def required(self) -> tuple[str, ...]:
        """The fields that a file cannot do without. Snapshots also need levels or a last price."""
        if self.kind == "resting":
            return ("side", "price", "qty")
        if self.has_events:
            kind = ("kind",) if self.kind is None else ("side",) if self.kind == "add" else ()
            return ("time", *kind, "price", "qty")
        return ("time", "side", "queue") if self.has_queues else () if self.filename else ("time",)

    def __repr__(self) -> str:
        blank = Layout("", {"time": "", "last_price": ""})
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value != getattr(blank, name))
        return f"Layout({', '.join(given)})"


def _require(what: str, value: Any, allowed: Any) -> None:
    if value not in allowed:
        names = [name for name in allowed if name]
        near = get_close_matches(str(value), names, 1)
        hint = _DID_YOU_MEAN(near=near[0]) if near else _CHOOSE_FROM(names=", ".join(names))
        raise ValueError(_NOT_ALLOWED(value=value, what=what, hint=hint))
