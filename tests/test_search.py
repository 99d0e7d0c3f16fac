from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from nile.basin.files import load_basin
from nile.basin.futures import Stream
from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.baseline import operating_limits
from nile.errors import InputError
from nile.fronts.evaluation import is_current
from nile.objective import Objective
from nile.policies.form import Form
from nile.search.archive import CAPACITY, Archive
from nile.search.emodps import EpsilonNsga2, epsilon_archive
from nile.search.loop import Search, optimise
from nile.search.mones import ThesisMones, utilities
from nile.search.pareto import non_dominated, spread_subset
from nile.search.problem import Problem
from nile.simulation.rollout import Simulator
from nile.training.algorithms import ALGORITHMS, PolicySearch, forms_for
from nile.training.request import Request
from nile.training.river import RiverTraining
from nile.training.scoring import FuturePool, Scorer
from nile.training.train import train

every_algorithm = pytest.mark.parametrize(
    "algorithm", [name for name, each in ALGORITHMS.items() if isinstance(each, PolicySearch)]
)


def two_wells():
    """The best policies lie between two points. The second objective is maximised."""

    def score(parameters):
        return np.column_stack([((parameters - 0.4) ** 2).sum(axis=1), -((parameters + 0.4) ** 2).sum(axis=1)])

    objectives = (Objective(name="near", title="Near"), Objective(name="far", title="Far", lower_is_better=False))
    form = Form(family="network", inputs=1, hidden=1, outputs=1)
    return Problem(objectives, form, score, np.zeros(2), np.array([2.56, -2.56]))


@every_algorithm
def test_it_finds_a_known_front_and_leaves_the_global_random_state_alone(algorithm):
    problem, before = two_wells(), np.random.get_state()[1].copy()  # noqa: NPY002
    search = optimise(problem, ALGORITHMS[algorithm].optimiser(problem), Search.start(problem), 20_001)
    assert search.evaluations == search.whole_curve()[-1][0] == 20_001
    assert np.median(np.sqrt(search.archive.costs).sum(axis=1)) == pytest.approx(1.6, abs=0.01)  # on the front
    assert 0.95**2 + 0.2 < search.whole_curve()[-1][2] <= 1.44 - 1 / 6  # between its best point and all of it
    assert np.ptp(np.sqrt(search.archive.costs[:, 0])) > 0.8  # half of the way from one well to the other
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@every_algorithm
def test_the_seed_decides_the_front_and_the_jobs_do_not(algorithm, basin):
    scenario = Scenario.of(basin, count=4)
    evaluations = 1200 if algorithm == "emodps" else 600  # at 600, none of its policies is on the basin's scale yet
    one, two, other = (
        train(scenario, Request(algorithm=algorithm, evaluations=evaluations, seed=seed, size=20), jobs=jobs)
        for seed, jobs in ((1, 1), (1, 2), (2, 2))
    )
    assert one.identity == two.identity != other.identity
    assert len(one) > 1
    assert one.curve[-1][2] > one.curve[0][2] or algorithm == "mones-thesis"  # which cannot react to this river


def test_reported_values_come_from_futures_that_training_never_saw():
    scenario, request = load_scenario(), Request(evaluations=200)
    front = train(scenario, request)
    assert is_current(front, scenario)
    assert len(scenario.futures) >= 100
    for seen in (FuturePool(scenario, 0, stream).futures for stream in (Stream.TRAINING, Stream.PRUNING)):
        assert not np.isin(seen.flows_m3s[..., 0], scenario.futures.flows_m3s[..., 0]).any()
    expected = Simulator(scenario.basin, front.form).run(front.parameters, scenario.futures).means()
    np.testing.assert_allclose(front.table().iloc[:, :4], expected)


def test_mones_ranks_by_layer_and_then_by_contribution():
    costs = np.array([[0, 10], [2, 2], [10, 0.5], [3, 3], [9, 9], [9, 9.5], [9.5, 9.9], [10, 10]])
    weights = utilities(costs)
    assert list(np.argsort(-weights)[:4]) == [1, 0, 2, 3]
    assert weights.sum() == pytest.approx(0)


def test_mones_lets_equal_samples_share_the_credit():
    weights = utilities(np.array([[0, 10], [1, 1], [1, 1], [10, 0], [0.5, 9], [9, 0.5], [11, 11], [12, 12]]))
    assert weights[1] == weights[2] > weights[[0, 3, 4, 5]].max()
    assert weights.sum() == pytest.approx(0)
    assert utilities(np.ones((8, 2))) == pytest.approx(0)


def test_a_restart_proposes_only_new_points():
    problem, optimiser = two_wells(), EpsilonNsga2(epsilons=(0.01, 0.01))
    search = optimise(problem, optimiser, Search.start(problem), 10_000)
    assert len(search.memory["parents"]) < search.memory["size"]
    children = optimiser.ask(problem, search, np.random.default_rng(0))
    assert len(children) > 20
    assert not np.isin(children[children != 0], search.memory["parents"]).any()  # new networks have no biases


def test_an_epsilon_box_keeps_the_point_nearest_its_corner():
    costs = np.array([[0.9, 1.9], [0.2, 1.1], [1.5, 0.5], [1.0, 1.0]])
    assert sorted(epsilon_archive(costs, np.ones(2))) == [1, 2]


def test_a_wrong_number_of_epsilons_is_refused():
    problem = two_wells()
    with pytest.raises(InputError, match="3 ε values were given for 2 objectives"):
        optimise(problem, EpsilonNsga2(epsilons=(1, 1, 1)), Search.start(problem), 100)


