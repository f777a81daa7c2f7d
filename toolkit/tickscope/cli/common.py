"""What several commands share: exit codes, options, and the list of failed days."""

import re
import sys
import warnings
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar

import click

from tickscope.cli.wording import option
from tickscope.language import Message

if TYPE_CHECKING:
    from tickscope.scanning import Results

Command = TypeVar("Command", bound=Callable[..., int])
PATH = click.Path(path_type=Path, readable=False)


class Exit(IntEnum):
    SOUND = 0
    ERRORS = 1
    UNUSABLE_INPUT = 2
    INTERRUPTED = 130


class OneDay(TypedDict):
    """The values of `one_day_options`, which are arguments of `load`."""

    symbol: str | None
    date: str | None
    encoding: str | None


class ManyDays(TypedDict):
    """The values of `many_days_options`, which are arguments of `convert` and `scan`."""

    symbol: list[str] | None
    date: list[str] | None
    start: str | None
    end: str | None
    encoding: str | None


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def add_all(command: Command) -> Command:
        for add in reversed(options):
            command = add(command)
        return command

    return add_all


def _split_lists(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return re.findall(r"[^,，\s]+", " ".join(values)) if values else None


def _one_or_list(_context: click.Context, _argument: click.Parameter, paths: tuple[str, ...]) -> str | list[str]:
    """A store is recognised only as a single path."""
    return paths[0] if len(paths) == 1 else list(paths)


_source = click.argument("source", nargs=-1, required=True, callback=_one_or_list)
_encoding = option("--encoding", help=Message("Overrides the layout's.", "文件编码，优先于数据格式的默认值。"))
one_day_options = _together(
    _source,
    option("--symbol", help=Message("Needed where the files hold several.", "证券代码。文件含多只证券时必填。")),
    option(
        "--date",
        help=Message(
            "Needed where the files hold several, or a rule depends on it.", "日期。文件含多天或规则与日期有关时必填。"
        ),
    ),
    _encoding,
)
many_days_options = _together(
    _source,
    option(
        "--symbol",
        multiple=True,
        callback=_split_lists,
        help=Message("One, or several with commas. By default all.", "一个或多个，用逗号分隔。默认为全部。"),
    ),
    option(
        "--date",
        multiple=True,
        callback=_split_lists,
        help=Message("One, or several with commas. By default all.", "一个或多个，用逗号分隔。默认为全部。"),
    ),
    option("--start", metavar="DATE", help=Message("The first date wanted.", "起始日期。")),
    option("--end", metavar="DATE", help=Message("The last date wanted.", "截止日期。")),
    _encoding,
)


def printing_failures(call: Callable[[], "Results"]) -> "Results":
    """Make a call of `convert` or `scan`, and print every failed day in place of the warning that names a few."""
    from tickscope.batch.outcomes import FailedDaysWarning, failures_text

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"[\d,]+ (of |份)", FailedDaysWarning)
        results = call()
    for line in failures_text(results.failed, len(results.failed)):
        print(f"tickscope: {line}", file=sys.stderr)
    return results
