"""Training on an MO-Gymnasium environment."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from nile.environments.catalogue import BENCHMARKS, Benchmark, make, objectives_of, spec_of
from nile.environments.coupling import form_for, looks_deterministic
from nile.environments.play import mean_returns
from nile.errors import ArgumentError, InputError
from nile.fronts.front import Front
from nile.fronts.returns import evaluate_returns
from nile.parallel import ALL_CORES
from nile.policies.form import Form
from nile.search.loop import Optimiser, Search
from nile.search.pareto import REFERENCE
from nile.search.problem import Problem, learned_space
from nile.training import deep_q
from nile.training.algorithms import ALGORITHMS, algorithm_named
from nile.training.base import Training
from nile.training.request import Request
from nile.units import Floats

if TYPE_CHECKING:
    from nile.dqn.learner import Dqn

_EVALUATIONS = 3000
_EPISODES, _PRUNING_EPISODES = 4, 16
_FIRST_SEED = 1000  # reported values use lower seeds


def environment_problem(name: str, form: Form, seeds: Sequence[int], jobs: int = ALL_CORES) -> Problem:
    space = learned_space(form)

    def score(parameters: Floats) -> Floats:
        return mean_returns(form, space.tidy(parameters), seeds, jobs)

    if name not in BENCHMARKS:
        return Problem(objectives_of(name), form, score)
    # A scale one unit long, placed so that its hypervolume is the usual one, in the rewards' own units.
    best = np.array(BENCHMARKS[name].reference) + REFERENCE
    return Problem(objectives_of(name), form, score, best, best - 1)


class EnvironmentTraining(Training):
    def __init__(self, name: str, request: Request, jobs: int = ALL_CORES, optimiser: Optimiser | None = None) -> None:
        algorithm = algorithm_named(request.algorithm)
        if algorithm.shape is None:
            raise InputError(f"{request.algorithm} runs only on a river")
        shapes = {
            "network": ALGORITHMS["compass"].shape,
            "rbf": ALGORITHMS["emodps"].shape,
            algorithm.policy: algorithm.shape,
        }
        if (shape := shapes.get(request.form_name)) is None:
            raise InputError(f"the policy form {request.form_name} is only for a river")
        self.name, self.jobs, form = name, jobs, form_for(name, *shape)
        if (request.futures or 1) > 1 and name in BENCHMARKS and BENCHMARKS[name].is_deterministic:
            raise ArgumentError(f"`futures` would have no effect: every episode of {name} is the same")
        repeats = not looks_deterministic(name)
        first = _FIRST_SEED + request.seed % 10**6 * 2000
        episodes = request.futures or (_EPISODES if repeats else 1)
        self.pruning_seeds = range(first + episodes, first + episodes + (_PRUNING_EPISODES if repeats else 1))
        self.problem = environment_problem(name, form, range(first, first + episodes), jobs)
        self.trained_on = f"{name}, {episodes} episodes"
        if request.is_dqn:
            self.settings = deep_q.settings_for(request, form)
            known, objectives = BENCHMARKS.get(name, Benchmark("", (), ())), self.problem.objectives
            self.preferences = deep_q.preferences_for(
                request, objectives, known.weights, known.thresholds, np.ones(len(objectives))
            )
        self.request = request.with_budget(self.settings.steps if request.is_dqn else _EVALUATIONS)
        self.given_optimiser = optimiser

    def _dqn(self) -> "Dqn":
        from nile.dqn.learner import Dqn

        spec = spec_of(self.name)
        round_steps = max(100, spec.max_episode_steps or 1000)
        return Dqn(self.settings, self.preferences, partial(make, spec), round_steps)

    def finish(self, search: Search, name: str) -> Front:
        pruning = environment_problem(self.name, self.problem.form, self.pruning_seeds, self.jobs)
        parameters = self.problem.space.tidy(search.archive.parameters)
        rows, settings = self.method.select(search, pruning.costs(parameters))
        origin = self._origin(search, settings, trained_on=self.trained_on)
        return evaluate_returns(
            Front(name, self.problem.objectives, {}, self.problem.form, parameters[rows], origin=origin), self.jobs
        )
