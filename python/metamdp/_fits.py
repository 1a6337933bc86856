"""Fits of a model to people, and their folders."""

import html
import json
import shutil
from pathlib import Path
from typing import Any, Literal, overload

import pandas as pd

from . import _native
from ._call import Argument, Call
from ._extras import require
from ._folder import Folder, PathLike
from ._frames import read_table
from ._native import InputError
from ._results import Result, refuse_division, run, without
from ._tables import Family
from ._trials import Trials, simulate
from ._watch import Watch

_FIGURES = ["mean", "sd", "low", "high"]


def _figures(estimate: dict[str, Any]) -> dict[str, Any]:
    low, high = estimate.get("interval", [float("nan")] * 2)
    first = {"mean": estimate["mean"], "sd": estimate["sd"], "low": low, "high": high}
    return first | {name: value for name, value in estimate.items() if name != "interval"}


def _by_parameter(estimates: dict[str, Any]) -> pd.DataFrame:
    rows = [_figures(estimate) for estimate in estimates.values()]
    return pd.DataFrame(rows, pd.Index(list(estimates), name="parameter"), None if rows else _FIGURES)


class Fit(Result, Argument):
    """A finished fit. Other fields of `metamdp fit --json`, such as `log_likelihood`, are attributes too."""

    def __init__(self, fields: dict[str, Any], text: str, folder: Folder, name: str, family: Family | None) -> None:
        super().__init__(fields, text)
        self._folder, self._name, self._family = folder, name, family

    @property
    def estimates(self) -> pd.DataFrame:
        """A row a parameter: `mean`, `sd`, and the 95% interval from `low` to `high`."""
        return _by_parameter(self["estimates"])

    @property
    def between_subjects(self) -> pd.DataFrame:
        """In a hierarchical fit, the spread of each parameter between subjects, on its scale."""
        return _by_parameter(self._fields.get("between_subjects", {}))

    @property
    def effects(self) -> pd.DataFrame:
        """A row for each parameter and level that it varies by: its difference from the `reference` level."""
        labels = ["parameter", "column", "level", "reference"]
        rows = [{name: own[name] for name in labels} | _figures(own["difference"]) for own in self["effects"]]
        return pd.DataFrame(rows, columns=None if rows else labels + _FIGURES)

    @property
    def groups(self) -> pd.DataFrame:
        """A row for each subject or group, with its own estimates and scores."""
        return self._table("estimates")

    @property
    def draws(self) -> pd.DataFrame:
        """A row for each `chain` and `draw` of the posterior."""
        return self._table("draws")

    def _table(self, name: str) -> pd.DataFrame:
        path = self._folder.path / f"{name}.csv"
        if not path.is_file():
            raise InputError(
                f"the fit has no {name}.csv. Only a posterior over all subjects has draws; "
                "for a table that was deleted, `resume` the fit"
            )
        return read_table(path.read_bytes())

    def _saved(self, suffix: str) -> dict[str, bytes]:
        return {path.stem: path.read_bytes() for path in sorted(self._folder.path.glob(f"*{suffix}"))}

    def predict(self, *data: Any, **keywords: Any) -> Result:
        """The model beside the people that it was fitted to, or beside other `data`."""
        return run("predict", *data, fit=self, **keywords)

    def likelihood(self, *data: Any, **keywords: Any) -> Result:
        """The model's score on the fitted trials, or on other `data`."""
        return run("likelihood", *data, fit=self, **keywords)

    def simulate(self, *data: Any, **keywords: Any) -> Trials:
        """The model's own trials."""
        return simulate(*data, fit=self, **keywords)

    def beliefs(self, *data: Any, **keywords: Any) -> pd.DataFrame:
        """What the model takes people to have believed, at each step of each trial."""
        return beliefs(*data, fit=self, **keywords)

    def report(self, out: PathLike | None = None, /, *data: Any, **keywords: Any) -> Result:
        """Draws the model beside the people, as a page in the folder `out` or else in the result alone."""
        return run("report", *data, **{"fit": self, "out": out, **keywords})

    def extend(self, **keywords: Any) -> "Fit":
        """Gives a hierarchical fit four times its draws. A fit in a folder of yours is changed there."""
        folder = Folder() if self._folder.is_temporary else self._folder
        if folder is not self._folder:
            shutil.copytree(self._folder.path, folder.path, dirs_exist_ok=True)
        extended = _job("resume", [folder.path], {**keywords, "extend": True}, folder, self._family)
        return Fit(extended._fields, extended._text, folder, self._name, self._family)

    def save(self, folder: PathLike) -> None:
        """Copies the fit to a new or empty folder, which `load` and the command line can open."""
        if Path(folder).exists() and (Path(folder).is_file() or any(Path(folder).iterdir())):
            raise InputError(f"{folder} is in use; name a new or empty folder")
        shutil.copytree(self._folder.path, folder, dirs_exist_ok=True)

    def to_arviz(self) -> Any:
        """The posterior for ArviZ. Its log-likelihood is by subject, so `loo` leaves one subject out."""
        arviz, draws = require("arviz", "to_arviz"), self.draws.set_index(["chain", "draw"])
        shape = (draws.index.get_level_values("chain").nunique(), -1)
        groups: dict[str, Any] = {
            "posterior": {str(name): column.to_numpy().reshape(shape) for name, column in draws.items()}
        }
        labels: dict[str, Any] = {}
        if (self._folder.path / "subject_log_likelihood.csv").is_file():
            scores = self._table("subject_log_likelihood").iloc[:, 2:]
            groups["log_likelihood"] = {"trials": scores.to_numpy().reshape(*shape, scores.shape[1])}
            labels = {"coords": {"subject": list(scores.columns)}, "dims": {"trials": ["subject"]}}
        is_before_1 = arviz.__version__.startswith("0.")
        return arviz.from_dict(**groups, **labels) if is_before_1 else arviz.from_dict(groups, **labels)

    def _word(self, call: Call) -> str:
        path = str(self._folder.path)
        if path not in call.names:
            is_taken = self._name in call.names.values()
            call.names[path] = f"{self._name} {len(call.names) + 1}" if is_taken else self._name
        if self._family:
            self._family._word(call)
        return path

    def _repr_html_(self) -> str:
        failure = f"<p><b>{html.escape(self['failure'])}</b></p>" if "failure" in self else ""
        return failure + "".join(table.to_html() for table in (self.estimates, self.effects) if len(table))


