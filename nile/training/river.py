"""Training on a river: search on a few futures, prune on others, and report on a third set."""

from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from nile.basin.futures import Futures, Stream
from nile.basin.scenario import Scenario
from nile.decisions.baseline import no_agreement, operating_limits
from nile.decisions.deals import deals_in, distinct
from nile.decisions.limits import Limits, as_red_lines, stricter, within
from nile.errors import ArgumentError, InputError
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.front import Front
from nile.fronts.rule_space import RuleSpace
from nile.fronts.rules import rule_front
from nile.objective import signs
from nile.parallel import ALL_CORES
from nile.policies.form import Form
from nile.policies.wirings import network_form, power_dams
from nile.search.archive import thin
from nile.search.loop import Optimiser, Search
from nile.search.pareto import REFERENCE
from nile.search.problem import CostLimits, Problem, learned_space
from nile.simulation.environment import DiscreteNileEnv
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise
from nile.training import deep_q
from nile.training.aim import aim_of, as_cost_limits, translated
from nile.training.algorithms import AIMABLE, FORMS, RULES
from nile.training.base import Training
from nile.training.request import Request
from nile.training.scoring import EXACT, REPEATED, SAMPLED, Caution, FuturePool, Scorer
from nile.units import Booleans, Floats, Integers

if TYPE_CHECKING:
    from nile.dqn.learner import Dqn

_PRUNING_FUTURES = 64
_MOST_CANDIDATES = 700
_NEAR_MISSES = 10
_FINDS = 5


