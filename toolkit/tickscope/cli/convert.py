"""`tickscope convert`."""

import sys
from pathlib import Path
from typing import Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, ManyDays, many_days_options, printing_failures


@click.command()
@many_days_options
@click.argument("store", type=PATH)
@click.option("--overwrite", is_flag=True, help="Replace days that the store holds.")
def convert(source: str | list[str], store: Path, overwrite: bool, **which: Unpack[ManyDays]) -> Exit:
    """Read vendor files once into a Parquet store.

    SOURCE is a folder, an archive or files. STORE is a new or empty folder, or a store to add to. Run it again to
    resume. Exits with 0 when all is well, 1 when some days failed and 2 on unreadable input.
    """
    bar = sys.stderr.isatty()
    done = printing_failures(lambda: tickscope.convert(source, store, overwrite=overwrite, progress=bar, **which))
    statuses = ", ".join(f"{count:,} {status}" for status, count in done["status"].value_counts().items())
    gaps = f" {count:,} have gaps in their channel." if (count := (done["gaps"] > 0).sum()) else ""
    print(f"{store}: {statuses}; {done['events'].sum():,} events, {done['snapshots'].sum():,} snapshots.{gaps}")
    return Exit.SOUND if done.failed.empty else Exit.ERRORS
