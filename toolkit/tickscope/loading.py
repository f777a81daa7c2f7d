"""`load`: from what a researcher was sent to a day."""

from os import PathLike

from tickscope.batch import store
from tickscope.day import Day
from tickscope.engine import OnFault
from tickscope.readers import AnyDate, AnyLayout, AnySource, read_feed


def load(
    source: AnySource,
    *,
    symbol: str | int | None = None,
    date: AnyDate = None,
    layout: AnyLayout = None,
    encoding: str | None = None,
    on_fault: OnFault = "repair",
    progress: bool = True,
) -> Day:
    """Read one symbol's day and rebuild its book. Files are recognised by their headers and streamed.

    source: a folder, an archive, a file, a DataFrame, a list of these, or a store made by `convert`.
    symbol: needed where there are several, in any usual spelling: 600519, "600519.SH", "sh600519".
    date: chooses among several days, or gives one to files that have none.
    layout: a `Layout`, or a list of them, for in-house files.
    encoding: overrides the layout's.
    on_fault: what to do where the rebuild disagrees with a snapshot: "repair" the book, only "mark" it, or "raise".
    progress: whether a long load shows a bar.

    Bad input raises `DataError`, which names the file, line and column.
    """
    if isinstance(source, str | PathLike) and store.is_store(source):
        return Day(store.read_feed(source, symbol, date), on_fault)
    feed = read_feed(source, symbol=symbol, date=date, layout=layout, encoding=encoding, progress=progress)
    return Day(feed, on_fault)
