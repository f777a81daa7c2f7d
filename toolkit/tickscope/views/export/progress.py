"""The progress bar of an export that needs a browser."""

from tqdm.auto import tqdm

from tickscope.language import Message

_EXPORTING = Message("Exporting", "正在导出")


def progress(total: int, shown: bool) -> tqdm:
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}"
    return tqdm(desc=_EXPORTING(), total=total, bar_format=layout, leave=False, disable=not shown)
