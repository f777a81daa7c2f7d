"""What `scan` and `convert` return: a DataFrame that remembers its days, and those that failed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import pandas as pd

from tickscope.batch import saving
from tickscope.batch.outcomes import failures_table, failures_text
from tickscope.files import AnyPath
from tickscope.views.pages import render

if TYPE_CHECKING:
    from tickscope.day import Day
    from tickscope.views.results.browser import ResultsBrowser


class Run(NamedTuple):
    """What a table of results remembers of the call that made it."""

    failed: pd.DataFrame
    day_count: int
    """How many days were asked for, the failed ones included."""
    load: Callable[..., "Day"] | None
    """`load(symbol=, date=)` opens a day of the source. None once rows from several sources are joined."""


class Results(pd.DataFrame):
    """A DataFrame whose rows open their days: see `browse`, `day`, `save` and `failed`. So do its sorts and slices."""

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
            self._run = Run(failed, sum(run.day_count for run in runs), runs[0].load if one_source else None)
        return self

    @property
    def failed(self) -> pd.DataFrame:
        """The days that gave no result: `symbol`, `date`, `cause`, and a `traceback` where code raised."""
        return self._run.failed.copy()

    def day(self, row: "pd.Series | NamedTuple | int | str") -> "Day":
        """Load the day of a row, or of the row with this label."""
        if self._run.load is None or not {"symbol", "date"} <= set(self.columns):
            raise ValueError("To open their days, rows need their symbol and date columns, and one source.")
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

    def save(self, path: AnyPath, *, overwrite: bool = False) -> Path:
        """Write a .parquet file, or a .csv whose text stays text in a spreadsheet."""
        return saving.save(self, path, overwrite)

    def _failure_lines(self) -> list[str]:
        failed = self._run.failed
        if failed.empty:
            return []
        return [f"{len(failed):,} of {self._run.day_count:,} days failed:", *failures_text(failed)]

    def __repr__(self) -> str:
        return "\n".join(filter(None, [super().__repr__(), "\n  ".join(self._failure_lines())]))

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()  # type: ignore[misc]  # absent from pandas-stubs
        return table and str(render("results/table.html", table=table, failures=self._failure_lines()))
