"""`tickscope export`."""

from pathlib import Path
from typing import Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, OneDay, one_day_options


@click.command()
@one_day_options
@click.argument("case", type=PATH)
@click.argument("page", type=PATH)
@click.option("--overwrite", is_flag=True, help="Replace PAGE even if it is not an earlier export.")
def export(source: str | list[str], case: Path, page: Path, overwrite: bool, **which: Unpack[OneDay]) -> Exit:
    """Write a case study as one HTML file that plays offline.

    SOURCE is a folder, an archive, a store or files. CASE is the case file, and PAGE the HTML file to write.
    """
    print(tickscope.load(source, **which).case(case, create=False).export(page, overwrite=overwrite))
    return Exit.SOUND
