"""Commands and options whose help comes in each language, and the options that choose one."""

import inspect
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, TypeVar

import click

from tickscope.language import LANGUAGES, UNITS, Message, Terms, using

Function = TypeVar("Function", bound=Callable[..., int])

_CLICKS_OWN = Terms(
    {
        "Usage: ": "用法：",
        "Options:": "选项：",
        "Commands:": "命令：",
        "Error: ": "错误：",
        "[default: ": "[默认：",
        "Show this message and exit.": "显示本帮助并退出。",
        "Missing argument": "缺少参数",
        "Missing command.": "缺少命令。",
        "No such command": "没有这个命令：",
        "No such option": "没有这个选项",
        "Invalid value for": "取值无效：",
        "is not one of": "不在可选值之中：",
        "Choose from:": "可选值：",
        "Did you mean": "是否想输入",
        "requires an argument.": "需要一个值。",
        "is not a valid integer.": "不是整数。",
        "is not a valid float.": "不是数字。",
        "Try '": "可运行 '",
        "' for help.": "' 查看帮助。",
    }
)


def in_our_language(text: str) -> str:
    """A help page or a usage error, with the phrases that Click adds to it put into the chosen language."""
    for phrase in _CLICKS_OWN:
        text = text.replace(phrase, str(_CLICKS_OWN(phrase)))
    return text


class Option(click.Option):
    def __init__(self, names: list[str], help: Message, **settings: Any) -> None:
        super().__init__(names, help=help.english, **settings)
        self._help = help

    def get_help_record(self, context: click.Context) -> tuple[str, str] | None:
        self.help = self._help()
        return super().get_help_record(context)


def _choose(context: click.Context, option: click.Parameter, value: str | None) -> None:
    """The setting lasts until `main` closes its stack, so that it holds for errors too."""
    context.ensure_object(ExitStack).enter_context(using(**{str(option.name): value}))


_LANGUAGE = Message(
    "Of all that is written for people. By default TICKSCOPE_LANGUAGE, or en.",
    "界面语言。默认取 TICKSCOPE_LANGUAGE，未设置则为 en。",
)
_UNITS = Message(
    "Of sizes in sentences. By default TICKSCOPE_UNITS, or shares.",
    "数量单位：股或手。默认取 TICKSCOPE_UNITS，未设置则为股。",
)


class Command(click.Command):
    """Its English help is its function's docstring. It also takes --language and --units."""

    def __init__(self, *arguments: Any, chinese: str, **settings: Any) -> None:
        super().__init__(*arguments, **settings)
        self._help = Message(inspect.cleandoc(self.help or ""), chinese)
        early: dict[str, Any] = {"is_eager": True, "expose_value": False, "callback": _choose}
        self.params.append(Option(["--language"], _LANGUAGE, type=click.Choice(LANGUAGES), **early))
        self.params.append(Option(["--units"], _UNITS, type=click.Choice(UNITS), **early))

    def get_short_help_str(self, limit: int = 45) -> str:
        self.help = self._help()
        return super().get_short_help_str(limit)

    def get_help(self, context: click.Context) -> str:
        self.help = self._help()
        return in_our_language(super().get_help(context))


class Group(Command, click.Group):
    pass


def command(chinese: str, **settings: Any) -> Callable[[Callable[..., int]], Command]:
    return click.command(cls=Command, chinese=chinese, **settings)


def option(*names: str, help: Message, **settings: Any) -> Callable[[Function], Function]:
    return click.option(*names, cls=Option, help=help, **settings)