def _inside_or_nearest(violations: Floats) -> Integers:
    """The rows that meet an aim, or a few that come nearest if none does."""
    inside = np.flatnonzero(violations == 0)
    return inside if len(inside) else np.argsort(violations, kind="stable")[:_NEAR_MISSES]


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
        self.scenario, self.start_front, self.jobs, self.given_optimiser = scenario, start, jobs, optimiser
        self.request, self._pool = request, FuturePool(scenario, request.seed, Stream.TRAINING)
        self._check()
        self.holds_rules = start.holds_rules if start else request.form_name == RULES
        if request.is_dqn:
            self.settings = deep_q.settings_for(request, self._learned_form)
            if self.settings.discount == 1:
                raise InputError("the river never ends, so DQN's discount must be under 1")
            # A steady monthly reward r has the value r / (1 - discount). A yearly amount is twelve rewards.
            monthly = np.array([1 if each.is_share else 1 / 12 for each in self.objectives])
            automatic = deep_q.preferences_for(request, self.objectives, (), (), monthly / (1 - self.settings.discount))
            self.preferences = replace(automatic, return_per_unit=monthly * scenario.futures.months)
        self.request = request.with_budget(self.settings.steps if request.is_dqn else request.usual_evaluations)

    def _check(self) -> None:
        scenario, request, start = self.scenario, self.request, self.start_front
        if not scenario.basin.operated_dams:
            raise InputError(f"{scenario.basin.name}: has no dam to operate")
        if start is None and request.keep_start:
            raise InputError("there is no starting front to keep")
        if start is not None and request.algorithm not in AIMABLE:
            raise InputError(f"only {' and '.join(AIMABLE)} can start from a front")
        if request.futures and not scenario.is_generated and request.futures > len(scenario.futures):
            raise ArgumentError(
                f"`futures` {request.futures} is more than there are: {len(scenario.futures)}, in {scenario.label}"
            )

    @cached_property
    def futures(self) -> Futures:
        """No agreement is fitted to the futures that people see, so a deal, which must match it there, is too."""
        if self.request.deals:
            return self.scenario.futures
        return self._pool.spaced(self.request.future_count)

    @cached_property
    def _learned_form(self) -> Form:
        if self.start_front:
            return self.start_front.simulated_form()
        make_form, basin = FORMS[self.request.form_name].on_river, self.scenario.basin
        assert make_form is not None
        return make_form(basin.changed(horizon_months=self.scenario.futures.months), self._firm_powers_mw())

    def _firm_powers_mw(self) -> dict[str, float]:
        """What each power dam yields in 95% of the months with no agreement, where its country cares for that."""
        basin = self.scenario.basin
        watched = [basin.indicators[name] for name in (*basin.interests, *indicators_behind(self.names))]
        watched += [
            basin.indicators[each.indicator] for each in basin.search_limits if each.indicator in basin.indicators
        ]
        dams = [dam for each in watched if each.measure == "firm_power" for dam in power_dams(basin, each.country)]
        if not dams or self.request.is_dqn or not (basin.search_limits or self.request.deals):
            return {}
        series = replay_policy(self._baseline, 0, self.scenario).series
        return {dam.name: float(np.quantile(series[f"{dam.name}_power_mw"], 0.05, method="lower")) for dam in dams}

    @cached_property
    def _rule_space(self) -> RuleSpace:
        start = self.start_front
        rules = [start.rule(row) for row in range(len(start))] if start else []
        if self.request.deals:
            rules.append(self._baseline.rule())
        return RuleSpace(replace(self.scenario, futures=self._pool.spaced(_PRUNING_FUTURES)), rules)

    @cached_property
    def _aim(self) -> Limits:
        return aim_of(self.request, self.scenario)

    @cached_property
    def _baseline(self) -> Front:
        return rule_front("baseline", self.request.baseline or no_agreement(self.scenario))

    @cached_property
    def _interests_alone(self) -> pd.Series:
        return evaluate(self._baseline, self.scenario, self.scenario.basin.interests).table().iloc[0]

    @cached_property
    def _first_policies(self) -> Floats | None:
        if self.holds_rules:
            return self._rule_space.starts if len(self._rule_space.starts) else None
        return self.start_front.parameters if self.start_front else None

    @cached_property
    def _scorer(self) -> Scorer:
        form = self._rule_space.form if self.holds_rules else self._learned_form
        space = self._rule_space.space if self.holds_rules else learned_space(form)
        limits = operating_limits(self.scenario, self.request.baseline)
        if self.request.deals:
            aimed = as_red_lines(self._aim, describe(self.scenario.basin, self.scenario.basin.interests))
            limits = stricter(limits, aimed)
        return Scorer(self.scenario.basin, form, space, self.names, limits, self.jobs)

    @property
    def _pruning_caution(self) -> Caution:
        return EXACT if self.request.deals or not self.scenario.is_generated else SAMPLED

    @cached_property
    def problem(self) -> Problem:  # type: ignore[override]
        scorer, count = self._scorer, len(self.futures)
        has_others = len(self._pool.futures) > count and not self.request.deals

        def score(parameters: Floats) -> Floats:
            return scorer.score(
                parameters, self.futures, self._pruning_caution if self.request.is_aimed or not has_others else REPEATED
            )

        def score_afresh(parameters: Floats, random: np.random.Generator) -> Floats:
            return scorer.score(parameters, self._pool.spaced(count, random), SAMPLED)

        best, worst = self._fitting_scale() or (None, None)
        return Problem(
            self.objectives,
            scorer.form,
            score,
            best=best,
            worst=worst,
            cost_limits=self._cost_limits(self.futures),
            seeks_deals=self.request.deals,
            own_space=scorer.space,
            score_afresh=score_afresh if has_others and not self.request.is_aimed else None,
        )

    def _fitting_scale(self) -> tuple[Floats, Floats] | None:
        """The basin's, unless simply meeting the demands falls outside it, as in a long or a dry record."""
        basin = self.scenario.basin
        if basin.scale is None or self.names != basin.objective_names or len(basin.scale.best) != len(self.names):
            return None
        best, worst, form = np.array(basin.scale.best), np.array(basin.scale.worst), network_form(basin)
        plain = Simulator(basin, form).run(np.zeros((1, form.parameter_count)), self.futures, jobs=1).means()
        return (best, worst) if ((plain - best) / (worst - best) < REFERENCE).all() else None

    def _values(self, front: Front, futures: Futures) -> Floats:
        simulator = Simulator(self.scenario.basin, front.simulated_form(), indicators_behind(self.names))
        return summarise(simulator.run(front.parameters, futures, self.jobs), self.objectives)

    def _cost_limits(self, futures: Futures) -> CostLimits | None:
        if not self.request.is_aimed:
            return None
        limits, start = self._aim, self.start_front
        if start is None or self.request.deals:
            return as_cost_limits(limits, self.objectives, np.zeros((1, len(self.names))))
        self.start_front = start = evaluate(start, self.scenario, self.names, self.jobs)
        shown, own = start.costs(self.objectives), self._values(start, futures) * signs(self.objectives)
        return translated(as_cost_limits(limits, self.objectives, shown), shown, own)

    def _dqn(self) -> "Dqn":
        from nile.dqn.learner import Dqn

        make = partial(DiscreteNileEnv, self.scenario.basin, self.scenario.record)
        return Dqn(self.settings, self.preferences, make, round_steps=4 * self.futures.months)

    def start(self) -> Search:
        search = super().start()
        if (parameters := self._first_policies) is not None:
            search.archive = search.archive.joined(parameters, self.problem.costs(parameters), self.problem.cost_limits)
        return search

    def finds(self, search: Search) -> dict[str, list[float]]:
        if (cost_limits := self.problem.cost_limits) is None:
            return {}
        archive = search.archive
        inside = np.flatnonzero((cost_limits.violations(archive.costs) == 0) & self._are_new(archive.parameters))
        if not len(inside):
            return {}
        rows = inside[thin(archive.costs[inside], _FINDS)]
        values, _ = self._scorer.measure(archive.parameters[rows], self.scenario.futures, EXACT)
        found = within(pd.DataFrame(values, columns=list(self.names)), self._aim)
        if self.request.deals:  # its limits also admit what gains nobody anything
            found = deals_in(found, self._interests_alone, self.scenario.basin)
        return found.to_dict("list")

    def finish(self, search: Search, name: str) -> Front:
        basin, request = self.scenario.basin, self.request
        pruning = FuturePool(self.scenario, request.seed, Stream.PRUNING)
        # Limits were set on the futures that people see, and are judged there.
        futures = self.scenario.futures if request.is_aimed else pruning.spaced(_PRUNING_FUTURES)
        archive = search.archive
        rows = thin(archive.costs, _MOST_CANDIDATES, self.problem.cost_limits)
        parameters = self.problem.space.tidy(self.method.candidates(search, archive.parameters[rows]))
        if request.keep_start and (are_new := self._are_new(parameters)).any():
            parameters = parameters[are_new]
        values, breaches = self._scorer.measure(parameters, futures, self._pruning_caution)
        costs, cost_limits = values * signs(self.objectives), self._cost_limits(futures)
        worthwhile = np.flatnonzero(self._is_worthwhile(costs, breaches, futures))
        if cost_limits is not None:
            worthwhile = worthwhile[_inside_or_nearest(cost_limits.violations(costs[worthwhile]))]
        rows, settings = self.method.select(search, costs[worthwhile], cost_limits)
        if self.start_front:  # whose form it has, whatever the algorithm's own
            family = self.problem.form.family
            settings["policy"] = RULES if family == "rule" else family
        if request.deals:  # those that people can tell apart come first
            noticeable = [each.noticeable for each in self.objectives]
            apart = distinct(-costs[worthwhile] / noticeable, -self._kept_deals_costs() / noticeable)
            rows = np.array(list(dict.fromkeys([*apart, *rows]))[: request.size])
        front = self._front_of(name, parameters[worthwhile[rows]], futures, cost_limits)
        document = basin.model_dump(mode="json", exclude_none=True)
        origin = self._origin(search, settings, trained_on=f"{basin.label}, {self.futures.label}", basin=document)
        if request.keep_start and self.start_front and (earlier := self.start_front.origin):
            origin = earlier.changed(command="; ".join(filter(None, [earlier.command, origin.command])))
        return evaluate(replace(front, origin=origin), self.scenario, jobs=self.jobs)

    def _are_new(self, parameters: Floats) -> Booleans:
        first = self._first_policies
        given = set() if first is None else {row.tobytes() for row in first}
        return np.array([row.tobytes() not in given for row in parameters], bool)

    def _kept_deals_costs(self) -> Floats:
        if not (self.start_front and self.request.keep_start):
            return np.empty((0, len(self.names)))
        table = evaluate(self.start_front, self.scenario, self.names, self.jobs).table(list(self.names))
        return deals_in(table, self._interests_alone, self.scenario.basin).to_numpy() * signs(self.objectives)

    def _is_worthwhile(self, costs: Floats, breaches: Floats, futures: Futures) -> Booleans:
        """Within the operating limits, not beaten by no agreement, and a deal if asked; as far as any policy is."""
        kept = breaches <= (0 if breaches.min() == 0 else np.sort(breaches)[:_NEAR_MISSES][-1])
        noticeable = np.array([each.noticeable for each in self.objectives])
        if self.scenario.basin.search_limits and not self.request.is_aimed:
            alone = self._values(self._baseline, futures)[0] * signs(self.objectives)
            # It must be ahead somewhere by enough to stay ahead in other futures.
            ahead = (costs <= alone - noticeable).any(axis=1)
            if (kept & ahead).any():
                kept &= ahead
        if self.request.deals:
            steps = (self._values(self._baseline, futures) * signs(self.objectives) - costs) / noticeable
            gains = (steps[:, np.isin(self.names, self.scenario.basin.interests)] >= 1).any(axis=1)
            if (kept & gains).any():
                kept &= gains
        return kept

    def _front_of(self, name: str, parameters: Floats, futures: Futures, cost_limits: CostLimits | None) -> Front:
        basin, start = self.scenario.basin, self.start_front if self.request.keep_start else None
        # Which indicators had limits is as private as the limits.
        objectives = describe(basin, basin.objective_names) if self.request.is_aimed else self.objectives
        if not self.holds_rules:
            parameters = np.vstack([start.parameters, parameters]) if start else parameters
            return Front(name, objectives, {}, self.problem.form, parameters)

        def costs(rows: Floats) -> Floats:
            values, breaches = self._scorer.measure(rows, futures, self._pruning_caution)
            costs = values * signs(self.objectives)
            return costs + 1e6 * (breaches + (0 if cost_limits is None else cost_limits.violations(costs)))[:, None]

        simple = self._rule_space.simplified(parameters, costs, [each.noticeable for each in self.objectives])
        kept = [start.rule(row) for row in range(len(start))] if start else []
        rules = [*kept, *self._rule_space.rules(simple)]
        return Front.of_rules(name, list(dict.fromkeys(rules)), objectives)
