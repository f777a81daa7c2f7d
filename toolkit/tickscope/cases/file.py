"""The case file: YAML to plain records and back. Whatever could not be written back whole is refused."""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd
import yaml

from tickscope.cases.anchors import NONE, Anchor
from tickscope.cases.fingerprint import STREAMS, Fingerprint
from tickscope.model import DataError, Kind

FORMAT, VERSION = "tickscope-case", 1
MOST_BYTES = 5_000_000

_TIME = r"(\d{4}-\d\d-\d\d )?([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?"
_EVENT = "|".join(["", NONE, *(kind.name.lower() for kind in Kind)])


class Record(NamedTuple):
    """A note as it is stored."""

    id: str
    at: Anchor
    until: Anchor | None = None
    price: float | None = None
    order: int | None = None
    tags: tuple[str, ...] = ()
    text: str = ""


class Document(NamedTuple):
    title: str
    notes: tuple[Record, ...]
    data: Fingerprint


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that 09:34:53 and 002095 stay as they were typed, and builds no object."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        """Lines as a block, so that they diff. Unicode's other line breaks survive only when escaped."""
        style = '"' if re.search("[\x85\u2028\u2029]", text) else "|" if "\n" in text else None
        style = style or ("'" if text[:1].isdigit() else None)
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def anchor(self, anchor: Anchor) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", _stated(anchor), flow_style=True)

    def row(self, values: tuple[Any, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(Anchor, _Dumper.anchor)
_Dumper.add_representer(tuple, _Dumper.row)


def write(document: Document) -> str:
    """The fingerprint goes last, so that a file that was cut short is seen to be damaged."""
    head = _dump({"format": FORMAT, "version": VERSION, "title": document.title})
    notes = "notes:\n" + "".join(map(_write_note, document.notes)) if document.notes else "notes: []\n"
    return head + notes + _dump({"data": document.data._asdict()})


@lru_cache(maxsize=16_384)
def _write_note(note: Record) -> str:
    return _dump([_stated(note)])


def _stated(record: Record | Anchor) -> dict[str, Any]:
    usual = record._field_defaults
    return {name: value for name, value in record._asdict().items() if name not in usual or value != usual[name]}


def _dump(value: Any) -> str:
    text = yaml.dump(value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf)
    # Text that ends in blank lines makes PyYAML close the document, and this is only a part of one.
    return text[:-4] if text.endswith("\n...\n") else text


def read(content: bytes, name: str) -> Document:
    """Parse the file called `name`, or raise a DataError that says what is wrong with it."""
    untouched = "The file was left untouched."
    if len(content) > MOST_BYTES:
        raise DataError(f"a case file holds at most {MOST_BYTES:,} bytes. {untouched}", name)
    try:
        top = yaml.load(content, _Loader)
        if top is None:
            raise DataError("the file is empty. Restore it, or delete it to start a new case.", name)
        if not isinstance(top, dict) or top.get("format") != FORMAT:
            raise DataError(f'this is not a case file: it lacks "format: {FORMAT}". {untouched}', name)
        version = _integer(top.get("version"), "version")
        if version > VERSION:
            problem = f"this case has format version {version}, and this tickscope reads up to {VERSION}"
            raise DataError(f"{problem}. Upgrade tickscope to open it. {untouched}", name)
        return _document(top)
    except DataError:
        raise
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or str(error)
        if isinstance(error, yaml.reader.ReaderError):
            problem = "it is not UTF-8 text"
        raise DataError(f"this case file is damaged: {problem}. {untouched}", name, mark and mark.line + 1) from error


def _document(top: dict[str, Any]) -> Document:
    _keys(top, "the file", ("format", "version", *Document._fields), ("notes", "data"))
    data = _keys(top["data"], "data", Fingerprint._fields, Fingerprint._fields)
    for name in data:
        _text(data[name], f"data's {name}", r"\d+:[0-9a-f]{16}" if name in STREAMS else None)
    notes = [_record(note, number) for number, note in enumerate(_list(top["notes"], "notes"), 1)]
    ids = pd.Index([note.id for note in notes])
    if ids.has_duplicates:
        raise ValueError(f"two notes have the id {ids[ids.duplicated()][0]}")
    return Document(_text(top.get("title", ""), "the title"), tuple(notes), Fingerprint(**data))


def _record(value: Any, number: int) -> Record:
    where = f"note {number}"
    note = _keys(value, where, Record._fields, ("id", "at"))
    return Record(
        id=_text(note["id"], f"{where}'s id", r"[\w-]+"),
        at=_anchor(note["at"], f"{where}'s at"),
        until=_anchor(note["until"], f"{where}'s until") if "until" in note else None,
        price=float(_text(note["price"], f"{where}'s price", r"\d{1,15}(\.\d*)?(e-\d+)?")) if "price" in note else None,
        order=_integer(note["order"], f"{where}'s order") if "order" in note else None,
        tags=tuple(_text(tag, f"{where}'s tag") for tag in _list(note.get("tags", []), f"{where}'s tags")),
        text=_text(note.get("text", ""), f"{where}'s text"),
    )


def _anchor(value: Any, where: str) -> Anchor:
    anchor = _keys({"time": value} if isinstance(value, str) else value, where, Anchor._fields, ("time",))
    time = _text(anchor["time"], where, _TIME)
    if " " in time:
        pd.Timestamp(time).as_unit("ns")  # raises for a date that does not exist
    return Anchor(
        time=time,
        event=_text(anchor.get("event", ""), f"{where} event", _EVENT),
        orders=tuple(_integer(each, f"{where} order") for each in _list(anchor.get("orders", []), f"{where} orders")),
        **{name: _integer(anchor[name], f"{where} {name}") for name in ("seq", "nth", "snapshots") if name in anchor},
    )


def _keys(value: Any, where: str, known: Iterable[str], needed: Iterable[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{where} should hold keys and values")
    if unknown := sorted(set(value) - set(known)):
        raise ValueError(f'{where} has the unknown key "{unknown[0]}"')
    if lacking := sorted(set(needed) - set(value)):
        raise ValueError(f'{where} lacks "{lacking[0]}"')
    return value


def _list(value: Any, where: str) -> list[Any]:
    if value != "" and not isinstance(value, list):
        raise ValueError(f"{where} should be a list")
    return value or []


def _text(value: Any, where: str, pattern: str | None = None) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{where} is missing, or is not a single value")
    if pattern and not re.fullmatch(pattern, value):
        raise ValueError(f'{where} cannot be "{value[:40]}"')
    return value


def _integer(value: Any, where: str) -> int:
    return int(_text(value, where, r"-?\d{1,19}" if "order" in where else r"\d{1,19}"))
