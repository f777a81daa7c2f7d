"""How one day is written and coloured: language, units and palette."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from tickscope.engine import Replay
from tickscope.language import UNITS, Message, Text, settings
from tickscope.model import BID, DAY
from tickscope.views.theme import PALETTES, THEMES, Palette, axis_offset, one_of, palette_for
from tickscope.views.wording import LANGUAGES, WORDS, Wording
from tickscope.views.wording.places import PLACES

_MONEY_SUFFIXES = {"en": ((1e9, " B"), (1e6, " M")), "zh": ((1e8, " 亿"), (1e4, " 万"))}
_AXIS_SUFFIXES = {"en": ((1e9, "G"), (1e6, "M"), (1e3, "k")), "zh": ((1e8, "亿"), (1e4, "万"))}


@dataclass(frozen=True)
class Formatter:
    """Its methods take prices and sizes as the model's integers."""

    replay: Replay
    language: str = field(default_factory=lambda: settings().language)
    units: str = field(default_factory=lambda: settings().units)
    palette: str = "auto"
    theme: str = "light"

    def __post_init__(self) -> None:
        for name, choices in (("language", LANGUAGES), ("units", UNITS), ("palette", PALETTES), ("theme", THEMES)):
            one_of(name, getattr(self, name), choices)

    @cached_property
    def colours(self) -> Palette:
        return palette_for(self.replay, self.palette, self.theme)

    @cached_property
    def _lot(self) -> int:
        """Shares in a lot if sizes are shown in lots, or else 1. STAR's least order is 200, but its 手 is still 100."""
        return min(self.replay.market.rules.lot, 100) if self.units == "lots" else 1

    @cached_property
    def size_divisor(self) -> int:
        """How many of the model's size units are shown as 1."""
        return self._lot * self.replay.instrument.size_scale

    @cached_property
    def unit(self) -> str:
        return self.say("lots" if self._lot > 1 else self.replay.instrument.unit)

    @cached_property
    def origin(self) -> int:
        """The midnight from which the browser counts nanoseconds, since its numbers cannot count them from 1970."""
        first = self.replay.span[0]
        return first - (first + axis_offset(self.replay)) % DAY

    @cached_property
    def price_format(self) -> str:
        """For Python and Plotly alike."""
        return f".{self.replay.market.decimals}f"

    @property
    def name(self) -> str:
        """The venue and date, as far as they are known, and whether the day is a rerun."""
        instrument, rerun = self.replay.instrument, self.replay.feed.rerun and self.say("rerun")
        venue = self.choose(PLACES(instrument.venue))
        return " · ".join(str(part) for part in (venue, instrument.date, rerun) if part)

    @property
    def provenance(self) -> str:
        """The `name`, and whether the day is simulated."""
        return " · ".join(filter(None, [self.name, self.say("simulated") if self.replay.feed.simulated else ""]))

    def say(self, key: str, **values: object) -> str:
        """An entry of `wording`, with its blanks filled in."""
        text = WORDS[self.language][key]
        return text.format(**values) if values else text

    def choose(self, wording: Wording | Text) -> str:
        """One of a pair of texts, or of a message's. A plain text is the same in every language."""
        if isinstance(wording, Message):
            return wording.in_language(self.language)
        return wording if isinstance(wording, str) else wording[LANGUAGES.index(self.language)]

    @staticmethod
    def percent(change: float) -> str:
        """A change, with its sign."""
        return "–" if math.isnan(change) else f"{change:+.2%}".replace("-", "−") if round(change, 4) else "0.00%"

    @cached_property
    def price(self) -> Callable[[int], str]:
        """Writes a price. Like `size` it remembers, since each frame repeats most of the last one's numbers."""
        scale, spec = self.replay.instrument.price_scale, self.price_format
        return lru_cache(4096)(lambda price: format(price / scale, spec))

    @cached_property
    def size(self) -> Callable[[int], str]:
        """Writes a size as a bare number, in the chosen units."""
        if self._lot == 1:
            return lru_cache(4096)(self.replay.instrument.size_text)
        divisor = self.size_divisor
        return lru_cache(4096)(lambda qty: f"{qty / divisor:,.2f}".rstrip("0").rstrip("."))

    def change(self, qty: int) -> str:
        return ("+" if qty > 0 else "−") + self.size(abs(qty)) if qty else ""

    def amount(self, qty: int) -> str:
        """A size within a sentence."""
        unit = self.replay.instrument.unit if self._lot == 1 else "lot" if qty == self.size_divisor else "lots"
        return self.say(f"amount_{unit}", size=self.size(qty))

    def money(self, value: float) -> str:
        if math.isnan(value):
            return "–"
        divisor, suffix = next((each for each in _MONEY_SUFFIXES[self.language] if value >= each[0]), (1, ""))
        return f"{value / divisor:,.2f}{suffix}" if suffix else f"{value:,.0f}"

    def size_ticks(self, ticks: list[float]) -> dict[str, list[float] | list[str]]:
        """Plotly's settings for an axis with ticks at these sizes, written as 400k or 40万."""
        values, texts = [qty / self.size_divisor for qty in ticks], []
        for value in values:
            divisor, suffix = next((each for each in _AXIS_SUFFIXES[self.language] if value >= each[0]), (1, ""))
            texts.append(f"{value / divisor:.12g}{suffix}")
        return {"tickvals": values, "ticktext": texts}

    def level(self, side: int, rank: int) -> str:
        """A level's name, such as "Bid 1" or "买一" for rank 0."""
        name = self.say("bid" if side == BID else "ask")
        return name + "一二三四五六七八九十"[rank] if self.language == "zh" and rank < 10 else f"{name} {rank + 1}"

    def side_colour(self, side: int) -> str:
        return self.colours.buy if side == BID else self.colours.sell


def number_text(value: float) -> str:
    """Any number to five significant figures, or to three decimals if that is more."""
    if math.isnan(value):
        return "–"
    text = f"{value:,.3f}".rstrip("0").rstrip(".") if 100 <= abs(value) < 1e15 else f"{value + 0.0:.5g}"
    return text.replace("-", "−", 1) if value < 0 else text
