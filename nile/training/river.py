"""Training on a river: search on a few futures, prune on others, and report on a third set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from nile.basin.futures import Futures, Stream, representative, with_some_faster_growth
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.parallel import ALL_CORES
from nile.policies.form import Form
from nile.policies.wirings import demand_form
from nile.search.loop import Optimiser, Search
from nile.search.pareto import REFERENCE
from nile.search.problem import Problem, Space
from nile.simulation.environment import DiscreteNileEnv
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise
from nile.training import deep_q
from nile.training.aim import translated_target
from nile.training.algorithms import AIMABLE, algorithm_named
from nile.training.base import Training
from nile.training.request import DEFAULT_EVALUATIONS, Request
from nile.training.rule_space import RuleSpace
from nile.units import Floats

_PRUNING_FUTURES = 64


def river_problem(
    basin: Basin,
    futures: Futures,
    form: Form,
    objectives: Sequence[str] | None = None,
    jobs: int = ALL_CORES,
    space: Space | None = None,
) -> Problem:
    names = tuple(objectives or basin.objective_names)
    described, simulator = describe(basin, names), Simulator(basin, form, indicators_behind(names))

    def score(parameters: Floats) -> Floats:
        return summarise(simulator.run(space.tidy(parameters) if space else parameters, futures, jobs), described)

    best, worst = (_fitting_scale(basin, futures) if names == basin.objective_names else ()) or (None, None)
    return Problem(described, form, score, best, worst, own_space=space)


def _fitting_scale(basin: Basin, futures: Futures) -> tuple[Floats, Floats] | tuple[()]:
    """The basin's, unless simply meeting the demands falls outside it, as in a long or a dry record."""
    if basin.scale is None or len(basin.scale.best) != len(basin.objective_names):
        return ()
    best, worst, form = np.array(basin.scale.best), np.array(basin.scale.worst), demand_form(basin)
    plain = Simulator(basin, form).run(np.zeros((1, form.parameter_count)), futures, jobs=1).means()
    return (best, worst) if ((plain - best) / (worst - best) < REFERENCE).all() else ()


def spaced_traces(record: Futures, count: int) -> Futures:
    """At most `count` traces, spaced evenly from dry to wet, whatever their order in the file."""
    flows_m3s, count = record.flows_m3s, min(count, len(record))
    dry_to_wet = sorted(range(len(record)), key=lambda row: (flows_m3s[row].sum(), flows_m3s[row].tobytes()))
    rows = [dry_to_wet[(2 * place + 1) * len(record) // (2 * count)] for place in range(count)]
    label = record.label if count == len(record) else f"{count} of {record.label}"
    return Futures.recorded(flows_m3s[rows], record.first_year, label)


class RiverTraining(Training):
    def __init__(
        self,
        scenario: Scenario,
        request: Request,
        start: Front | None = None,
        jobs: int = ALL_CORES,
        optimiser: Optimiser | None = None,
    ) -> None:
        self.names = request.objectives_on(scenario.basin)
        self.objectives = describe(scenario.basin, self.names)
        if not scenario.basin.operated_dams:
            raise InputError(f"{scenario.basin.name}: has no dam to operate")
        if start is None and request.limits:
            raise InputError("a search can be aimed at limits only from a front to start from")
        if start is not None and request.algorithm not in AIMABLE:
            raise InputError(f"only {' and '.join(AIMABLE)} can start from a front")
        if request.futures and not scenario.is_generated and request.futures > len(scenario.futures):
            raise InputError(
                f"--futures {request.futures} is more than there are: {len(scenario.futures)}, in {scenario.label}"
            )
        self.scenario, self.start_front, self.jobs, self.given_optimiser = scenario, start, jobs, optimiser
        self.request, self.rule_space = request, None
        make_form = algorithm_named(request.algorithm).form
        if start.holds_rules if start else make_form is None:
            rules = [start.rule(row) for row in range(len(start))] if start else []
            self.rule_space = RuleSpace(
                replace(scenario, futures=self._futures(_PRUNING_FUTURES, Stream.PRUNING)), rules
            )
            self.form, self.first_policies = self.rule_space.form, self.rule_space.starts
        elif start:
            self.form, self.first_policies = start.simulated_form(), start.parameters
        else:
            assert make_form is not None
            self.form = make_form(scenario.basin.changed(horizon_months=scenario.futures.months))
        if request.learns_values:
            self.settings = deep_q.settings_for(request, self.form)
            if self.settings.discount == 1:
                raise InputError("the river never ends, so DQN's discount must be under 1")
            # A steady monthly reward r has the value r / (1 - discount). A yearly amount is twelve rewards.
            monthly = np.array([1 if each.is_share else 1 / 12 for each in self.objectives])
            self.preferences = deep_q.preferences_for(
                request, self.objectives, (), (), monthly / (1 - self.settings.discount)
            )
        self.request = request.with_budget(self.settings.steps if request.learns_values else DEFAULT_EVALUATIONS)
        self.futures = self._futures(request.future_count, Stream.TRAINING)

    @cached_property
    def problem(self) -> Problem:  # type: ignore[override]
        return self._problem(self.futures)

    def _futures(self, count: int, stream: Stream) -> Futures:
        if self.scenario.record is not None:
            return spaced_traces(self.scenario.futures, count)
        futures = representative(self.scenario.basin, count, self.request.seed, stream)
        # Limits are meant under the assumptions as they are.
        is_hardened = stream == Stream.TRAINING and not self.request.limits
        return with_some_faster_growth(futures) if is_hardened else futures

    def _problem(self, futures: Futures) -> Problem:
        space = self.rule_space.space if self.rule_space else None
        problem = river_problem(self.scenario.basin, futures, self.form, self.names, self.jobs, space)
        if self.start_front is None or not self.request.limits:
            return problem
        self.start_front = evaluate(self.start_front, self.scenario, self.names, self.jobs)
        return replace(
            problem, target=translated_target(self.request.limits, self.start_front, self.first_policies, problem)
        )

    def _learner(self) -> Optimiser:
        make = partial(DiscreteNileEnv, self.scenario.basin, self.scenario.record)
        return deep_q.learner(self.settings, self.preferences, make, 4 * self.futures.months)

    def start(self) -> Search:
        search = super().start()
        if self.start_front is not None:
            parameters = self.first_policies
            search.archive = search.archive.joined(parameters, self.problem.costs(parameters), self.problem.target)
        return search

    def finish(self, search: Search, name: str) -> Front:
        basin, pruning = self.scenario.basin, self._problem(self._futures(_PRUNING_FUTURES, Stream.PRUNING))
        parameters, settings = self._pruned(search, pruning.space.tidy(search.archive.parameters), pruning)
        document = basin.model_dump(mode="json", exclude_none=True)
        origin = self._origin(search, settings, trained_on=f"{basin.label}, {self.futures.label}", basin=document)
        # Which indicators had limits is as private as the limits.
        objectives = describe(basin, basin.objective_names) if self.request.limits else self.objectives
        front = Front(name, objectives, {}, self.form, parameters)
        if self.rule_space:
            rules = self.rule_space.rules(
                self.rule_space.simplified(parameters, pruning.costs, [each.noticeable for each in self.objectives])
            )
            front = Front.of_rules(name, list(dict.fromkeys(rules)), objectives)
        return evaluate(replace(front, origin=origin), self.scenario, jobs=self.jobs)
