import pickle
from collections.abc import Callable
from typing import Any

import hypothesis
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import metamdp as mm


def test_one_seed_gives_the_command_s_numbers(command: Callable[..., Any]) -> None:
    mdp = mm.model("gaussian", items=2, sigma=np.array([2.0, 3.0]), max_samples=10)
    policies = pickle.loads(pickle.dumps(mm.optimize(mdp, beta=300, effort=0.01, rollouts=1e3, seed=1)))
    flags = ["--items=2", "--sigma=2,3", "--max-samples=10", "--beta=300", "--effort=0.01", "--rollouts=1000"]
    assert policies.to_dict() == command("optimize", *flags, "--seed=1")
    assert mm.evaluate(mdp, policies[0], rollouts=1000, seed=1)["reward"] == policies.best["reward"]
    assert mm.evaluate(mdp, policies, rollouts=1000, seed=1).reward.mean == policies.reward.mean


def test_a_table_is_solved_as_by_hand(coin: mm.Table) -> None:
    # One flip moves a mean to 0.625 or 0.375, beside a rival at 0.5.
    mdp = pickle.loads(pickle.dumps(mm.model(coin, items=2, sample_cost=0.01, switch_cost=0, max_samples=1)))
    assert mm.solve(mdp).value == pytest.approx(0.5525, abs=1e-12)
    assert mdp.prior.action_values == pytest.approx([0.5525, 0.5525, 0.5], abs=1e-12)
    assert mdp.prior.features["myopic"] == pytest.approx([0.0625, 0.0625], abs=1e-12)
    assert mdp.prior.after(0, 1).action_values[:2].tolist() == [-np.inf, -np.inf]


@pytest.mark.parametrize("max_samples", [1, 4])
def test_scipy_tables_match_the_built_in_models(max_samples: int) -> None:
    task = {"items": 2, "sample_cost": 0.01, "switch_cost": 0.01, "max_samples": max_samples}
    flips = mm.Table.from_scipy(stats.beta(2, 3), stats.bernoulli)
    exact = mm.solve(mm.model("bernoulli", prior_alpha=2, prior_beta=3, **task)).value
    assert mm.solve(mm.model(flips, **task)).value == pytest.approx(exact, abs=1e-5)


def test_a_continuous_sample_loses_little_to_its_bins() -> None:
    normal = mm.Table.from_scipy(stats.norm(), lambda value: stats.norm(value, 2))
    exact = mm.voi(mean=[0, 0], precision=1, sigma=2).myopic
    assert mm.voi(normal, observations=[[], []]).myopic == pytest.approx(exact, rel=0.005)


def test_counts_update_as_the_conjugate_prior_does() -> None:
    counts = mm.Table.from_scipy(prior=stats.gamma(2), observe=stats.poisson)
    after_three = counts.prior * counts.likelihood[:, 3]
    assert after_three @ counts.values / after_three.sum() == pytest.approx((2 + 3) / 2, abs=1e-4)
    assert mm.check(mm.model(counts, items=2, sample_cost=0.03, max_samples=2), cases=4, seed=1).held


def test_a_claim_is_refuted_and_shrunk(coin: mm.Table) -> None:
    mdp = mm.model(coin, items=2, sample_cost=0.005, switch_cost=0, max_samples=8)

    def myopic_stops_too_soon(belief: mm.Belief) -> bool:
        return belief.action_values.argmax() != mdp.stop and (belief.features["myopic"] < belief.costs).all()

    settings = hypothesis.settings(derandomize=True, database=None)
    found = hypothesis.find(mm.reachable(mdp), myopic_stops_too_soon, settings=settings)
    assert len(found.history) == 1
    assert myopic_stops_too_soon(pickle.loads(pickle.dumps(found)))


def test_a_function_earns_what_its_policy_does(coin: mm.Table) -> None:
    mdp = mm.model(coin, items=2, sample_cost=0.005, switch_cost=0.01, max_samples=6)
    reward = mm.evaluate(mdp, lambda belief: belief.action_values.argmax(), rollouts=2000, seed=1).reward
    assert abs(reward.mean - mm.solve(mdp).value) < 4 * reward.se < 0.02
    fixed = mm.evaluate(mdp, lambda belief: [0, 0, 1, None][belief.counts.sum()], rollouts=10)
    assert (fixed.samples.mean, fixed.fixations.mean) == (3, 2)
    with pytest.raises(ZeroDivisionError):
        mm.evaluate(mdp, lambda belief: 1 // 0)
    with pytest.raises(mm.InputError, match="action 7"):
        mm.evaluate(mdp, lambda belief: 7)


@pytest.mark.parametrize("name", sorted(set(mm.keywords("solve").loc["model", "choices"]) - {"table"}))
def test_every_model_is_an_environment(name: str) -> None:
    check_env(mm.environment(mm.model(name)), skip_render_check=True)


def test_an_environment_numbers_computations_that_come_later() -> None:
    environment = mm.environment(mm.model("tree", branching=[2, 2], forward_only=True, sample_cost=0.5))
    assert environment.reset(seed=1)[1]["action_mask"].tolist() == [1, 1, 0, 0, 0, 0, 1]
    _, reward, stopped, _, info = environment.step(0)
    assert (reward, stopped, info["action_mask"].tolist()) == (-0.5, False, [0, 1, 1, 1, 0, 0, 1])
    assert environment.step(6)[1:3] == (environment.belief.stop_value, True)


def test_voi_takes_and_gives_arrays() -> None:
    voi = mm.voi("gaussian", mean=np.zeros((3, 2)), precision=[[1, 1], [4, 1], [1, 1]], sigma=2.6)
    assert voi.item[:2] == pytest.approx(np.array([[1, 1], [0.5, 1]]) / np.sqrt(2 * np.pi))
    assert voi.full.shape == (3,)
    with pytest.raises(mm.InputError, match=r"^row 1: precision"):
        mm.voi(mean=[0, 0], precision=[[1, 1], [-1, 1]], sigma=1)
