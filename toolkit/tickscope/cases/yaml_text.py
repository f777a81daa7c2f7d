"""A case file's YAML, read and written so that comments and lines typed by hand survive a save.

Round-trip YAML libraries attach a comment to the value before it, so deleting one note deletes the comment above the
next. Here a comment belongs to the key beside or below it, and outlives that key.
"""

import math
import re
from bisect import bisect
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

import yaml

from tickscope.cases.schema import DOCUMENT, FORMAT, NEWEST_VERSION, Anchor, Document, Fingerprint, stated

MOST_BYTES = 5_000_000

Place = tuple[str, str]
"""One key of the file: the id of its note ("" at the top level), and its name."""
_END: Place = ("", "")

_COMMENT = re.compile(r"[ \t]*#[^\n\x85\u2028\u2029]*")
_NUMBER_SIGN = re.compile(r"[ \t]*#\S[^\n\x85\u2028\u2029]*")
"""As in `text: order #123`, which YAML takes for a comment and its writer does not."""


class UnknownFormat(ValueError):
    """The text is not that of a case file which this release can read."""


@dataclass
class Handwriting:
    """How one key was typed."""

    above: list[str] = field(default_factory=list)
    """The comments above it."""
    beside: str = ""
    """The comment at the end of its line."""
    line: str = ""
    """The key and its value as typed, if they fit on one line."""
    value: object = None
    """What that line means. It is written back as typed for as long as the value stays the same."""


