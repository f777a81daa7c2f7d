"""`tickscope check`."""

import json
from pathlib import Path
from typing import Literal, Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, OneDay, one_day_options
from tickscope.cli.wording import command, option
from tickscope.language import Message


@command(
    "输出一天数据的健康状况和发现的问题。\n\n"
    "SOURCE 是文件夹、压缩包、数据仓库或若干文件。\n\n"
    "退出码：0 正常，1 有错误，2 无法读取。",
)
@one_day_options
@option("--json", "as_json", is_flag=True, help=Message("Print JSON.", "输出 JSON。"))
@option(
    "--tolerance", default=0, metavar="SIZE", help=Message("By how much a level may differ.", "每一档允许的数量误差。")
)
@option(
    "--on-fault",
    type=click.Choice(["repair", "mark"]),
    default="repair",
    help=Message("What follows a mismatch.", "与快照不符时的处理方式。"),
)
@option(
    "--baseline",
    type=PATH,
    metavar="FILE",
    help=Message("Also fail if the day differs from this baseline.", "与该基线不一致时也算未通过。"),
)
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
