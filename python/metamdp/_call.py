"""A command of the library, from Python's arguments. Its grammar says how each keyword is spelled as a flag."""

import difflib
import json
import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from keyword import iskeyword
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._folder import Folder
from ._frames import FrameFile, is_frame
from ._native import InputError, ModelError
from ._watch import Watch

# With -m, a folder named metamdp where the job starts would hide the package.
_START = "import sys; sys.path = list(filter(None, sys.path)); from metamdp.__main__ import main; sys.exit(main())"
_native.set_program([sys.executable, "-c", _START])

Flags = dict[str, dict[str, Any]]


class Argument:
    """Stands for one word of a command, such as the path of a file."""

    def _word(self, call: "Call") -> str:
        raise NotImplementedError


class Bundle:
    """Stands for several arguments and keywords."""

    def _unpack(self, call: "Call") -> tuple[list[Any], dict[str, Any]]:
        raise NotImplementedError


@cache
def built_in_commands() -> dict[str, Flags]:
    return _commands([])


def _commands(families: list[Any]) -> dict[str, Flags]:
    commands = json.loads(_native.commands(families))
    return {name: {_keyword(long): {**own[long], "long": long} for long in own} for name, own in commands.items()}


def _keyword(long: str) -> str:
    return long.replace("-", "_") + "_" * iskeyword(long)


def flags_of(command: str, families: Iterable[Any] = ()) -> Flags:
    """The flags of `command` by keyword, and its bare arguments under the empty one."""
    commands = _commands(list(families)) if families else built_in_commands()
    if command not in commands:
        raise InputError(f"there is no command {command!r}; there are {', '.join(commands)}")
    return {name: flag for name, flag in commands[command].items() if name != "json"}


def keywords(command: str) -> pd.DataFrame:
    """Every keyword of a command, with its meaning, and any default and choices."""
    flags = {name: flag for name, flag in flags_of(command).items() if name}
    table = pd.DataFrame.from_dict(flags, orient="index")[["meaning", "default", "choices"]].rename_axis("keyword")
    return table.assign(meaning=table["meaning"].map(Call(command, [], {}).reword))


