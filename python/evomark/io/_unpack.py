"""A text file's bytes, through whatever compression its name implies."""

from pathlib import Path
from typing import Any

from pandas.io.common import get_handle, infer_compression  # type: ignore[import-not-found]

from evomark.io._cells import line_at
from evomark.io._reading import check_bytes, refuse_binary

MAX_BYTES = 2**35
# Past this, a compressed file is measured before it is held in memory.
_UNMEASURED = 2**30


def read_utf8(path: Path) -> bytes:
    text = path.read_bytes() if infer_compression(path, "infer") is None else _unpacked(path)
    refuse_binary(text)
    if not text.isascii():
        try:
            text.decode()
        except UnicodeDecodeError as error:
            line = line_at(text, error.start)
            raise ValueError(f"line {line} is not UTF-8; save it as UTF-8 text or CSV") from error
    return text


def _unpacked(path: Path) -> bytes:
    with _opened(path) as file:
        text: bytes = file.handle.read(_UNMEASURED)
        size = len(text)
        while piece := file.handle.read(2**24):
            check_bytes(size := size + len(piece), MAX_BYTES, "its content")
    if size > len(text):
        with _opened(path) as file:
            text = file.handle.read(size)
    return text


def _opened(path: Path) -> Any:
    return get_handle(path, "rb", compression="infer", is_text=False)