def test_thinning_keeps_the_extremes_and_spreads_out():
    x = np.linspace(0, 1, 5001)
    costs = np.column_stack([x, 1 - x])
    assert x[spread_subset(costs, 5)] == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    archive = Archive(np.empty((0, 1)), np.empty((0, 2))).joined(x[:, None], costs)
    assert len(non_dominated(archive.costs)) == len(archive) <= CAPACITY
    np.testing.assert_array_equal(archive.parameters[:, 0], archive.costs[:, 0])


@pytest.mark.parametrize(("algorithm", "is_fresh"), [("compass", True), ("mones", True), ("emodps", False)])
def test_a_gradient_meets_fresh_futures_each_round_from_dry_to_wet(algorithm, is_fresh, basin, monkeypatch):
    training, score, rounds = RiverTraining(Scenario.of(basin, count=2), Request(algorithm=algorithm)), Scorer.score, []

    def recorded(self, parameters, futures, caution):
        if len(parameters) == training.method.optimiser.population:
            rounds.append(futures.flows_m3s.sum(axis=(1, 2)))
        return score(self, parameters, futures, caution)

    monkeypatch.setattr(Scorer, "score", recorded)
    optimise(training.problem, training.method.optimiser, training.start(), 5 * training.method.optimiser.population)
    assert len(rounds) == 5
    assert len(np.unique(rounds, axis=0)) == (5 if is_fresh else 1)
    assert (np.max(rounds, axis=0)[:-1] < np.min(rounds, axis=0)[1:]).all()


@pytest.mark.parametrize(
    ("algorithm", "policy"),
    [
        (name, policy)
        for name, each in ALGORITHMS.items()
        if isinstance(each, PolicySearch)
        for policy in forms_for(name)
    ],
)
def test_every_optimiser_runs_on_every_form(algorithm, policy, basin):
    scenario = Scenario.of(basin.changed(horizon_months=60), count=4)
    front = train(scenario, Request(algorithm=algorithm, policy=policy, evaluations=260, futures=2, size=3))
    assert front.form.family == ("rule" if policy == "rules" else policy.rpartition("-")[2])
    assert front.origin.settings["policy"] == policy
    assert np.isfinite(front.table()).all(axis=None)


@pytest.mark.parametrize("algorithm", ["compass", "rules", "mones", "emodps"])
def test_every_optimiser_keeps_operating_limits_that_it_would_otherwise_break(algorithm, basin):
    short = basin.changed(horizon_months=120)
    limits = operating_limits(Scenario.of(short))

    def share_kept(basin):
        table = train(Scenario.of(basin), Request(algorithm=algorithm, evaluations=3000, size=20)).table()
        return np.mean(np.all([each.gain(table[each.name], end) >= 0 for each, end in limits.items()], axis=0))

    assert share_kept(short) >= 0.9 > 0.6 > share_kept(short.changed(search_limits=()))


def test_the_thesis_starts_from_uniform_means_and_deviations():
    form = Form(family="network", inputs=50, hidden=50, outputs=1)
    search = Search.start(problem := replace(two_wells(), form=form))
    assert ThesisMones().ask(problem, search, np.random.default_rng(0)).shape == (128, form.parameter_count)
    for name in ("mean", "sd"):
        assert np.quantile(search.memory[name], shares := np.linspace(0, 1, 5)) == pytest.approx(shares, abs=0.03)


def test_the_thesis_takes_adams_steps_on_standardised_contributions():
    problem, optimiser = two_wells(), ThesisMones(population=4)
    costs = 2.56 * np.array([[0, 1], [0.5, 0.5], [1, 0], [1.1, 1.1]])
    added = np.array([0.5 * 0.2, 0.5 * 0.5, 0.2 * 0.5, 0])
    weights = torch.tensor((added - 0.1125) / added.std())
    search = Search.start(problem)
    optimiser.ask(problem, search, random := np.random.default_rng(0))
    search.memory |= {"mean": np.zeros(4), "sd": np.ones(4)}
    mean, sd = (torch.tensor(search.memory[name], requires_grad=True) for name in ("mean", "sd"))
    adam = torch.optim.Adam([mean, sd], 0.1)
    for samples in (2 * np.eye(4), *random.normal(size=(2, 4, 4))):
        optimiser.tell(problem, search, samples, costs)
        if not search.rounds:  # Adam's first step is its learning rate. Only the second sample is above the mean.
            assert search.memory["mean"] == pytest.approx([-0.1, 0.1, -0.1, -0.1])
            assert search.memory["sd"] == pytest.approx([0.9, 1.1, 0.9, 0.9])
        search.rounds += 1
        adam.zero_grad()
        (-weights * torch.distributions.Normal(mean, sd).log_prob(torch.tensor(samples)).sum(dim=1)).mean().backward()
        adam.step()
    np.testing.assert_allclose([search.memory["mean"], search.memory["sd"]], [mean.tolist(), sd.tolist()])


def test_a_scenario_beyond_the_basins_scale_is_searched_on_its_own(basin):
    scales = [
        RiverTraining(Scenario.of(each, count=2), Request()).problem.cost_scale
        for each in (basin, basin.changed(horizon_months=600), load_basin("sari-2022"), load_basin("kontak-2024"))
    ]
    assert [bool(scale) for scale in scales] == [True, False, True, True]


def test_an_own_optimiser_may_propose_lists_but_not_nothing(basin):
    def trained(propose):
        own = SimpleNamespace(ask=lambda problem, *_: propose(problem.form.parameter_count), tell=lambda *_: None)
        return train(Scenario.of(basin, count=2), Request(evaluations=4), optimiser=own)

    assert len(trained(lambda count: [[0.0] * count] * 2)) == 1
    for propose in (lambda count: np.zeros((0, count)), np.zeros, lambda count: None):
        with pytest.raises(InputError, match=r"one or more rows of \d+ parameters"):
            trained(propose)
