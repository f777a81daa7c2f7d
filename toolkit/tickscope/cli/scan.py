"""`tickscope scan`."""

import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Literal, Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, ManyDays, many_days_options, printing_failures


@click.command()
@many_days_options
@click.argument("name", type=click.Choice(["dives", "factors", "health", "patterns"]))
@click.option("-o", "--output", type=PATH, metavar="FILE", help="A .csv or .parquet file. By default CSV is printed.")
@click.option("--overwrite", is_flag=True, help="Replace the output file.")
@click.option("--drop", type=float, metavar="FRACTION", help="The least fall of a dive, such as 0.02.")
@click.option("--within", metavar="TIME", help="The longest that a dive takes, such as 90s.")
@click.option("--scratch", type=PATH, metavar="FOLDER", help="For a temporary store, if the source is not a store.")
@click.option("--workers", type=int, metavar="N", help="Local processes. By default one for each core.")
@click.option("--scheduler", metavar="ADDRESS", help="A Dask cluster to run on, in place of local processes.")
def scan(
    source: str | list[str],
    name: Literal["dives", "factors", "health", "patterns"],
    output: Path | None,
    overwrite: bool,
    drop: float | None,
    within: str | None,
    scratch: Path | None,
    workers: int | None,
    scheduler: str | None,
    **which: Unpack[ManyDays],
) -> Exit:
    """List the dives, the factors, the health or the patterns of every symbol-day.

    SOURCE is a store, or a folder, an archive or files. Exits with 0 when all is well, 1 when some days failed or are
    not healthy, and 2 on unreadable input.
    """
    from tickscope.batch import saving

    rule = {option: value for option, value in (("drop", drop), ("within", within)) if value is not None}
    if rule and name != "dives":
        raise click.UsageError("--drop and --within are for dives.")
    if scheduler and workers is not None:
        raise click.UsageError("Give --workers or --scheduler, not both.")
    if output:
        saving.check_target(output, overwrite)
    with ExitStack() as stack:
        client = None
        if scheduler:
            from distributed import Client

            client = stack.enter_context(Client(scheduler))
        run = partial(tickscope.scan, source, name, client, workers=workers, scratch=scratch, **which)
        results = printing_failures(partial(run, progress=sys.stderr.isatty(), **rule))
    if output:
        print(f"{results.save(output, overwrite=overwrite)}: {len(results):,} rows.")
    else:
        sys.stdout.write(saving.csv_text(results))
    healthy = name != "health" or results["ok"].all()
    return Exit.SOUND if results.failed.empty and healthy else Exit.ERRORS
