"""Databento's binary files, turned into their CSV form by the vendor's decoder."""

import io
from typing import Any

from tickscope.language import StoredMessage
from tickscope.model import DataError

_NEEDS_DECODER = StoredMessage(
    "DBN files need the vendor's decoder: pip install databento-dbn",
    "读取 DBN 文件需要数据商的解码库：pip install databento-dbn",
)


class DbnAsText(io.RawIOBase):
    """A stream of CSV from a stream of DBN."""

    def __init__(self, stream: Any) -> None:
        try:
            import databento_dbn as dbn
        except ImportError:
            raise DataError(_NEEDS_DECODER()) from None
        self.stream, self.text, self.held, self.error = stream, io.BytesIO(), io.BytesIO(), dbn.DBNError
        self.decoder = dbn.Transcoder(
            self.text, dbn.Encoding("csv"), dbn.Compression("none"), pretty_px=False, pretty_ts=False
        )

    def read(self, size: int = -1) -> bytes:
        while not (text := self.held.read(size)):
            data = self.stream.read(1 << 20)
            if not data:
                if self.decoder.buffer():
                    raise EOFError("it ends inside a record")
                break
            try:
                self.decoder.write(data)
                self.decoder.flush()
            except self.error as error:
                raise OSError(str(error)) from error
            self.held = io.BytesIO(self.text.getvalue())
            self.text.seek(0)
            self.text.truncate()
        return text
