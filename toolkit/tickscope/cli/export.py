"""`tickscope export`."""

import sys
from pathlib import Path
from typing import Any, Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, OneDay, one_day_options


@click.command()
@one_day_options
@click.argument("case", type=PATH)
@click.argument("output", type=PATH)
@click.option(
    "--start", metavar="TIME", help="The start of the window, such as 10:30. By default a little before the notes."
)
@click.option("--end", metavar="TIME", help="The end of the window. By default a little after the notes.")
@click.option("--seconds", type=float, help="How long a film plays between its stops at the notes.")
@click.option("--overwrite", is_flag=True, help="Replace OUTPUT even if it is not an earlier export.")
def export(
    source: str | list[str],
    case: Path,
    output: Path,
    start: str | None,
    end: str | None,
    seconds: float | None,
    overwrite: bool,
    **which: Unpack[OneDay],
) -> Exit:
    """Write a case study as a page that plays offline, a report, a picture or a film.

    SOURCE is a folder, an archive, a store or files. CASE is the case file. OUTPUT ends in .html, .pdf, .png, .mp4 or
    .gif.
    """
    study = tickscope.load(source, **which).case(case, create=False)
    pace: dict[str, Any] = {} if seconds is None else {"seconds": seconds}
    try:
        print(study.export(output, start, end, overwrite=overwrite, progress=sys.stderr.isatty(), **pace))
    except ImportError as error:  # an optional library is missing, and the message says how to install it
        raise OSError(str(error)) from error
    return Exit.SOUND
