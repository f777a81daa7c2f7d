"""What a case file holds. pydantic checks a file against these classes, and refuses a key that saving would lose."""

import hashlib
import json
import re
from collections import Counter
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Annotated

import pandas as pd
from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, with_config

from tickscope.model import Kind

FORMAT = "tickscope-case"
NEWEST_VERSION = 2
"""Version 2 adds `superseded` and UTC offsets, and changes nothing, so a file of version 1 is read as it is."""
_OFFSET = re.compile(r"[+-]\d{4}$")


def _real_date(time: str) -> str:
    if " " in time:
        pd.Timestamp(time).as_unit("ns")  # raises for a date that does not exist
    elif _OFFSET.search(time):
        raise ValueError("a time with a UTC offset needs its date")
    return time


_TIME = r"^(\d{4}-\d\d-\d\d )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?([+-]\d{4})?$"
_EVENT = f"^(|none|{'|'.join(kind.name.lower() for kind in Kind)})$"
_Time = Annotated[str, Field(pattern=_TIME), AfterValidator(_real_date)]
_Id = Annotated[str, Field(pattern=r"^[\w-]+$")]
_Count = Annotated[int, Field(ge=0, lt=2**64)]
_OrderId = Annotated[int, Field(ge=-(2**63), lt=2**64)]
_Stream = Annotated[str, Field(pattern=r"^\d+:[0-9a-f]{16}$")]
_MAY_BE_BLANK = BeforeValidator(lambda value: () if value == "" else value)
_TIME_ALONE_WILL_DO = BeforeValidator(lambda value: {"time": value} if isinstance(value, str) else value)


@with_config(extra="forbid")
@dataclass(frozen=True)
class Anchor:
    """A moment, named by its time and by the last event applied within that time stamp."""

    time: _Time
    """On the exchange's clock. Alone, it is the moment after all that is stamped up to it."""
    event: Annotated[str, Field(pattern=_EVENT)] = ""
    """That event's kind, or "none" for the moment just before the stamp."""
    orders: Annotated[tuple[_OrderId, ...], _MAY_BE_BLANK] = ()
    """Its order, or a trade's buy and sell order."""
    seq: _Count | None = None
    nth: _Count = 0
    """How many events of the stamp with that kind and those orders come before it."""
    snapshots: _Count = 0
    """How many snapshots of the stamp were applied after it; without an event, from the stamp's start."""


@with_config(extra="forbid")
@dataclass(frozen=True)
class StoredNote:
    """A note as the file holds it, which is the same whichever layout the day was loaded from."""

    id: _Id
    at: Annotated[Anchor, _TIME_ALONE_WILL_DO]
    until: Annotated[Anchor | None, _TIME_ALONE_WILL_DO] = None
    price: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    order: _OrderId | None = None
    tags: Annotated[tuple[str, ...], _MAY_BE_BLANK] = ()
    text: str = ""

    @cached_property
    def digest(self) -> str:
        """A hash of everything but the id. Files store it, so what is hashed may never change."""
        content = {name: value for name, value in stated(self).items() if name != "id"}
        return hashlib.sha256(json.dumps(content, default=stated).encode()).hexdigest()[:12]


@with_config(extra="forbid")
@dataclass(frozen=True)
class Fingerprint:
    """The data that a case is about. Each stream is its number of rows and their hash, as "27135:9f86d081884c7d65"."""

    symbol: str
    date: str
    """Empty for a day without one."""
    orders: _Stream
    trades: _Stream
    snapshots: _Stream


def _with_unique_ids(notes: tuple[StoredNote, ...]) -> tuple[StoredNote, ...]:
    if repeated := [name for name, count in Counter(note.id for note in notes).items() if count > 1]:
        raise ValueError(f"two notes have the id {repeated[0]}")
    return notes


@with_config(extra="forbid")
@dataclass(frozen=True)
class Document:
    """All of a case file but its `format` and `version`."""

    data: Fingerprint
    notes: Annotated[tuple[StoredNote, ...], _MAY_BE_BLANK, AfterValidator(_with_unique_ids)]
    title: str = ""
    superseded: dict[_Id, _Id] = field(default_factory=dict)
    """The id of each edited or deleted note, by the digests of its earlier contents. A rerun cell is known by them."""

    @property
    def version(self) -> int:
        """The oldest version that can hold this, so that colleagues on an earlier release can open it if possible."""
        times = (anchor.time for note in self.notes for anchor in (note.at, note.until) if anchor)
        return 2 if self.superseded or any(map(_OFFSET.search, times)) else 1

    def note(self, note_id: str) -> StoredNote | None:
        return next((note for note in self.notes if note.id == note_id), None)


DOCUMENT = TypeAdapter(Document)


def stated(value: Anchor | StoredNote | Fingerprint) -> dict[str, object]:
    """The fields that differ from their defaults, which are those that the file spells out."""
    return {each.name: given for each in fields(value) if (given := getattr(value, each.name)) != each.default}
