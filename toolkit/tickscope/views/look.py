"""How one day is written and coloured: language, units and palette."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from tickscope.engine import Replay
from tickscope.model import BID, DAY
from tickscope.views.theme import PALETTES, THEMES, Palette, one_of, palette_for
from tickscope.views.wording import LANGUAGES, WORDS

UNITS = ("shares", "lots")
_MAGNITUDES = {"en": ((1e9, " B"), (1e6, " M")), "zh": ((1e8, " 亿"), (1e4, " 万"))}
_SHORT = {"en": ((1e9, "G"), (1e6, "M"), (1e3, "k")), "zh": ((1e8, "亿"), (1e4, "万"))}


@dataclass(frozen=True)
class Look:
    replay: Replay
    language: str = "en"
    units: str = "shares"
    palette: str = "auto"
    theme: str = "light"

    def __post_init__(self) -> None:
        for name, choices in (("language", LANGUAGES), ("units", UNITS), ("palette", PALETTES), ("theme", THEMES)):
            one_of(name, getattr(self, name), choices)

    @cached_property
    def colours(self) -> Palette:
        return palette_for(self.replay, self.palette, self.theme)

    @cached_property
    def lot(self) -> int:
        """Shares in one unit of size. STAR's least order is 200 shares, but its 手 is still 100."""
        return min(self.replay.market.rules.lot, 100) if self.units == "lots" else 1

    @cached_property
    def unit(self) -> str:
        return self.say("lots" if self.lot > 1 else "shares")

    @cached_property
    def origin(self) -> int:
        """The midnight from which the browser counts nanoseconds, since its numbers cannot count them from 1970."""
        first = self.replay.span[0]
        return first - self.replay.instrument.wall(first) % DAY

    @cached_property
    def price_format(self) -> str:
        """For Python and Plotly alike."""
        return f".{self.replay.market.decimals}f"

    @property
    def name(self) -> str:
        """The venue and date, as far as they are known."""
        instrument = self.replay.instrument
        return " · ".join(str(part) for part in (instrument.venue, instrument.date) if part)

    def say(self, key: str, **values: Any) -> str:
        text = WORDS[self.language][key]
        return text.format(**values) if values else text

    @cached_property
    def price(self) -> Callable[[int], str]:
        """Writes a price. Like `size` it remembers, since each frame repeats most of the last one's numbers."""
        scale, spec = self.replay.instrument.price_scale, self.price_format
        return lru_cache(4096)(lambda price: format(price / scale, spec))

    @cached_property
    def size(self) -> Callable[[int], str]:
        """Writes shares as a bare number, in the chosen units."""
        lot = self.lot
        return lru_cache(4096)(lambda qty: f"{qty:,}" if lot == 1 else f"{qty / lot:,.2f}".rstrip("0").rstrip("."))

    def change(self, shares: int) -> str:
        return ("+" if shares > 0 else "−") + self.size(abs(shares)) if shares else ""

    def amount(self, shares: int) -> str:
        """A size within a sentence."""
        key = "amount" if self.lot == 1 else "amount_lot" if shares == self.lot else "amount_lots"
        return self.say(key, size=self.size(shares))

    def money(self, value: float) -> str:
        if math.isnan(value):
            return "–"
        size, suffix = next(((size, name) for size, name in _MAGNITUDES[self.language] if value >= size), (1, ""))
        return f"{value / size:,.2f}{suffix}" if suffix else f"{value:,.0f}"

    def short(self, number: float) -> str:
        """A round number on an axis."""
        size, suffix = next(((size, name) for size, name in _SHORT[self.language] if number >= size), (1, ""))
        return f"{number / size:.12g}{suffix}"

    def level(self, side: int, rank: int) -> str:
        """ "Bid 1" or "买一" for rank 0."""
        name = self.say("bid" if side == BID else "ask")
        return name + "一二三四五六七八九十"[rank] if self.language == "zh" and rank < 10 else f"{name} {rank + 1}"

    def side_colour(self, side: int) -> str:
        return self.colours.buy if side == BID else self.colours.sell
