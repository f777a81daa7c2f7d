"""`tickscope check`."""

import json
from pathlib import Path
from typing import Literal, Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, OneDay, one_day_options


@click.command()
@one_day_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--tolerance", default=0, metavar="SIZE", help="By how much a level may differ.")
@click.option("--on-fault", type=click.Choice(["repair", "mark"]), default="repair", help="What follows a mismatch.")
@click.option("--baseline", type=PATH, metavar="FILE", help="Also fail if the day differs from this baseline.")
def check(
    source: str | list[str],
    as_json: bool,
    tolerance: int,
    on_fault: Literal["repair", "mark"],
    baseline: Path | None,
    **which: Unpack[OneDay],
) -> Exit:
    """Print a day's health and findings.

    SOURCE is a folder, an archive, a store or files. Exits with 0 when the day is sound, 1 on errors and 2 on
    unreadable input.
    """
    day = tickscope.load(source, on_fault=on_fault, **which)
    report = day.check(tolerance)
    verified = None if baseline is None else day.verify(baseline)
    if as_json:
        changes = {} if verified is None else {"changed": verified.changed}
        print(json.dumps(report.to_dict() | changes, indent=2))
    else:
        print(report.text(most=None))
        if verified is not None:
            print(f"\n{verified}")
    return Exit.SOUND if report.ok and (verified is None or verified.ok) else Exit.ERRORS
