"""What commands give: their JSON by attribute, their text, and the tables and figures that they saved."""

import base64
import html
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from ._call import Call, flags_of
from ._folder import Folder, stamp
from ._frames import read_table
from ._native import InputError, ModelError


class Record:
    """A JSON object. By attribute, an object in it is a record and a list of objects a frame; by key, all is plain."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def __getattr__(self, name: str) -> Any:
        fields = vars(self).get("_fields", {})
        if name not in fields:
            raise AttributeError(f"the result has no {name}; it has {', '.join(fields)}")
        value = fields[name]
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            return pd.json_normalize(value, sep="_")
        return Record(value) if isinstance(value, dict) else value

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __contains__(self, name: object) -> bool:
        return name in self._fields

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._fields]

    def __repr__(self) -> str:
        return repr(self._fields)

    def to_dict(self) -> dict[str, Any]:
        """A copy of what the command prints under `--json`."""
        return dict(json.loads(json.dumps(self._fields)))


@dataclass(frozen=True)
class Figure:
    """A plot, which a notebook shows."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


class Result(Record):
    """A command's result. It prints as the command does."""

    def __init__(self, fields: dict[str, Any], text: str, files: dict[str, bytes] | None = None) -> None:
        super().__init__(fields)
        self._text, self._files = text, files or {}

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tables that the command saves, by name."""
        return {name: read_table(content) for name, content in self._saved(".csv").items()}

    @property
    def figures(self) -> dict[str, Figure]:
        """The figures that the command saves, by name."""
        return {name: Figure(content.decode()) for name, content in self._saved(".svg").items()}

    def _saved(self, suffix: str) -> dict[str, bytes]:
        return {name.removesuffix(suffix): own for name, own in self._files.items() if name.endswith(suffix)}

    def __repr__(self) -> str:
        return self._text or f"<result with {', '.join([*self._fields, *self._files])}>"

    def _repr_html_(self) -> str:
        for page in self._saved(".html").values():
            return f'<iframe sandbox srcdoc="{html.escape(page.decode())}" width="100%" height="700"></iframe>'
        images = (base64.b64encode(content).decode() for content in self._saved(".svg").values())
        figures = "".join(f'<img alt="A figure" src="data:image/svg+xml;base64,{image}">' for image in images)
        return f"<pre>{html.escape(repr(self))}</pre>{figures}"


def run(command: str, /, *arguments: Any, **keywords: Any) -> Result:
    """Runs any command. What it would save goes to `out` if that is given, and is in the result either way."""
    flag, scratch = flags_of(command).get("out"), Folder()
    is_needed = flag and (flag["is_required"] or flag["value"] == "DIR") and command != "merge"
    if flag and is_needed and keywords.get("out") is None:
        refuse_division(keywords)
        keywords["out"] = scratch.path / (command if flag["value"] == "DIR" else f"{command}.csv")
    call, out = Call(command, arguments, keywords), keywords.get("out")
    before = _stamps(out)
    document, text = call.run(tolerate=ModelError if command == "check" else ())
    written = {path: own for path, own in _stamps(out).items() if own != before.get(path)}
    files = {
        (f"{command}.csv" if path == Path(str(out)) else path.relative_to(str(out)).as_posix()): path.read_bytes()
        for path in written
    }
    gone = json.dumps(str(scratch.path), ensure_ascii=False)[:-1]
    try:
        fields = json.loads(re.sub(re.escape(gone) + '[^"]*"', "null", document))
    except json.JSONDecodeError:
        return Result({}, document)
    return Result(fields, without(scratch, text), files)


def without(scratch: Folder, text: str) -> str:
    """`text` less what it says of saving files in a folder that the user never sees."""
    saving = rf"(?:Saved|Open|Wrote|The simulated trials).*{re.escape(str(scratch.path))}.*\n?"
    return re.sub(saving, "", text).strip() if scratch.is_temporary else text


def refuse_division(keywords: dict[str, Any]) -> None:
    if keywords.get("shard") or keywords.get("slurm"):
        raise InputError("`out` is needed to divide a job; name a folder")


def _stamps(out: Any) -> dict[Path, tuple[int, int] | None]:
    if out is None:
        return {}
    paths = sorted([Path(out), *Path(out).glob("*"), *Path(out).glob("*/*")])
    shown = (path for path in paths if path.suffix in (".csv", ".svg", ".html") and path.is_file())
    return {path: stamp(path) for path in shown if not re.fullmatch(r"trials-\d+", path.stem)}
