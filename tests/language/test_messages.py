"""Every message in the package is written in both languages, with the same fields."""

import ast
import re
import string
from pathlib import Path

import jinja2
import pytest

import tickscope
from tickscope.checks.diagnosis.evidence import CAUSES, Fault
from tickscope.checks.report.text import CHECKS
from tickscope.checks.result import KINDS, Check
from tickscope.engine import Precision
from tickscope.language import Message, StoredMessage, translated, using
from tickscope.markets.wording import PHASES, PRECISIONS, UNIT_NAMES
from tickscope.model import Kind, Phase, Unit
from tickscope.views.wording import WORDS

PACKAGE = Path(tickscope.__file__).parent


def in_code():
    for path in PACKAGE.rglob("*.py"):
        if "Message(" in (source := path.read_text(encoding="utf-8")):
            for call in ast.walk(ast.parse(source)):
                kind = getattr(getattr(call, "func", None), "id", None)
                if kind in ("Message", "StoredMessage") and all(isinstance(each, ast.Constant) for each in call.args):
                    yield kind, f"{path.name}:{call.lineno}", *(each.value for each in call.args)


def in_templates():
    for path in (PACKAGE / "views" / "pages").rglob("*.html"):
        for call in jinja2.Environment().parse(path.read_text(encoding="utf-8")).find_all(jinja2.nodes.Call):
            if getattr(call.node, "name", None) == "say":
                yield "say", f"{path.name}:{call.lineno}", *(each.value for each in call.args)


def in_the_player():
    return [("player", key, english, WORDS["zh"][key]) for key, english in WORDS["en"].items()]


@pytest.fixture(scope="module")
def messages():
    return [*in_code(), *in_templates(), *in_the_player()]


def fields(template, plurals=False):
    parts = string.Formatter().parse(template)
    return {name for _, name, spec, _ in parts if name is not None and (plurals or "|" not in spec)}


def words(template):
    return " ".join(literal for literal, *_ in string.Formatter().parse(template))


def problem(english, chinese=None):
    if chinese is None or (re.search("[a-z]+ [a-z]+ [a-z]", words(english)) and not re.search("[一-鿿]", chinese)):
        return "no Chinese"
    if re.search("[a-z]{3}", words(english)) and not chinese:
        return "no Chinese"
    # Chinese has no plural, so it may leave out a number that only chooses between two words.
    if not fields(english) <= fields(chinese) <= fields(english, plurals=True):
        return "fields differ"
    return None if all(name.isidentifier() for name in fields(english)) else "unnamed field"


def test_every_message_has_both_languages_and_the_same_fields(messages):
    assert {kind for kind, *_ in messages} == {"Message", "StoredMessage", "say", "player"}
    assert {place: found for _, place, *texts in messages if (found := problem(*texts))} == {}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["It has no book."], "no Chinese"),
        (["Book", ""], "no Chinese"),
        (["It has no book.", "It has no book."], "no Chinese"),
        (["At {time}", "在 {when}"], "fields differ"),
        (["At {}", "在 {}"], "unnamed field"),
        (["{count:row|rows}", "行"], None),
    ],
)
def test_a_faulty_message_is_noticed(texts, expected):
    assert problem(*texts) == expected


class Number(int):
    """Stands in for a field of any format, such as a count or a date."""

    def __format__(self, spec):
        return str(int(self))


def test_every_stored_message_is_recognised_from_its_english(messages, monkeypatch):
    monkeypatch.setattr(tickscope.language, "_STORED", [])
    stored = [StoredMessage(*texts) for kind, _, *texts in messages if kind == "StoredMessage"]
    for message in stored:
        values = {name: Number(1200 + rank) for rank, name in enumerate(re.findall(r"{(\w+)", message.english))}
        with using("zh"):
            english = message(**values)
            assert str(translated(english)) == Message(message.english, message.chinese)(**values)
        assert str(translated(english)) == english


def test_only_marked_fields_of_a_stored_message_are_translated(monkeypatch):
    monkeypatch.setattr(tickscope.language, "_STORED", [])
    reason, rows = StoredMessage("closed", "已收盘"), StoredMessage("{count:,} rows", "{count:,} 行")
    outer = StoredMessage('"{cell}" {{is}} {why}.', "“{cell}”{why!t}。")
    with using("zh"):
        assert str(translated(outer(cell="closed", why=reason()))) == "“closed”已收盘。"
        assert str(translated(outer(cell="{x}", why=rows(count=1000)))) == "“{x}”1,000 行。"
        assert translated("my own rows") == "my own rows"


def test_every_code_that_a_view_shows_has_its_chinese():
    assert set(CAUSES) == set(Fault) and set(CHECKS) == set(Check) and set(PRECISIONS) == set(Precision)
    assert set(PHASES) == {phase.label for phase in Phase} and set(KINDS) == {kind.name.lower() for kind in Kind}
    assert set(UNIT_NAMES) >= set(Unit)
