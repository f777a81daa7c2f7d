"""`tickscope convert` and `tickscope scan`."""

import argparse
import re
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import tickscope

_EXITS = "Exits with 0 when all is well, 1 when some days failed{} and 2 on unreadable input."


def add_commands(commands: Any) -> None:
    """Add both commands to the subparsers of the `tickscope` command."""
    convert = _command(commands, "convert", _convert, _EXITS.format(""))
    convert.add_argument("source", nargs="+", help="a folder, archive or files")
    convert.add_argument("store", type=Path, help="a new or empty folder, or a store to add to")
    convert.add_argument("--overwrite", action="store_true", help="replace days that the store holds")

    scan = _command(commands, "scan", _scan, _EXITS.format(" or are not healthy,"))
    scan.add_argument("source", nargs="+", help="a store, or a folder, archive or files")
    scan.add_argument("scan", choices=("dives", "health"), help="what to look for")
    scan.add_argument("-o", "--output", type=Path, metavar="FILE", help=".csv or .parquet; by default CSV is printed")
    scan.add_argument("--overwrite", action="store_true", help="replace the output file")
    scan.add_argument("--drop", type=float, metavar="FRACTION", help="the least fall of a dive; default: 0.015")
    scan.add_argument("--within", metavar="TIME", help="the longest that a dive takes; default: 5min")
    scan.add_argument("--scratch", type=Path, metavar="FOLDER", help="for a passing store, if the source is not one")
    where = scan.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="local processes; default: one for each core")
    where.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")


def _command(commands: Any, name: str, run: Callable[[argparse.Namespace], int], exits: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(name, help=run.__doc__, description=f"{run.__doc__} {exits}")
    parser.set_defaults(run=run)
    several = {"action": "extend", "type": lambda text: re.findall(r"[^,，\s]+", text)}
    for option in ("--symbol", "--date"):
        parser.add_argument(option, **several, help="one, or several with commas; default: all")  # type: ignore[arg-type]
    parser.add_argument("--start", metavar="DATE", help="the first date wanted")
    parser.add_argument("--end", metavar="DATE", help="the last date wanted")
    parser.add_argument("--encoding", help="overrides the layout's")
    return parser


def _call(function: Callable[..., Any], options: argparse.Namespace, *arguments: Any, **more: Any) -> Any:
    """Every failed day is printed, in place of the warning that names a few."""
    from tickscope.batch.outcomes import FailedDaysWarning, failures_text

    source = options.source if len(options.source) > 1 else options.source[0]
    chosen = {name: getattr(options, name) for name in ("symbol", "date", "start", "end", "encoding")}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"[\d,]+ of ", FailedDaysWarning)
        results = function(source, *arguments, progress=sys.stderr.isatty(), **chosen, **more)
    for line in failures_text(results.failed, len(results.failed)):
        print(f"tickscope: {line}", file=sys.stderr)
    return results


def _convert(options: argparse.Namespace) -> int:
    """Read vendor files once into a Parquet store. Run it again to resume."""
    done = _call(tickscope.convert, options, options.store, overwrite=options.overwrite)
    statuses = ", ".join(f"{count:,} {status}" for status, count in done["status"].value_counts().items())
    gaps = f" {count:,} have gaps in their channel." if (count := (done["gaps"] > 0).sum()) else ""
    print(f"{options.store}: {statuses}; {done['events'].sum():,} events, {done['snapshots'].sum():,} snapshots.{gaps}")
    return int(len(done.failed) > 0)


def _scan(options: argparse.Namespace) -> int:
    """List the dives, or the health, of every symbol-day."""
    from tickscope.batch import saving

    rule = {name: value for name in ("drop", "within") if (value := getattr(options, name)) is not None}
    if rule and options.scan != "dives":
        raise ValueError("--drop and --within are for dives.")
    if options.output:
        saving.check_target(options.output, options.overwrite)
    with ExitStack() as stack:
        client = None
        if options.scheduler:
            from distributed import Client

            client = stack.enter_context(Client(options.scheduler))
        where = {"workers": options.workers, "scratch": options.scratch}
        results = _call(tickscope.scan, options, options.scan, client, **where, **rule)
    if options.output:
        print(f"{results.save(options.output, overwrite=options.overwrite)}: {len(results):,} rows.")
    else:
        sys.stdout.write(saving.csv_text(results))
    return int(len(results.failed) > 0 or (options.scan == "health" and not results["ok"].all()))
