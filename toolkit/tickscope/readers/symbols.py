"""Symbols and their venues, in any usual spelling."""

import datetime as dt
import re
from functools import lru_cache
from typing import NamedTuple

from tickscope.language import StoredMessage
from tickscope.markets import registered_venues, venue_listing, venue_named, venue_of
from tickscope.readers.vocabulary import plain

_NUMERIC_CODE = re.compile(r"(?:([A-Z]+)[._: ]?)?([0-9]{1,6})(?:\.0+|[._: ]?([A-Z]+))?", re.IGNORECASE)
_CONTRACT = re.compile(r"(?<![0-9a-z])[a-z]{1,2}\d{2,4}(?![0-9a-z]|-[CP]-)", re.IGNORECASE)
_MONTH_OR_DAY = re.compile(r"20[12]\d(0\d|1[012])|2[1-9](0\d|1[012])[0-3]\d")

_UNNAMED = StoredMessage("an unnamed symbol", "未命名的证券")

ON_DATE = StoredMessage("{symbol} on {date:%Y-%m-%d}", "{symbol!t}（{date:%Y-%m-%d}）")


class SymbolDay(NamedTuple):
    """One symbol, as `normal_symbol` spells it, on one date. Either is empty where the files do not say."""

    symbol: str
    date: dt.date | None

    def __str__(self) -> str:
        symbol = self.symbol or _UNNAMED()
        return ON_DATE(symbol=symbol, date=self.date) if self.date else symbol


def split_symbol(symbol: object) -> tuple[str, str]:
    """The code as it is written, and the venue that its prefix or suffix names, if any."""
    text = plain(symbol)
    if not (found := _NUMERIC_CODE.fullmatch(text)):
        code, _, suffix = text.rpartition(".")
        is_contract = bool(code) and venue_of(code) == venue_named(suffix).name != ""
        return (code, venue_of(code)) if is_contract else (text, "")
    if not (affix := found[1] or found[3]):
        return found[2], ""
    venue = venue_named(affix)
    return (found[2], venue.name) if venue.suffix else (text, "")


def normal_symbol(symbol: object, venue: str = "") -> str:
    """One spelling for 600519, "600519.SH", "sh600519" and "600519.XSHG": the six digits.

    A code gets back its leading zeros only on a venue whose codes have a fixed length. Without a venue, one that has
    lost them is taken as listed, so 1 is "000001". A code keeps a suffix only where it would otherwise mean another
    venue's, as the index "000001.SH" does.
    """
    code, named = split_symbol(symbol)
    if not code.isdigit():
        return code.upper()
    if not (named or venue):
        padded = (code.zfill(listing.code_digits) for listing in registered_venues() if not code.startswith("0"))
        return next((full for full in padded if venue_listing(full)), code)
    market = venue_named(named or venue)
    code = code.zfill(market.code_digits)
    return f"{code}.{market.suffix}" if market.suffix and venue_of(code) not in (market.name, "") else code


def same_symbol(wanted: object, symbol: str) -> bool:
    """Whether what a user typed can mean this normal symbol. A code without a venue can mean any venue's."""
    code, venue = split_symbol(wanted)
    if venue:
        return normal_symbol(code, venue) == symbol
    other = split_symbol(symbol)[0]
    return int(code) == int(other) if code.isdecimal() and other.isdecimal() else code.upper() == other


def symbol_in_path(path: str) -> str:
    """The six-digit code or the futures contract in a file's name or its folder's, as it is written there."""
    affixes = tuple(name for venue in registered_venues() if venue.suffix for name in (venue.name, *venue.aliases))
    for name in path.split("/")[:-3:-1]:
        for text in _code_in_name(affixes).findall(name):
            code, venue = split_symbol(text)
            listed = venue_listing(code) or name.lower() == f"{code}.csv"
            if venue or (listed and not _MONTH_OR_DAY.fullmatch(code)):
                return str(text)
    return next((text for name in path.split("/")[:-3:-1] for text in _CONTRACT.findall(name) if venue_of(text)), "")


@lru_cache(maxsize=1)
def _code_in_name(affixes: tuple[str, ...]) -> re.Pattern[str]:
    affix = "|".join(name for name in affixes if name.isascii() and name.isalpha())
    return re.compile(rf"(?<![0-9a-z])(?:(?:{affix})[._]?)?\d{{6}}(?:[._]?(?:{affix}))?(?![0-9a-z])", re.IGNORECASE)
