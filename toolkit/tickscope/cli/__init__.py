"""The `tickscope` command. Each subcommand is one file, and a thin call of the Python API."""

import io
import sys
from collections.abc import Sequence
from contextlib import ExitStack

import click

from tickscope.cli import check, convert, export, lab, scan
from tickscope.cli.common import Exit
from tickscope.cli.wording import Group, in_our_language

commands = Group(
    "tickscope",
    [lab.lab, check.check, export.export, convert.convert, scan.scan],
    help="Rebuild, check and play limit order books.",
    chinese="重建、校验并回放限价订单簿。",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    with ExitStack() as chosen_settings:
        try:
            return int(commands.main(arguments, "tickscope", standalone_mode=False, obj=chosen_settings))
        except click.UsageError as error:
            error.show(shown := io.StringIO())
            sys.stderr.write(in_our_language(shown.getvalue()))
        except (ValueError, OSError) as error:
            print(f"tickscope: {error}", file=sys.stderr)
        except click.Abort:
            return Exit.INTERRUPTED
    return Exit.UNUSABLE_INPUT