class Call:
    """One run of a command. It holds the files that its arguments stand for."""

    def __init__(self, command: str, bare: Iterable[Any], keywords: Mapping[str, Any]) -> None:
        self.command = command
        self.families: list[Any] = []
        self.frames: list[FrameFile] = []
        #: What results and messages call some paths.
        self.names: dict[str, str] = {}
        #: Warnings that the user has had already, and then those of this run.
        self.known: list[str] = []
        self.warnings: list[str] = []

        arguments, given = self._unpacked(bare, keywords)
        self._bare = [_text(word) for argument in arguments for word in _listed(self._plain(argument, "frame"))]
        self._given = {name: self._plain(value, name) for name, value in given.items()}
        self._flags = flags_of(command, self.families)

    def _unpacked(self, bare: Iterable[Any], keywords: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        given = {name: value for name, value in keywords.items() if value is not None}
        arguments: list[Any] = []
        settled: list[dict[str, Any]] = []
        for argument in (one for several in bare for one in _listed(several)):
            own, settings = argument._unpack(self) if isinstance(argument, Bundle) else ([argument], {})
            arguments += own
            settled.append(settings)
        if any(repr(settings) != repr(settled[0]) for settings in settled):
            raise InputError("the trials were read in different ways; give each one's `to_frame()` instead")
        for name, value in (settled[0] if settled else {}).items():
            if name in given and name not in ("keep", "accept"):
                raise InputError(f"`{name}` was given to `read` or `model` already; give it once")
            given[name] = [*_listed(value), *_listed(given[name])] if name in given else value
        return arguments, given

    def _plain(self, value: Any, name: str) -> Any:
        """`value` with a word in place of each object that stands for one, and lists in place of arrays."""
        if is_frame(value):
            taken = sum(frame.name.startswith(name) for frame in self.frames)
            value = FrameFile(f"{name}_{taken + 1}" if taken else name, Folder(), value)
        if isinstance(value, FrameFile):
            self.frames.append(value)
            return str(value.path)
        if isinstance(value, Argument):
            return value._word(self)
        if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
            return value.tolist()
        if isinstance(value, Mapping):
            return {key: self._plain(own, name) for key, own in value.items()}
        if isinstance(value, list | tuple | range):
            parts = [self._plain(own, name) for own in value]
            return tuple(parts) if isinstance(value, tuple) else parts
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        if not isinstance(value, str | int | float):
            wanted = "data must be a frame, trials or a path" if name == "frame" else f"`{name}` must be a plain value"
            raise InputError(f"{wanted}, but is of the type {type(value).__name__}")
        return value

    def flag_words(self) -> list[str]:
        return [word for name, value in self._given.items() for word in self._spell(name, value)]

    def _spell(self, name: str, value: Any) -> list[str]:
        if not name or name not in self._flags:
            near = "".join(f"; did you mean `{own}`?" for own in difflib.get_close_matches(name, self._flags, 1))
            raise InputError(f"{self.command} has no keyword `{name}`{near or f'; see keywords({self.command!r})'}")
        flag = self._flags[name]
        start = f"--{flag['long']}"
        if flag["is_switch"]:
            if not isinstance(value, bool):
                raise InputError(f"`{name}` must be True or False, but is {value!r}")
            return [start] * value
        if isinstance(value, Mapping):
            between = {key: ":" if isinstance(own, tuple) or name == "range" else "," for key, own in value.items()}
            return [f"{start}={key}={_text(own, between[key])}" for key, own in value.items()]
        is_nested = any(isinstance(own, list | tuple) for own in _listed(value))
        if is_nested or (flag["is_repeatable"] and not flag["has_commas"]):
            return [f"{start}={_text(own)}" for own in _listed(value)]
        return [f"{start}={_text(value)}"]

    def run(self, *, tolerate: type[BaseException] | tuple[()] = (), is_quiet: bool = False) -> tuple[str, str]:
        """The command's JSON and its text. An error that is tolerated passes if the command answered first."""
        if self._bare and "" not in self._flags:
            raise InputError(f"{self.command} takes keywords, and at most a model that `model` made")
        if self.families and self._given.get("slurm"):
            raise InputError("`slurm` cannot run a model that is written in Python; use `shard` in your own script")
        words = [self.command, *self.flag_words(), "--", *self._bare]
        with Watch(self.reword, self.known, is_quiet) as watch:
            document, text, error = _native.call(words, self.families, self.names, watch)
        self.warnings = watch.warnings
        if error and not (document and isinstance(error, tolerate)):
            raise self.reworded(error)
        return document, self.reword(text)

    def reworded(self, error: BaseException) -> BaseException:
        return type(error)(self.reword(str(error))) if isinstance(error, InputError | ModelError) else error

    def reword(self, message: str) -> str:
        """A message of the library's, with keywords for flags, and frames and rows for their files and lines."""
        if frames := [frame for frame in self.frames if str(frame.path) in message]:
            message = _with_rows(message, frames)
        for path, name in self.names.items():
            message = message.replace(path, name)

        def keyword(found: re.Match[str]) -> str:
            name = _keyword(found[1] or found[2])
            return f"`{name}`" if name in self._flags else found[0]

        return re.sub(
            r"'--([a-z][a-z-]*)(?: <[^>]*>(?:\.\.\.)?)?'|(?<![\w`-])--([a-z][a-z-]*)(?: <[^>]*>)?", keyword, message
        )


def _with_rows(message: str, frames: list[FrameFile]) -> str:
    """A line is of the file that was named last."""
    by_path = {str(frame.path): frame for frame in frames}
    last: FrameFile | None = None

    def replace(found: re.Match[str]) -> str:
        nonlocal last
        if found["path"]:
            last = by_path.get(found["path"])
            return last.name if last else found[0]
        if last is None:
            return found[0]
        row = last.row(int(found["line"]))
        return f"{found['lead'] or ''}row {row}{found['comma']}" if row >= 0 else ""

    paths = "|".join([*map(re.escape, by_path), r"\.\w+(?=, line \d)"])
    return re.sub(rf"(?P<path>{paths})|(?P<lead>, on )?\bline (?P<line>\d+)(?P<comma>,?)", replace, message)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _text(value: Any, between: str = ",") -> str:
    if isinstance(value, list | tuple):
        return between.join(map(_text, value))
    # So that 1e5 is a count.
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
