"""What `scan` and `convert` return: a DataFrame that remembers its days, and those that failed."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import pandas as pd

from tickscope.batch import saving
from tickscope.batch.outcomes import DayResult, failures_table, failures_text, warn_of
from tickscope.engine import Length
from tickscope.files import AnyPath
from tickscope.language import Message
from tickscope.readers import SymbolDay
from tickscope.views.pages import render

if TYPE_CHECKING:
    from distributed import Client

    from tickscope.day import Day
    from tickscope.views.results.browser import ResultsBrowser
    from tickscope.views.results.event_study import EventStudy

_NO_SOURCE = Message(
    "To open their days, rows need their symbol and date columns, and one source.",
    "要打开对应的数据，各行必须有 symbol 和 date 两列，且来自同一个数据来源。",
)
_SOME_FAILED = Message("{count:,} of {total:,} days failed:", "{count:,} 份单日数据（共 {total:,} 份）处理失败：")

_NEEDS_A_SCAN = Message(
    "An event study needs the rows of a scan, with their symbol and date, from one source.",
    "事件研究需要同一数据来源的扫描结果，且各行带有 symbol 和 date。",
)
_NOT_IN_STUDY = Message("failed and are not in the study", "处理失败，未计入事件研究")


class Run(NamedTuple):
    """What a table of results remembers of the call that made it."""

    failed: pd.DataFrame
    day_count: int
    """How many days were asked for, the failed ones included."""
    load: Callable[..., "Day"] | None
    """`load(symbol=, date=)` opens a day of the source. None once rows from several sources are joined."""
    revisit: Callable[..., dict[SymbolDay, DayResult]] | None = None
    """Calls a function on each of some days of a scan's source, in other processes."""


class Results(pd.DataFrame):
    """A DataFrame whose rows open their days: see `browse`, `day`, `event_study`, `save` and `failed`.

    So do its sorts and slices.
    """

    _metadata: ClassVar[list[str]] = ["_run"]  # pandas hands these attributes on to derived tables
    _run = Run(failures_table({}), 0, None)

    @property
    def _constructor(self) -> type["Results"]:
        return Results

    @classmethod
    def _of(cls, table: pd.DataFrame, run: Run) -> "Results":
        results = cls(table)
        results._run = run
        return results

    def __finalize__(self, other: object, method: str | None = None, **options: object) -> "Results":
        """Joining and merging keep every failure, and the source where all parts have the same."""
        super().__finalize__(other, method, **options)  # type: ignore[misc]  # absent from pandas-stubs
        parts = [part for part in getattr(other, "input_objs", ()) if isinstance(part, Results)]
        runs = list({id(part._run): part._run for part in parts}.values())
        if len(runs) == 1:
            self._run = runs[0]
        elif runs:
            one_source = len({repr(run.load) for run in runs}) == 1
            failed = pd.concat([run.failed for run in runs], ignore_index=True)
            source = (runs[0].load, runs[0].revisit) if one_source else (None, None)
            self._run = Run(failed, sum(run.day_count for run in runs), *source)
        return self

    @property
    def failed(self) -> pd.DataFrame:
        """The days that gave no result: `symbol`, `date`, `cause`, and a `traceback` where code raised."""
        return self._run.failed.copy()

    def day(self, row: "pd.Series | NamedTuple | int | str") -> "Day":
        """Load the day of a row, or of the row with this label."""
        if self._run.load is None or not {"symbol", "date"} <= set(self.columns):
            raise ValueError(_NO_SOURCE())
        if hasattr(row, "_asdict"):  # from `itertuples`
            row = pd.Series(row._asdict())
        cells = row if isinstance(row, pd.Series) else self.loc[row]
        symbol, date = (None if pd.isna(cells[name]) else cells[name] for name in ("symbol", "date"))
        return self._run.load(symbol=None if symbol == "UNNAMED" else symbol, date=date)

    def browse(self, rows: int = 10, **player_options: object) -> "ResultsBrowser":
        """A sortable table, `rows` to a page. A click on a row opens the player on its symbol, date and moment.

        The moment is the row's `time` or `start`, or the time that was clicked. Other arguments go to `day.player`.
        """
        from tickscope.views.results.browser import ResultsBrowser

        # Labels in the index are shown as columns, unless they are row numbers or columns already.
        labels_say_more = self.index.names != [None] and set(self.index.names).isdisjoint(self.columns)
        table = self.reset_index(drop=not labels_say_more)
        return ResultsBrowser(table, table.day, self._failure_lines(), rows, player_options)

    def event_study(
        self,
        fn: "Callable[[Day], pd.DataFrame | pd.Series | None] | None" = None,
        *,
        before: Length = "5min",
        after: Length = "10min",
        every: Length | None = None,
        at: str | None = None,
        client: "Client | None" = None,
        workers: int | None = None,
        progress: bool = True,
    ) -> "EventStudy":
        """The average path of price, spread, depth and cancels from `before` these rows until `after` them.

        The result has `mean`, `std`, `count`, `quantile(q)`, each event's own `paths`, and a `figure()`.

        fn: in place of those measures, a function of a day that returns a table with a `time`. Each of its columns of
            numbers is read from its last row at or before each offset.
        every: the step between offsets; by default a round one that gives sixty or more.
        at: the column that holds the events' times, such as "trough"; by default `time` or `start`.
        client, workers: where it runs, as for `scan`; by default with the scan's own `workers`.
        """
        from tickscope.views.results.event_study import study_events

        if self._run.revisit is None or not {"symbol", "date"} <= set(self.columns):
            raise ValueError(_NEEDS_A_SCAN())
        run = partial(self._run.revisit, client=client, workers=workers, progress=progress)
        study = study_events(self, fn, (before, after, every), at, run)
        warn_of(study.failed, len(self[["symbol", "date"]].drop_duplicates()), _NOT_IN_STUDY())
        return study

    def save(self, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Write a .parquet file, or a .csv whose text stays text in a spreadsheet."""
        return saving.save(self, path, overwrite)

    def _failure_lines(self) -> list[str]:
        failed = self._run.failed
        if failed.empty:
            return []
        return [_SOME_FAILED(count=len(failed), total=self._run.day_count), *failures_text(failed)]

    def __repr__(self) -> str:
        return "\n".join(filter(None, [super().__repr__(), "\n  ".join(self._failure_lines())]))

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()  # type: ignore[misc]  # absent from pandas-stubs
        return table and str(render("results/table.html", table=table, failures=self._failure_lines()))
