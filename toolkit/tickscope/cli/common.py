"""What several commands share: exit codes, options, and the list of failed days."""

import re
import sys
import warnings
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict, TypeVar

import click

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
        for option in reversed(options):
            command = option(command)
        return command

    return add_all


def _split_lists(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str] | None:
    return re.findall(r"[^,，\s]+", " ".join(values)) if values else None


def _one_or_list(_context: click.Context, _argument: click.Parameter, paths: tuple[str, ...]) -> str | list[str]:
    """A store is recognised only as a single path."""
    return paths[0] if len(paths) == 1 else list(paths)


_source = click.argument("source", nargs=-1, required=True, callback=_one_or_list)
_encoding = click.option("--encoding", help="Overrides the layout's.")
one_day_options = _together(
    _source,
    click.option("--symbol", help="Needed where the files hold several."),
    click.option("--date", help="Needed where the files hold several, or a rule depends on it."),
    _encoding,
)
many_days_options = _together(
    _source,
    click.option("--symbol", multiple=True, callback=_split_lists, help="One, or several with commas. By default all."),
    click.option("--date", multiple=True, callback=_split_lists, help="One, or several with commas. By default all."),
    click.option("--start", metavar="DATE", help="The first date wanted."),
    click.option("--end", metavar="DATE", help="The last date wanted."),
    _encoding,
)


def printing_failures(call: Callable[[], "Results"]) -> "Results":
    """Make a call of `convert` or `scan`, and print every failed day in place of the warning that names a few."""
    from tickscope.batch.outcomes import FailedDaysWarning, failures_text

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"[\d,]+ of ", FailedDaysWarning)
        results = call()
    for line in failures_text(results.failed, len(results.failed)):
        print(f"tickscope: {line}", file=sys.stderr)
    return results
