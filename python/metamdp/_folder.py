"""Folders that belong to a Python object."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


class Folder:
    """The folder at `path`, or else a private one that goes when this object does. It pickles with its files."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.is_temporary = path is None
        self.path = Path(tempfile.mkdtemp(prefix="metamdp-") if path is None else path).absolute()
        if self.is_temporary:
            weakref.finalize(self, _remove, self.path, os.getpid())

    def __reduce__(self) -> tuple[Any, ...]:
        files = (path for path in self.path.rglob("*") if path.is_file())
        return holding, ({path.relative_to(self.path).as_posix(): path.read_bytes() for path in files},)


def holding(files: dict[str, bytes]) -> Folder:
    """A private folder with these files."""
    folder = Folder()
    for name, content in files.items():
        (folder.path / name).parent.mkdir(parents=True, exist_ok=True)
        (folder.path / name).write_bytes(content)
    return folder


def stamp(path: Path) -> tuple[int, int] | None:
    """What tells that a file has been written since; `None` if there is no file."""
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.is_file() else None


def _remove(path: Path, owner: int) -> None:
    # A forked worker must leave its parent's files alone.
    if os.getpid() == owner:
        shutil.rmtree(path, ignore_errors=True)
