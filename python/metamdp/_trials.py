"""People's trials, from frames or files."""

import copy
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from ._call import Bundle, Call, flags_of
from ._folder import Folder, stamp
from ._frames import FrameFile, is_frame, read_table
from ._native import InputError
from ._results import Result
from ._watch import Watch

#: Keywords of `read` that do not say how trials are read.
_PASSING = ("out", "subjects", "seed", "threads")


class Trials(Result, Bundle):
    """Trials that were read without a doubt. `datasets` has a row for each data set, with how it was read."""

    def __init__(self, sources: list[Path | FrameFile], keywords: dict[str, Any]) -> None:
        self._sources = sources
        self._keywords = {name: own for name, own in keywords.items() if name not in _PASSING and own is not None}
        files = [*sources, *keywords.get("fixations", [])]
        self._stamps = {path: stamp(path) for path in files if isinstance(path, Path)}
        call = Call("data", sources, keywords)
        document, text = call.run(is_quiet=True)
        fields = json.loads(document)
        for dataset in fields["datasets"]:
            dataset["warnings"] = [call.reword(warning) for warning in dataset["warnings"]]
            dataset["files"] = [call.reword(file) for file in dataset["files"]]
        doubts = [doubt for own in fields["datasets"] for doubt in own["warnings"][::-1][: len(own["doubts"])][::-1]]
        if doubts:
            raise InputError("\n".join(doubts))
        super().__init__(fields, text)
        self._warnings = call.warnings
        Watch()(None, call.warnings, [])

    def to_frame(self) -> pd.DataFrame:
        """The trials in the clean layout: a row a fixation, with items counted from 1."""
        scratch = Folder()
        Call("data", [self], {"out": scratch.path / "clean.csv"}).run()
        return read_table((scratch.path / "clean.csv").read_bytes())

    def _unpack(self, call: Call) -> tuple[list[Any], dict[str, Any]]:
        for path, earlier in self._stamps.items():
            if stamp(path) != earlier:
                raise InputError(f"{path} has changed or gone since it was read; read it again")
        call.known += self._warnings
        return [*self._sources], self._keywords


def read(*data: Any, **keywords: Any) -> Trials:
    """Reads trials from frames (pandas, polars or the like), paths, or a dict of frames by the names of data sets.

    The keywords are those of `data`, such as `fixations`, `rating_columns` and `keep`. A doubt about the reading is
    an `InputError`; `data` shows the reading in spite of it.
    """
    folder, fixations = Folder(), keywords.pop("fixations", None)
    keywords = {name: copy.deepcopy(value) for name, value in keywords.items()}
    if fixations is not None:
        keywords["fixations"] = _sources([fixations], "fixations", Folder())
    return Trials(_sources(data, "frame", folder), keywords)


def _sources(data: Any, stem: str, folder: Folder) -> list[Path | FrameFile]:
    named: list[tuple[Any, Any]] = []
    for part in data:
        several = part if isinstance(part, list | tuple) else [part]
        named += part.items() if isinstance(part, Mapping) else [(None, one) for one in several]
    sources: list[Path | FrameFile] = []
    for number, (name, source) in enumerate(named, 1):
        if is_frame(source):
            name = str(name) if name is not None else stem if len(named) == 1 else f"{stem}_{number}"
            if any(isinstance(own, FrameFile) and own.name.casefold() == name.casefold() for own in sources):
                raise InputError(f"two frames are called {name}; give each a name of its own")
            sources.append(FrameFile(name, folder, source))
        elif isinstance(source, str | os.PathLike) and name is None:
            sources.append(Path(source).absolute())
        else:
            wanted = "a frame or a path" if name is None else "a frame"
            raise InputError(f"data must be {wanted}, but is of the type {type(source).__name__}")
    return sources


def simulate(*data: Any, **keywords: Any) -> Trials:
    """Simulates trials on the ratings of `data` or of a `fit`, or else on made-up ones. `out` saves them too."""
    out = keywords.pop("out", None)
    source = FrameFile("simulated", Folder()) if out is None else Path(out).absolute()
    document, _ = Call("simulate", data, {**keywords, "out": source}).run()
    # Simulated people may well behave in ways that would cast doubt on a real file.
    trials = Trials([source], {"accept": flags_of("data")["accept"]["choices"]})
    trials._fields = {**json.loads(document), **trials._fields}
    return trials
