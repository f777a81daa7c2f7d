"""What `scan` and `convert` return: a DataFrame that remembers its days, and those that failed."""

import html
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import pandas as pd

from tickscope.batch import saving
from tickscope.batch.outcomes import failures_table, failures_text

if TYPE_CHECKING:
    from tickscope.views.results_browser import ResultsBrowser


class _Run(NamedTuple):
    failed: pd.DataFrame
    days: int
    opener: Callable[..., Any] | None


class Results(pd.DataFrame):
    """A DataFrame whose rows open their days: see `browse`, `day`, `save` and `failed`. So do its sorts and slices."""

    _metadata: ClassVar[list[str]] = ["_run"]
    _run = _Run(failures_table({}), 0, None)

    @property
    def _constructor(self) -> type["Results"]:
        return Results

    @classmethod
    def of(cls, table: pd.DataFrame, failed: pd.DataFrame, days: int, opener: Callable[..., Any]) -> "Results":
        """`opener(symbol=, date=)` loads a day."""
        results = cls(table)
        results._run = _Run(failed, days, opener)
        return results

    def __finalize__(self, other: Any, method: str | None = None, **options: Any) -> "Results":
        """Joining and merging keep every failure, and the source where all parts have the same."""
        super().__finalize__(other, method, **options)
        parts = [part._run for part in getattr(other, "input_objs", ()) if isinstance(part, Results)]
        if runs := list({id(run): run for run in parts}.values()):
            opener = runs[0].opener if len({repr(run.opener) for run in runs}) == 1 else None
            failed = pd.concat([run.failed for run in runs], ignore_index=True)
            self._run = runs[0] if len(runs) == 1 else _Run(failed, sum(run.days for run in runs), opener)
        return self

    @property
    def failed(self) -> pd.DataFrame:
        """The days that gave no result: `symbol`, `date`, `cause`, and a `traceback` where code raised."""
        return self._run.failed.copy(deep=False)

    def day(self, row: Any) -> Any:
        """Load the day of a row, or of the row with this label."""
        if self._run.opener is None or not {"symbol", "date"} <= set(self.columns):
            raise ValueError("To open their days, rows need their symbol and date columns, and one source.")
        row = row if isinstance(row, pd.Series) or hasattr(row, "_fields") else self.loc[row]
        symbol, date = (None if pd.isna(value) else value for value in (row.symbol, row.date))
        return self._run.opener(symbol=None if symbol == "UNNAMED" else symbol, date=date)

    def browse(self, rows: int = 10, **player: Any) -> "ResultsBrowser":
        """A sortable table, `rows` to a page. A click on a row opens the player on its symbol, date and moment.

        The moment is the row's `time` or `start`, or the time that was clicked. Other arguments go to `day.player`.
        """
        from tickscope.views.results_browser import ResultsBrowser

        return ResultsBrowser(self, rows, player)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Path:
        """Write a .parquet file, or a .csv whose text stays text in a spreadsheet."""
        return saving.save(self, path, overwrite)

    def _alarm(self) -> list[str]:
        failed = self._run.failed
        return [f"{len(failed):,} of {self._run.days:,} days failed:", *failures_text(failed)] if len(failed) else []

    def __repr__(self) -> str:
        return "\n".join(filter(None, [super().__repr__(), "\n  ".join(self._alarm())]))

    def _repr_html_(self) -> str | None:
        table, alarm = super()._repr_html_(), "<br>".join(map(html.escape, self._alarm()))
        style = "margin:4px 0;padding:6px 10px;border-left:3px solid #b0127a;background:rgba(176,18,122,.08)"
        return (
            f'<div role="alert" class="tex2jax_ignore" style="{style}">{alarm}</div>{table}'
            if table and alarm
            else table
        )
