"""The error that bad input raises."""


class DataError(ValueError):
    """The input cannot be used. The message says where and what to do; `file`, `line` and `column` say where."""

    def __init__(
        self, message: str, file: str | None = None, line: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.message}" if place else self.message

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, since the fault is in the data and not in our frames."""
        return [f"\x1b[31m{type(self).__name__}\x1b[0m: {self}"]
