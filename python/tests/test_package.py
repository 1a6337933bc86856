import ast
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import metamdp as mm
from metamdp import _native
from metamdp._call import built_in_commands

BAD_INPUT = [
    (lambda: mm.model("gaussian", sigma=-1), "sigma must be a positive"),
    (lambda: mm.model("gaussian", sigm=1), "did you mean `sigma`"),
    (lambda: mm.model("gaussian", items=2.5), "'2.5' for `items`"),
    (lambda: mm.model("gauss"), "`model`.*gaussian"),
    (lambda: mm.model("gaussian", charge_first_look="no"), "True or False"),
    (lambda: mm.solve(mm.model(items=2), items=3), "`items` was given"),
    (lambda: mm.solve("gaussian"), "takes keywords"),
    (lambda: mm.read(3), "a frame or a path"),
    (lambda: mm.read("no such file.csv"), "cannot read"),
    (lambda: mm.read(pd.DataFrame({"a": [[1]]})), "column a holds lists"),
    (lambda: mm.fit("trials.csv", shard="1/2"), "`out` is needed"),
    (lambda: mm.power("trials.csv"), "`subjects`"),
    (lambda: mm.Table([0, 1], [0.5, 0.5], [[1, 0], [0.5, 0.6]]), "row 2 of the likelihood"),
    (lambda: mm.Table([0, 1], [0.5, 0.5], [[1], [0.5, 0.5]]), "`likelihood` must be an array"),
    (lambda: mm.Table.from_scipy(stats.gamma, stats.poisson), "`prior` needs parameters"),
    (lambda: mm.Table.from_scipy(stats.norm(), stats.poisson), "no distribution for the value -4.5"),
    (lambda: mm.read(pd.DataFrame({"a": [1]})), "Its header .* has: a"),
    (lambda: mm.filter([1, 2, np.nan, 4]), "row 2"),
]


@pytest.mark.parametrize(("call", "message"), BAD_INPUT)
def test_bad_input_names_its_cause(call: Callable[[], object], message: str) -> None:
    with pytest.raises(ValueError, match=message) as raised:
        call()
    assert raised.type is mm.InputError


def test_every_command_is_a_function() -> None:
    assert all(callable(getattr(mm, name)) for name in built_in_commands())
    assert "complete" in repr(mm.completions("bash"))


def test_what_a_command_saves_is_in_its_result(tmp_path: Path, command: Callable[..., Any]) -> None:
    sweep = mm.sweep(mm.model("stopping"), over={"sample_cost": [0.01, 0.02]}, policy="myopic", rollouts=100, seed=1)
    flags = ["--model=stopping", "--over=sample-cost=0.01,0.02", "--policy=myopic", "--rollouts=100", "--seed=1"]
    assert sweep.to_dict() == command("sweep", *flags, "--out", tmp_path)
    assert sweep.figures["sweep"].svg == (tmp_path / "sweep.svg").read_text()
    assert "Saved" not in repr(sweep)


def test_the_filter_and_the_bandit_give_frames() -> None:
    series = np.random.default_rng(1).normal(np.repeat([0.0, 5.0], 30), 0.5)
    steps = mm.filter(series).steps
    assert np.array_equal(steps["value"], series)
    assert steps["mean"].iloc[-1] == pytest.approx(5, abs=0.5)
    assert "rule" in mm.bandit(runs=2, steps=10, seed=1).agents


def test_a_missing_extra_is_named(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ImportError, match=r"metamdp\[gymnasium\]"):
        mm.environment(mm.model())


def test_the_stubs_describe_the_module() -> None:
    def compare(statements: list[ast.stmt], actual: object) -> None:
        declared = set()
        for statement in statements:
            if isinstance(statement, ast.AnnAssign):
                declared.add(ast.unparse(statement.target))
            elif isinstance(statement, ast.ClassDef):
                declared.add(statement.name)
                compare(statement.body, getattr(actual, statement.name))
            elif isinstance(statement, ast.FunctionDef):
                declared.add(statement.name)
                is_new, names = statement.name == "__new__", [own.arg for own in statement.args.args]
                function = actual if is_new else getattr(actual, statement.name)
                assert list(inspect.signature(function).parameters) == names[is_new:]
        assert {name for name in declared if name[0] != "_"} == {name for name in vars(actual) if name[0] != "_"}

    compare(ast.parse(Path(_native.__file__).with_name("_native.pyi").read_text()).body, _native)


@pytest.mark.parametrize("name", ["study", "new_model"])
def test_a_notebook_runs(name: str, tmp_path: Path) -> None:
    notebook = nbformat.read(Path(__file__).parents[1] / "notebooks" / f"{name}.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=300)
    assert any("text/html" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
