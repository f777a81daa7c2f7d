"""`tickscope convert`."""

import sys
from pathlib import Path
from typing import Unpack

import click

import tickscope
from tickscope.cli.common import PATH, Exit, ManyDays, many_days_options, printing_failures
from tickscope.cli.wording import command, option
from tickscope.language import COMMA, Message, Terms, joined

_STATUSES = Terms(added="新增", unchanged="未变", replaced="覆盖", failed="失败")
_STATUS = Message("{count:,} {status}", "{status} {count:,} 份")
_GAPS = Message(" {count:,} have gaps in their channel.", "其中 {count:,} 份所在的通道有序号缺失。")
_DONE = Message(
    "{store}: {statuses}; {events:,} events, {snapshots:,} snapshots.{gaps}",
    "{store}：{statuses}；共 {events:,} 条逐笔记录、{snapshots:,} 个快照。{gaps}",
)


@command(
    "把行情文件一次性转入 Parquet 数据仓库。\n\n"
    "SOURCE 是文件夹、压缩包或若干文件。\n\n"
    "STORE 是新的或空的文件夹，或已有的数据仓库。再次运行即可续转。\n\n"
    "退出码：0 正常，1 部分数据失败，2 无法读取。",
)
@many_days_options
@click.argument("store", type=PATH)
@option("--overwrite", is_flag=True, help=Message("Replace days that the store holds.", "覆盖数据仓库中已有的数据。"))
def convert(source: str | list[str], store: Path, overwrite: bool, **which: Unpack[ManyDays]) -> Exit:
    """Read vendor files once into a Parquet store.

    SOURCE is a folder, an archive or files. STORE is a new or empty folder, or a store to add to. Run it again to
    resume. Exits with 0 when all is well, 1 when some days failed and 2 on unreadable input.
    """
    bar = sys.stderr.isatty()
    done = printing_failures(lambda: tickscope.convert(source, store, overwrite=overwrite, progress=bar, **which))
    counts = done["status"].value_counts().items()
    statuses = joined((_STATUS(count=count, status=_STATUSES(status)) for status, count in counts), COMMA)
    gaps = _GAPS(count=count) if (count := (done["gaps"] > 0).sum()) else ""
    rows = {name: done[name].sum() for name in ("events", "snapshots")}
    print(_DONE(store=store, statuses=statuses, gaps=gaps, **rows))
    return Exit.SOUND if done.failed.empty else Exit.ERRORS
