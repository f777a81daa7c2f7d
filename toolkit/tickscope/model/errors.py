"""The error that bad input raises."""

from tickscope.language import Message, translated

_IN_FILE = Message("{file}: {message}", "{file}：{message}")
_AT_LINE = Message("{file}, line {line}: {message}", "{file} 第 {line} 行：{message}")
_AT_BARE_LINE = Message("line {line}: {message}", "第 {line} 行：{message}")


class DataError(ValueError):
    """The input cannot be used. The message says where and what to do; `file`, `line` and `column` say where."""

    def __init__(
        self, message: str, file: str | None = None, line: int | None = None, column: str | None = None
    ) -> None:
        super().__init__(message, file, line, column)
        self.message, self.file, self.line, self.column = message, file, line, column

    def __str__(self) -> str:
        message = translated(self.message)
        if not self.line:
            return _IN_FILE(file=self.file, message=message) if self.file else str(message)
        return (_AT_LINE if self.file else _AT_BARE_LINE)(file=self.file, line=self.line, message=message)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback, since the fault is in the data and not in our frames."""
        return [f"\x1b[31m{type(self).__name__}\x1b[0m: {self}"]
