"""The `tickscope` command. Each subcommand is a thin call of the Python API."""

import argparse
import io
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tickscope
from tickscope.batch_commands import add_commands

SOUND, ERRORS, UNREADABLE = 0, 1, 2


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit with 0 when all is well, 1 when the data has errors, and 2 when the input cannot be used."""
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and options.run is not _lab:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.rest = rest
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(options.run(options))
    except (ValueError, OSError) as error:
        print(f"tickscope: {error}", file=sys.stderr)
        return UNREADABLE


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("tickscope", description="Rebuild, check and play limit order books.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(run: Any, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        added = commands.add_parser(run.__name__[1:], help=run.__doc__, description=run.__doc__, parents=parents)
        added.set_defaults(run=run)
        return added

    one_day = argparse.ArgumentParser(add_help=False)
    one_day.add_argument("path", nargs="+", help="a folder, archive, store or files")
    one_day.add_argument("--symbol", help="needed where the files hold several")
    one_day.add_argument("--date", help="needed where the files hold several, or a rule depends on it")
    one_day.add_argument("--encoding", help="overrides the layout's")

    lab = command(_lab)
    lab.add_argument("folder", nargs="?", default="tickscope-notebooks", type=Path, help="default: %(default)s")
    check = command(_check, one_day)
    check.add_argument("--json", action="store_true", help="print JSON")
    check.add_argument("--tolerance", type=int, default=0, metavar="SHARES", help="by which a level may differ")
    check.add_argument("--on-fault", choices=("repair", "mark"), default="repair", help="default: %(default)s")
    check.add_argument("--baseline", type=Path, metavar="FILE", help="also fail if the day differs from this baseline")
    export = command(_export, one_day)
    export.add_argument("case", type=Path, help="the case file")
    export.add_argument("page", type=Path, help="the HTML file to write")
    add_commands(commands)
    return parser


def _load(options: argparse.Namespace, **more: Any) -> Any:
    source = options.path if len(options.path) > 1 else options.path[0]
    return tickscope.load(source, symbol=options.symbol, date=options.date, encoding=options.encoding, **more)


def _lab(options: argparse.Namespace) -> int:
    """Copy the course's notebooks into a folder and open JupyterLab there. Other options go to JupyterLab."""
    from tickscope.lab import open_lab

    return open_lab(options.folder, options.rest)


def _check(options: argparse.Namespace) -> int:
    """Print a day's health and findings. Exits with 0 when it is sound, 1 on errors and 2 on unreadable input."""
    day = _load(options, on_fault=options.on_fault)
    report, verified = day.check(options.tolerance), None if options.baseline is None else day.verify(options.baseline)
    if options.json:
        print(json.dumps(report.to_dict() | ({} if verified is None else {"changed": verified.changed}), indent=2))
    else:
        print(report.text(most=None), *([] if verified is None else [verified]), sep="\n\n")
    return SOUND if report.ok and (verified is None or verified.ok) else ERRORS


def _export(options: argparse.Namespace) -> int:
    """Write a case study as one HTML file that plays offline."""
    print(_load(options).case(options.case, create=False).export(options.page))
    return SOUND
