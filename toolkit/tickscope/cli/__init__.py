"""The `tickscope` command. Each subcommand is one file, and a thin call of the Python API."""

import io
import sys
from collections.abc import Sequence

import click

from tickscope.cli import check, convert, export, lab, scan
from tickscope.cli.common import Exit

commands = click.Group(
    "tickscope",
    [lab.lab, check.check, export.export, convert.convert, scan.scan],
    help="Rebuild, check and play limit order books.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console can show Chinese
    try:
        return int(commands.main(arguments, "tickscope", standalone_mode=False))
    except click.UsageError as error:
        error.show()
    except (ValueError, OSError) as error:
        print(f"tickscope: {error}", file=sys.stderr)
    except click.Abort:
        return Exit.INTERRUPTED
    return Exit.UNUSABLE_INPUT
