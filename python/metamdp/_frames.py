"""Data frames as the CSV that the library reads and writes, so that a frame and its file give the same trials."""

import io
import re
from pathlib import Path
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._folder import Folder
from ._native import InputError

_ROWS_AT_ONCE = 100_000
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_LINE_END = re.compile(r"\r\n|\r|\n")
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
#: Before 3.1, pandas rounds what it reads unless it is told not to.
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or nw.dependencies.is_into_dataframe(value)


class FrameFile:
    """A private copy of a frame, or else room for one. Its `name` becomes that of its data set."""

    def __init__(self, name: str, folder: Folder, frame: Any = None) -> None:
        if not name or name.startswith(".") or re.search(r"[/\\\0]", name):
            raise InputError(f"a frame cannot be called {name!r}; use a name that a file could have")
        self.name, self._folder = name, folder
        self.path.parent.mkdir(exist_ok=True)
        self._first_lines = None if frame is None else _write(_columns(frame), self.path)

    @property
    def path(self) -> Path:
        # Data sets may be named after their folder, so its name is always the same.
        return self._folder.path / "frames" / f"{self.name}.csv"

    def row(self, line: int) -> int:
        """The position in the frame of what is on a `line` of the file."""
        return line - 2 if self._first_lines is None else int(np.searchsorted(self._first_lines, line, "right")) - 1


def _columns(frame: Any) -> list[tuple[str, Any]]:
    if not isinstance(frame, pd.DataFrame):
        columns = nw.from_native(frame, eager_only=True).iter_columns()
        # As an array, whole numbers beside a missing one would become floats.
        return [(c.name, np.array(c.to_list(), dtype=object) if c.null_count() else c.to_numpy()) for c in columns]
    if frame.columns.nlevels > 1:
        raise InputError("the frame's columns have several levels; give each column one name")
    levels = [(name, at) for at, name in enumerate(frame.index.names) if name is not None and name not in frame]
    index = [(str(name), frame.index.get_level_values(at)) for name, at in levels]
    return [*index, *((str(name), column) for name, column in frame.items())]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cells(name: str, column: Any) -> tuple[NDArray[np.intp], list[str]]:
    """Each row's place in a list of the column's different cells. A missing value is the last."""
    try:
        codes, values = pd.factorize(column)
    except TypeError as cause:
        raise InputError(f"the column {name} holds lists or the like; give each cell one value, or drop it") from cause
    if values.dtype in (np.float64, np.int64):
        return codes, [*map(str, values.tolist()), ""]
    return codes, [*map(_quoted, pd.Index(values).astype(str)), ""]


def _write(columns: list[tuple[str, Any]], path: Path) -> NDArray[np.intp] | None:
    """Writes several times as fast as `to_csv`. Gives the line that each row starts on, if any takes several."""
    if not columns:
        raise InputError("the frame has no columns")
    header = ",".join(_quoted(name) for name, _ in columns)
    coded = [(codes, np.array(cells, dtype=object)) for codes, cells in (_cells(*column) for column in columns)]
    rows, breaks = len(coded[0][0]), 0
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(header + "\n")
        for start in range(0, rows, _ROWS_AT_ONCE):
            part = (cells[codes[start : start + _ROWS_AT_ONCE]].tolist() for codes, cells in coded)
            text = "\n".join(map(",".join, zip(*part, strict=True))) + "\n"
            breaks += text.count("\n") + text.count("\r")
            file.write(text)

    if breaks == rows and not _LINE_END.search(header):
        return None
    lines = np.ones(rows, dtype=np.intp)
    for codes, cells in coded:
        lines += np.array([len(_LINE_END.findall(cell)) for cell in cells])[codes]
    return np.cumsum(lines) - lines + 2 + len(_LINE_END.findall(header))


def read_table(content: bytes) -> pd.DataFrame:
    """A table that the library wrote. Labels such as `007` and `NA` stay text."""
    options: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
    frame: pd.DataFrame = pd.read_csv(io.BytesIO(content), low_memory=False, **_EXACT, **options)
    whole = frame.select_dtypes("integer").columns
    for name, column in pd.read_csv(io.BytesIO(content), usecols=list(whole), dtype=str, **options).items():
        if any(str(int(label)) != label for label in column.unique()):
            frame[name] = column
    return frame
