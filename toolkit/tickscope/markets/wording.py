"""Sizes, phases and sides as they are written for people, in the language and the units of the moment."""

from dataclasses import dataclass

from tickscope.language import Message, StoredMessage, Terms, settings
from tickscope.markets import rules_for
from tickscope.model import Feed, Instrument

PHASES = Terms(
    unknown="未知阶段",
    pre_open="开盘前",
    opening_auction="开盘集合竞价",
    pause="等待开盘",
    continuous="连续竞价",
    lunch="午间休市",
    closing_auction="收盘集合竞价",
    closed="已收盘",
    halt="停牌",
    intraday_auction="盘中集合竞价",
)
SIDES = Terms(buy="买入", sell="卖出")
QUOTES = Terms(bid="买", ask="卖")
PRECISIONS = Terms(
    {"order by order": "逐笔委托", "level totals": "仅价位总量", "snapshots only": "仅快照", "trades only": "仅成交"}
)
UNIT_NAMES = Terms(shares="股", contracts="张", coins="个", lots="手")

BOOK_HEADING = Message("{symbol} at {time} ({state})", "{symbol} {time}（{state}）")
BOOK_FOOTING = Message("  last {last}, volume {volume}", "  最新价 {last}，成交量 {volume}")
NO_PRICE = Message("none", "无")
SIMULATED, _RERUN = Message("simulated", "模拟数据"), Message("rerun", "重新撮合")
_HEADING = Message("{name} ({unit})", "{name}（{unit}）")
_LEVEL = Message("{quote} {rank}", "{quote}{rank}")
_RANKS = Terms({str(rank): numeral for rank, numeral in enumerate("一二三四五六七八九十", 1)})

# These also turn up inside stored messages, such as the reason for a refusal.
for _code, _chinese in (PHASES | UNIT_NAMES).items():
    StoredMessage(_code, _chinese)


def level_name(quote: str, rank: int) -> Message:
    """Such as "bid 1" or "买一"."""
    return _LEVEL.with_fields(quote=QUOTES(quote), rank=_RANKS(rank))


def origin_labels(feed: Feed) -> list[str]:
    """What a view must say of data that the market did not really produce."""
    return [label() for label, holds in ((SIMULATED, feed.simulated), (_RERUN, feed.rerun)) if holds]


def shown_lot(instrument: Instrument) -> int:
    """Shares in a lot if sizes are shown in lots, or else 1. STAR's least order is 200, but its 手 is still 100."""
    return min(rules_for(instrument).lot, 100) if settings().units == "lots" else 1


def unit_name(instrument: Instrument) -> str:
    """What the sizes that are shown count, such as "shares" or "手"."""
    return str(UNIT_NAMES("lots" if shown_lot(instrument) > 1 else instrument.unit))


def size_heading(instrument: Instrument, name: object) -> str:
    """The heading of a column of sizes. It names their unit, unless that is plain: shares, in English."""
    return str(name) if _unit_is_plain(instrument) else _HEADING(name=name, unit=unit_name(instrument))


def _unit_is_plain(instrument: Instrument) -> bool:
    return settings().language == "en" and shown_lot(instrument) == 1


@dataclass(frozen=True)
class Size:
    """A size in the model's units, as a field of a message.

    `{size}` has its unit, except for shares in English, where the number says enough. `{size:unit}` always has it, and
    `{size:number}`, for a table whose heading gives the unit, never.
    """

    instrument: Instrument
    qty: int

    def __format__(self, spec: str) -> str:
        lot = shown_lot(self.instrument)
        if lot == 1:
            number = self.instrument.size_text(self.qty)
        else:
            number = f"{self.instrument.to_size(self.qty) / lot:,.2f}".rstrip("0").rstrip(".")
        if spec == "number" or (spec != "unit" and _unit_is_plain(self.instrument)):
            return number
        unit = unit_name(self.instrument)
        return f"{number} {unit.removesuffix('s') if number == '1' else unit}"

    def __str__(self) -> str:
        return format(self)
