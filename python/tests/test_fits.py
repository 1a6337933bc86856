import os
import pickle
import signal
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import arviz
import numpy as np
import pandas as pd
import pytest

import metamdp as mm

pytestmark = pytest.mark.filterwarnings("ignore::metamdp.MetamdpWarning")
TINY = {"model": "addm", "quick": True, "simulations": 100, "draws": 50, "seed": 1}
FLIPS = {
    "fix": {"sample_cost": 0.05, "switch_cost": 0.01, "beta": 50, "prior_bias": 1},
    "sample_ms": 1000,
    "max_samples": 3,
    "simulations": 100,
    "points": 8,
    "draws": 20,
    "quick": True,
    "seed": 1,
}


@pytest.fixture(scope="module")
def pooled(study: pd.DataFrame) -> mm.Fit:
    return mm.fit(mm.read(study), **TINY, range={"theta": (0, 1)})


@pytest.fixture(scope="module")
def hierarchy(study: pd.DataFrame) -> mm.Fit:
    return mm.fit(study, **TINY, hierarchical=True, vary={"d": "phase"}, fix={"sigma": 0.025})


def test_fits_agree_and_open_in_both(
    study: pd.DataFrame, pooled: mm.Fit, tmp_path: Path, command: Callable[..., Any]
) -> None:
    study.to_csv(tmp_path / "frame.csv", index=False)
    flags = ["--model=addm", "--quick", "--simulations=100", "--draws=50", "--seed=1", "--range=theta=0:1"]
    expected = command("fit", tmp_path / "frame.csv", *flags, "--out", tmp_path / "theirs")
    assert pooled.to_dict() == expected
    assert mm.load(tmp_path / "theirs").to_dict() == expected
    pooled.save(tmp_path / "ours")
    assert command("predict", "--fit", tmp_path / "ours", "--repeats=2", "--seed=2") == (
        pooled.predict(repeats=2, seed=2).to_dict()
    )
    with pytest.raises(mm.InputError, match="in use"):
        pooled.save(tmp_path / "theirs")


def test_results_are_frames(hierarchy: mm.Fit) -> None:
    theta = hierarchy.estimates.loc["theta"]
    assert list(theta.index[:4]) == ["mean", "sd", "low", "high"]
    assert [theta["low"], theta["high"]] == hierarchy["estimates"]["theta"]["interval"]
    assert hierarchy.effects[["parameter", "level", "reference"]].to_numpy().tolist() == [["d", "late", "early"]]
    assert list(hierarchy.groups["subject"].unique()) == list("abcdef")
    assert hierarchy.simulate(seed=1).datasets["trials"].item() == 144
    assert "<table" in hierarchy._repr_html_()
    assert "metamdp-" not in repr(hierarchy)


def test_arviz_summarises_and_leaves_a_subject_out(hierarchy: mm.Fit) -> None:
    posterior, draws = hierarchy.to_arviz(), hierarchy.draws
    assert np.array_equal(posterior.posterior["theta"][1], draws.loc[draws["chain"] == 2, "theta"])
    assert arviz.summary(posterior).loc["theta", "mean"] == pytest.approx(draws["theta"].mean(), abs=0.01)
    assert arviz.loo(posterior, pointwise=True).pareto_k.shape == (6,)


def test_fits_pickle_and_compare(pooled: mm.Fit, hierarchy: mm.Fit) -> None:
    comparison = mm.compare(pickle.loads(pickle.dumps(pooled)), hierarchy, seed=1)
    assert list(comparison.fits["name"]) == ["addm", "addm 2"]
    assert comparison.trials == 72


def test_a_report_names_no_temporary_folder(pooled: mm.Fit) -> None:
    report = pooled.report(seed=1)
    assert report.figures
    assert str(pooled._folder.path) not in report._repr_html_()


def test_slurm_s_nodes_run_this_python(study: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, body in [("sbatch", "echo 1"), ("squeue", ""), ("scontrol", "")]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert mm.fit(study, **TINY, slurm=True, shards=1, out=tmp_path / "fit").submitted == [1]
    subprocess.run(
        ["/bin/sh", tmp_path / "fit/slurm/shard.sh"], env={**os.environ, "SLURM_ARRAY_TASK_ID": "1"}, check=True
    )
    assert isinstance(mm.merge(tmp_path / "fit"), mm.Fit)


def flips(edge: float) -> mm.Table:
    return mm.Table([-1, 0, 1], [0.3, 0.4, 0.3], [[0.5 + edge, 0.5 - edge], [0.5, 0.5], [0.5 - edge, 0.5 + edge]])


def test_ctrl_c_stops_a_fit_that_then_resumes(study: pd.DataFrame, tmp_path: Path) -> None:
    out, heard = tmp_path / "fit", threading.Event()

    def fit(model: Callable[[float], mm.Table], out: Path | None = None) -> mm.Fit:
        return mm.fit(study, model=mm.Family("flips", model, {"edge": (0.1, 0.4)}), **FLIPS, out=out)

    def interrupt(edge: float) -> mm.Table:
        if (out / "trials-1.csv").exists() and not heard.is_set():
            os.kill(os.getpid(), signal.SIGINT)
            # So small a fit could otherwise end before Python next looks for signals.
            assert heard.wait(60)
        return flips(edge)

    def hear(*_: object) -> None:
        heard.set()
        raise KeyboardInterrupt

    handler = signal.signal(signal.SIGINT, hear)
    try:
        with pytest.raises(KeyboardInterrupt):
            fit(interrupt, out)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert not (out / "fit.json").exists()
    assert fit(flips, out).to_dict() == fit(flips).to_dict()


def test_a_function_is_fitted_and_called_once_a_point(study: pd.DataFrame, tmp_path: Path) -> None:
    called = []
    family = mm.Family("flips", lambda edge: called.append(edge) or flips(edge), {"edge": (0.1, 0.4)})
    fit = mm.fit(study, model=family, **FLIPS, out=tmp_path)
    assert 0.1 < fit.estimates.loc["edge", "mean"] < 0.4
    assert len(called) == len(set(called))
    assert set(fit.tables["points"]["edge"]) <= set(called)
    assert mm.load(tmp_path, model=family).to_dict() == fit.to_dict()
    with pytest.raises(mm.InputError, match="flips"):
        mm.load(tmp_path)


def test_a_parameter_cannot_take_the_name_of_the_model_s_own(study: pd.DataFrame) -> None:
    with pytest.raises(mm.InputError, match="two parameters called beta"):
        mm.fit(study, model=mm.Family("flips", lambda beta: flips(beta), {"beta": (0.1, 0.4)}))


def test_a_function_s_exception_comes_back(study: pd.DataFrame) -> None:
    mine = KeyError("mine")

    def broken(edge: float) -> mm.Table:
        raise mine

    with pytest.raises(KeyError) as raised:
        mm.fit(study, model=mm.Family("broken", broken, {"edge": (0.1, 0.4)}))
    assert raised.value is mine
    assert raised.traceback[-1].name == "broken"
    with pytest.raises(mm.InputError, match="must give a Table"):
        mm.predict(study, model=mm.Family("wrong", lambda edge: edge, {"edge": (0.1, 0.4)}))
