"""`tickscope export`."""

import sys
from pathlib import Path
from typing import Any, Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, OneDay, one_day_options
from tickscope.cli.wording import command, option
from tickscope.language import Message


@command(
    "把案例导出为离线网页、报告、图片或视频。\n\n"
    "SOURCE 是文件夹、压缩包、数据仓库或若干文件。CASE 是案例文件。\n\n"
    "OUTPUT 的扩展名为 .html、.pdf、.png、.mp4 或 .gif。",
)
@one_day_options
@click.argument("case", type=PATH)
@click.argument("output", type=PATH)
@option(
    "--start",
    metavar="TIME",
    help=Message(
        "The start of the window, such as 10:30. By default a little before the notes.",
        "区间起点，如 10:30。默认略早于第一条笔记。",
    ),
)
@option(
    "--end",
    metavar="TIME",
    help=Message("The end of the window. By default a little after the notes.", "区间终点。默认略晚于最后一条笔记。"),
)
@option(
    "--seconds",
    type=float,
    help=Message("How long a film plays between its stops at the notes.", "视频的播放秒数，不含在笔记处的停留。"),
)
@option(
    "--overwrite",
    is_flag=True,
    help=Message("Replace OUTPUT even if it is not an earlier export.", "即使 OUTPUT 不是此前导出的文件也覆盖。"),
)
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
