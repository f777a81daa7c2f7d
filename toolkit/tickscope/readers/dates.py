"""Dates in any usual spelling, in a cell, an argument or a file's name."""

import datetime as dt
import re

import pandas as pd

from tickscope.language import StoredMessage
from tickscope.model.clock import EPOCH
from tickscope.readers.vocabulary import plain

_DATE_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)([-._/]?)(\d\d)\2(\d\d)(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年 ]+(\d\d?)[-/.月 ]+(\d\d?)日?|(\d\d)(\d\d)(?:\.0+)?)(?:[ T]+\d\d?:.*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)(?:[ T]+\d\d?:.*)?")

_AMBIGUOUS = StoredMessage(
    'which could be {dates}. Say which with date="{first}"', '可能是 {dates}。请用 date="{first}" 指明'
)
_NOT_A_DATE = StoredMessage("not a date such as 2023-02-01", "不是 2023-02-01 这样的日期")


def day_number(date: dt.date | None) -> int:
    """Days since 1970. A day without a date is day 0."""
    return (date - EPOCH).days if date else 0


def normal_date(date: object, likely: dt.date | None = None) -> dt.date:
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
        raise ValueError(_AMBIGUOUS(dates=" or ".join(map(str, dates)), first=dates[0]))
    if not dates:
        raise ValueError(_NOT_A_DATE())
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
    """The one date that a path says it holds. Databento's files are cut at midnight UTC, so they hold two."""
    return None if re.search(r"\.(mb[op]|trades|tbbo)", path) else date_in_path(path)