class _Loader(yaml.BaseLoader):
    """Reads every value as text, so that 09:34:53 and 002095 stay as they were typed, and builds no object."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text
        self.lines_stand_alone = True
        """False if the file has aliases or tags, with which one line can depend on another."""
        self.scalars: list[tuple[int, int]] = []
        """Where each key or value starts and ends. A "#" anywhere else starts a comment."""
        self._sizes: dict[yaml.Node, int] = {}

    def get_token(self) -> yaml.Token | None:
        token = super().get_token()
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):  # a block's text starts below its header, which may hold a comment
                start += len(self.text[start:end].partition("\n")[0])
            self.scalars.append((start, end))
        elif isinstance(token, yaml.AnchorToken | yaml.TagToken):
            self.lines_stand_alone = False
        return token

    def size(self, node: yaml.Node) -> int:
        """About how long a value is once its aliases are written out, as they are by a save."""
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1
        if node not in self._sizes:
            parts = node.value if isinstance(node, yaml.SequenceNode) else [n for pair in node.value for n in pair]
            self._sizes[node] = sum(map(self.size, parts)) + 1
        return self._sizes[node]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, object]:
        mapping = super().construct_mapping(node, deep)
        if len(mapping) < len(node.value):
            raise yaml.MarkedYAMLError(problem="a key is given twice", problem_mark=node.start_mark)
        return mapping


def parse(text: str) -> tuple[Document, dict[Place, Handwriting]]:
    """What a file holds, and how each of its keys was typed."""
    loader = _Loader(text)
    root = loader.get_single_node()
    if root is None:
        raise UnknownFormat("the file is empty. Restore it, or delete it to start a new case")
    if loader.size(root) > MOST_BYTES:
        raise ValueError(f"with its aliases written out, it would be over {MOST_BYTES:,} bytes")
    typed = _handwriting(loader, root)
    top = loader.construct_document(root)
    if not isinstance(top, dict) or top.pop("format", None) != FORMAT:
        raise UnknownFormat(f'this is not a case file: it lacks "format: {FORMAT}"')
    version = str(top.pop("version", ""))
    if not version.isdecimal():
        raise ValueError("its version is missing, or is not a whole number")
    if int(version) > NEWEST_VERSION:
        problem = f"this case has format version {version}, and this tickscope reads up to {NEWEST_VERSION}"
        raise UnknownFormat(f"{problem}. Upgrade tickscope to open it")
    document = DOCUMENT.validate_python(top)
    for place, value in _values(document).items():
        if place in typed:
            typed[place].value = value
    return document, typed


def _keys(mapping: yaml.Node, note_id: str = "") -> Iterator[tuple[Place, yaml.Node, yaml.Node]]:
    """The top-level keys and the notes' keys, each with its value, in the file's order. Damage is passed over."""
    for key, value in mapping.value if isinstance(mapping, yaml.MappingNode) else ():
        yield (note_id, str(key.value)), key, value
        if not note_id and key.value == "notes" and isinstance(value, yaml.SequenceNode):
            for note in value.value:
                pairs = note.value if isinstance(note, yaml.MappingNode) else ()
                yield from _keys(note, next((str(given.value) for name, given in pairs if name.value == "id"), "?"))


def _handwriting(loader: _Loader, root: yaml.Node) -> dict[Place, Handwriting]:
    """Find each comment's key. A number sign in a title or a text is given back to that value's node."""
    text, keys = loader.text, list(_keys(root))
    hands = [Handwriting() for _ in range(len(keys) + 1)]
    not_comments = set()
    for ((_, name), key, value), hand in zip(keys, hands, strict=False):
        end = value.end_mark.index
        unquoted = isinstance(value, yaml.ScalarNode) and value.style is None
        if name in ("title", "text") and unquoted and (rest := _NUMBER_SIGN.match(text, end)):
            not_comments.add(end)
            value.value, end = (value.value + rest[0]).strip(), rest.end()
        if key.start_mark.line == value.end_mark.line and name != "notes" and loader.lines_stand_alone:
            hand.line = f"{name}: {text[value.start_mark.index : end].strip()}"
    starts = [key.start_mark.index for _, key, _ in keys]
    for (_, gap_start), (gap_end, _) in pairwise([(0, 0), *loader.scalars, (len(text), 0)]):
        for comment in _COMMENT.finditer(text, gap_start, gap_end):
            if comment.start() in not_comments:
                continue
            below = bisect(starts, comment.start())
            if below and text.find("\n", starts[below - 1], comment.start()) < 0:
                hands[below - 1].beside = comment[0]
            else:
                hands[below].above.append(comment[0].strip())
    return dict(zip([*(place for place, _, _ in keys), _END], hands, strict=True))


def _values(document: Document) -> dict[Place, object]:
    """Every key to write. The fingerprint goes last, so that a file that was cut short is seen to be damaged."""
    head = {"format": FORMAT, "version": document.version, "title": document.title}
    values: dict[Place, object] = {("", name): value for name, value in head.items()}
    values["", "notes"] = None if document.notes else ()
    for note in document.notes:
        values |= {(note.id, name): value for name, value in stated(note).items()}
    if document.superseded:
        values["", "superseded"] = document.superseded
    return values | {("", "data"): document.data}


def write(document: Document, typed: dict[Place, Handwriting]) -> str:
    """The text of a file, with every comment in `typed` and the lines whose values have not changed."""
    values = _values(document)
    comments: dict[Place, list[str]] = {}
    as_typed: dict[Place, str] = {}
    homeless: list[str] = []  # the comments of keys that are gone, which move down to the next key
    for place, hand in typed.items():
        homeless += hand.above
        if hand.line and place in values and values[place] == hand.value:
            as_typed[place] = f"{hand.line}{hand.beside}\n"
        elif hand.beside:
            homeless.append(hand.beside.strip())
        if place in values or place == _END:
            comments[place], homeless = homeless, []
    parts = []
    for place, value in values.items():
        note_id, name = place
        indent = "  " if note_id and name != "id" else ""
        parts += [f"{indent}{comment}\n" for comment in comments.get(place, ())]
        if place in as_typed:
            parts.append(("- " if name == "id" else indent) + as_typed[place])
        elif name == "superseded":
            parts += ["superseded:\n", *(f"  '{digest}': '{was}'\n" for digest, was in document.superseded.items())]
        else:
            parts.append(_key_text(name, value, in_note=bool(note_id)))
    return "".join(parts) + "".join(f"{comment}\n" for comment in comments.get(_END, ()))


@lru_cache(maxsize=65_536, typed=True)
def _key_text(name: str, value: object, in_note: bool) -> str:
    """One key and its value. These are remembered, since a save changes few of them."""
    if value is None:
        return f"{name}:\n"
    entry = [{name: value}] if in_note else {name: value}
    text = yaml.dump(entry, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf)
    if in_note and name != "id":
        text = "  " + text.removeprefix("- ")
    # Text that ends in blank lines makes PyYAML close the document, and this is only a part of one.
    return text.removesuffix("...\n") if text.endswith("\n...\n") else text


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def text(self, text: str) -> yaml.Node:
        style = None
        if re.search("[\x85\u2028\u2029]", text):
            style = '"'  # Unicode's other line breaks survive only when escaped
        elif "\n" in text:
            style = "|"
        elif text[:1].isdigit():
            style = "'"  # or other YAML readers would take a time or a symbol for a number
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def one_line_mapping(self, anchor: Anchor) -> yaml.Node:
        return self.represent_mapping("tag:yaml.org,2002:map", stated(anchor), flow_style=True)

    def one_line_list(self, values: tuple[object, ...]) -> yaml.Node:
        return self.represent_sequence("tag:yaml.org,2002:seq", values, flow_style=True)


_Dumper.add_representer(str, _Dumper.text)
_Dumper.add_representer(tuple, _Dumper.one_line_list)
_Dumper.add_representer(Anchor, _Dumper.one_line_mapping)
_Dumper.add_representer(Fingerprint, lambda dumper, data: dumper.represent_dict(stated(data)))
