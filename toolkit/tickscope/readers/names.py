"""Symbols, venues and dates, in any usual spelling."""

import datetime as dt
import re
import unicodedata
from typing import Any, NamedTuple

import pandas as pd

from tickscope.markets import venue_of

_VENUES = {
    **dict.fromkeys(("SH", "SS", "SSE", "SHSE", "XSHG", "SHA", "101", "上海", "沪", "上交所"), "SSE"),
    **dict.fromkeys(("SZ", "SZE", "SZSE", "XSHE", "SHE", "102", "深圳", "深", "深交所"), "SZSE"),
}
_AFFIX = "SHSE|SZSE|XSHG|XSHE|SSE|SZE|SH|SZ|SS"
_CODE = re.compile(rf"(?:({_AFFIX})[._: ]?)?([0-9]{{1,6}})(?:\.0+|[._: ]?({_AFFIX}))?", re.IGNORECASE)
_CODE_IN_NAME = re.compile(rf"(?<![0-9a-z])(?:(?:{_AFFIX})[._]?)?\d{{6}}(?:[._]?(?:{_AFFIX}))?(?![0-9a-z])", re.I)
_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-._/]?)(\d\d)\2(\d\d)(?!\d)")
_MONTH_OR_DAY = re.compile(r"20[12]\d(0\d|1[012])|2[1-9](0\d|1[012])[0-3]\d")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年 ]+(\d\d?)[-/.月 ]+(\d\d?)日?|(\d\d)(\d\d)(?:\.0+)?)(?:[ T]+\d\d?:.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:[ T]+\d\d?:.*)?")
A_SHARE_VENUES = ("SSE", "SZSE")


class SymbolDay(NamedTuple):
    """One symbol, as `normal_symbol` spells it, on one date. Either is empty where the files do not say."""

    symbol: str
    date: dt.date | None

    def __str__(self) -> str:
        return " on ".join(str(part) for part in (self.symbol or "an unnamed symbol", self.date) if part)


def plain(cell: Any) -> str:
    """A cell's text without padding, full-width forms or the marks that keep it text in a spreadsheet."""
    text = unicodedata.normalize("NFKC", "" if cell is None else str(cell)).replace("\0", "").replace("−", "-").strip()
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def normal_venue(market: Any) -> str:
    """ "SSE" or "SZSE" for any of their spellings; another market as it is written."""
    text = plain(market)
    return _VENUES.get(text.upper(), text)


def split_symbol(symbol: Any) -> tuple[str, str]:
    """The code as it is written, and the venue that its prefix or suffix names, if any."""
    text = plain(symbol)
    if found := _CODE.fullmatch(text):
        return found[2], normal_venue(found[1] or found[3])
    return text, ""


def normal_symbol(symbol: Any, venue: str = "") -> str:
    """One spelling for 600519, "600519.SH", "sh600519" and "600519.XSHG": the six digits. 1 is "000001".

    A code keeps a suffix only where it would otherwise mean the other venue's, as the index "000001.SH" does.
    """
    code, named = split_symbol(symbol)
    if not _CODE.fullmatch(code):
        return code.upper()
    code, venue = code.zfill(6), named or venue
    elsewhere = venue in A_SHARE_VENUES and venue_of(code) not in (venue, "")
    return f"{code}.{'SH' if venue == 'SSE' else 'SZ'}" if elsewhere else code


def same_symbol(wanted: Any, symbol: str) -> bool:
    """Whether what a user typed can mean this normal symbol. A code without a venue can mean either venue's."""
    code, venue = split_symbol(wanted)
    candidate = symbol if venue else split_symbol(symbol)[0]
    return normal_symbol(code, venue) == candidate


def normal_date(date: Any, likely: dt.date | None = None) -> dt.date:
    """A date from a date, a timestamp, 20230201 or text. `likely` settles whether the day or the month comes first."""
    if isinstance(date, dt.date):
        return date.date() if isinstance(date, dt.datetime) else date
    text = plain(date)
    readings: set[dt.date | None] = set()
    if re.fullmatch(r"\d\.\d{7,}[eE]\+?0?7", text):
        text = str(round(float(text)))
    if re.fullmatch(r"[345]\d{4}(\.0+)?", text):  # a spreadsheet's count of days
        readings = {dt.date(1899, 12, 30) + dt.timedelta(float(text))}
    elif found := _YEAR_FIRST.fullmatch(text):
        readings = {_date(*(int(part) for part in found.groups() if part))}
    elif found := _YEAR_LAST.fullmatch(text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        century = 0 if len(found[4]) == 4 else 2000
        readings = {_date(century + year, second, first)}
        if found[2] != ".":
            readings.add(_date(century + year, first, second))
        if century:
            readings.add(_date(century + first, second, year))
    elif re.search(r"[A-Za-z]{3}", text) and len(re.findall(r"\d+", text)) >= 2:
        stamp = pd.to_datetime(text, errors="coerce", dayfirst=True, format="mixed")
        readings = {None if pd.isna(stamp) else _date(stamp.year, stamp.month, stamp.day)}
    dates = sorted(reading for reading in readings if reading)
    if likely and likely in dates:
        return likely
    if len(dates) > 1:
        raise ValueError(f'which could be {" or ".join(map(str, dates))}. Say which with date="{dates[0]}"')
    if not dates:
        raise ValueError("not a date such as 2023-02-01")
    return dates[0]


def _date(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day) if 1970 <= year < 2200 else None
    except ValueError:
        return None


def date_in_path(path: str) -> dt.date | None:
    """The date in a file's name, or else in the nearest folder or archive above it."""
    dates = (_date(int(year), int(month), int(day)) for year, _, month, day in _DATE_IN_NAME.findall(path)[::-1])
    return next(filter(None, dates), None)


def named_date(path: str) -> dt.date | None:
    """The one date that a path says it holds. A file that is cut at midnight UTC also has the evening before."""
    return None if re.search(r"\.mb[op]", path) else date_in_path(path)


def symbol_in_path(path: str) -> str:
    """The A-share code in a file's name or its folder's, as it is written there."""
    for name in path.split("/")[:-3:-1]:
        for text in _CODE_IN_NAME.findall(name):
            code, venue = split_symbol(text)
            listed = venue_of(code) or name.lower() == f"{code}.csv"
            if venue or (listed and not _MONTH_OR_DAY.fullmatch(code)):
                return str(text)
    return ""