def _job(command: str, arguments: Any, keywords: dict[str, Any], folder: Folder, family: Family | None) -> Result:
    """The outcome of a job in `folder`: a `Fit`, if it is a finished one."""
    call = Call(command, arguments, keywords)
    if family:
        family._word(call)
    document, text = call.run()
    fields = json.loads(document)
    if "estimates" not in fields:
        saved = (path for path in folder.path.glob("*") if path.suffix in (".csv", ".svg"))
        return Result(fields, text, {path.name: path.read_bytes() for path in saved})
    return Fit(
        fields, without(folder, text), folder, fields["model"] if folder.is_temporary else folder.path.name, family
    )


@overload
def fit(*data: Any, shard: str, **keywords: Any) -> Result: ...
@overload
def fit(*data: Any, slurm: Literal[True], **keywords: Any) -> Result: ...
@overload
def fit(*data: Any, **keywords: Any) -> Fit: ...
def fit(*data: Any, **keywords: Any) -> Result:
    """Fits a `model`, which is a name or a `Family`, to trials, frames or files.

    With `out`, the fit is kept in that folder, and the same call goes on after an interruption.
    """
    if keywords.get("out") is None:
        refuse_division(keywords)
    folder, model = Folder(keywords.get("out")), keywords.get("model")
    return _job("fit", data, {**keywords, "out": folder.path}, folder, model if isinstance(model, Family) else None)


def resume(folder: PathLike, /, *, model: Family | None = None, **keywords: Any) -> Result:
    """Goes on with the job in a folder. One of a `Family` needs that `model` again."""
    return _job("resume", [folder], keywords, Folder(folder), model)


def merge(folder: PathLike, /, *others: PathLike, model: Family | None = None, **keywords: Any) -> Result:
    """Joins the shards of a job, and finishes it."""
    return _job("merge", [folder, *others], keywords, Folder(keywords.get("out") or folder), model)


def load(folder: PathLike, /, *, model: Family | None = None) -> Fit:
    """The finished fit that Python or the command line saved. One of a `Family` needs that `model` again."""
    opened = Folder(folder)
    with Watch() as watch:
        document, text = _native.load(opened.path, [model] if model else [], watch)
    return Fit(json.loads(document), text.strip(), opened, opened.path.name, model)


def beliefs(*data: Any, **keywords: Any) -> pd.DataFrame:
    """What a model takes people to have believed: a row for each trial and step."""
    scratch = Folder()
    out = Path(keywords.pop("out", None) or scratch.path / "beliefs.csv")
    Call("beliefs", data, {**keywords, "out": out}).run()
    return read_table(out.read_bytes())
