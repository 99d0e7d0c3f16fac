"""Stress tests of policies, as tidy tables."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

import numpy as np
import pandas as pd

from nile.basin.assumptions import SHARED_GROWTH
from nile.basin.demands import shared_growth
from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, fixes_growth, stress_named, stresses_of, under_stress
from nile.basin.uncertainty import EXTRA_GROWTH, Ranges, Uncertainty, futures_under, sample, uncertainties
from nile.decisions.discovery import Discovery, discover
from nile.decisions.limits import Limits, as_red_lines
from nile.decisions.robustness import limits_hold, robustness
from nile.decisions.success import usual_limit
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front, Progress
from nile.language import _, plural
from nile.objective import Objective
from nile.parallel import ALL_CORES
from nile.simulation.rollout import Outcomes
from nile.simulation.summary import TAIL, describe, indicators_behind, summarise

MAX_EPISODES = 20_000_000
_EPISODES_AT_ONCE = 1_000_000
_SAMPLED_MONTHS, _LEAST_SAMPLE = 2000 * 240, 500


def _why_no_effect(scenario: Scenario, name: str) -> str | None:
    stress = stress_named(scenario.basin, name)
    if stress.spell is not None and 12 * stress.spell.start_year >= scenario.futures.months:
        return plural(
            "it starts after {count} year, beyond the horizon",
            "it starts after {count} years, beyond the horizon",
            stress.spell.start_year,
        )
    if name != NO_STRESS and under_stress(scenario.basin, stress).fingerprint == scenario.basin.fingerprint:
        return _("it changes none of these assumptions")
    return None


def _check_effect(scenario: Scenario, stress: str) -> None:
    if reason := _why_no_effect(scenario, stress):
        raise InputError(_("The stress {stress} would have no effect: {reason}", stress=stress, reason=reason))


def stressed(scenario: Scenario, stress: str, count: int | None = None) -> Scenario:
    """On as many futures as the scenario has, or on `count` generated ones."""
    _check_effect(scenario, stress)
    return _under(scenario, stress, count)


def _under(scenario: Scenario, stress: str, count: int | None) -> Scenario:
    chosen = stress_named(scenario.basin, stress)
    changed = Scenario.of(under_stress(scenario.basin, chosen), scenario.record, count or len(scenario.futures))
    return replace(changed, growth_is_fixed=fixes_growth(chosen) or scenario.growth_is_fixed)


def possible_stresses(scenario: Scenario) -> list[str]:
    """The named stresses that have an effect on this scenario."""
    return [name for name in stresses_of(scenario.basin) if not _why_no_effect(scenario, name)]


def own_drought(scenario: Scenario, shape: str | None = None) -> str:
    """A spell as START:YEARS:FACTOR: this one if it fits the horizon, or else one to start from."""
    if shape is not None:
        with suppress(InputError):
            stressed(scenario, shape, count=1)
            return shape
    return "2:5:0.6" if scenario.futures.months > 24 else "0:1:0.6"


def quick_sample_size(scenario: Scenario) -> int:
    """As many futures as can be sampled while someone waits."""
    return max(_LEAST_SAMPLE, _SAMPLED_MONTHS // scenario.futures.months)


def under_each(
    scenario: Scenario,
    stresses: Sequence[str],
    measure: Callable[[Scenario], pd.DataFrame],
    progress: Progress = lambda share: None,
    count: int | None = None,
) -> pd.DataFrame:
    """The tables of several stresses as one, with the stress in its first column."""
    names, tables = list(dict.fromkeys(stresses)), {}
    for name in names:
        _check_effect(scenario, name)
    for name in names:
        tables[name] = measure(_under(scenario, name, count))
        progress(len(tables) / len(names))
    return pd.concat(tables, names=["stress"]).reset_index("stress").reset_index(drop=True)


@dataclass(frozen=True)
class Study:
    """Some policies, what to measure of them, and the limits that count as success."""

    front: Front | Sequence[Front]
    """The one that holds the policies, or several with different names."""
    policies: Sequence[str]
    indicators: Sequence[str] | None = None
    """By default the basin's objectives."""
    limits: Limits | None = None
    jobs: int = ALL_CORES

    def _measured(self, scenario: Scenario) -> list[str]:
        return [*(self.indicators or scenario.basin.objective_names), *(self.limits or {})]

    def _check_limits(self, scenario: Scenario) -> None:
        """A future that beats a limit's better end is no failure, so a limit needs its worse end."""
        limits = self.limits or {}
        objectives = describe(scenario.basin, list(limits))
        for objective in objectives:
            if objective not in as_red_lines(limits, objectives) and limits[objective.name] != (None, None):
                raise InputError(
                    f"The limit on {objective.name} would have no effect: give it as {objective.worst_allowed}"
                )

    def check_size(self, futures: int) -> None:
        if len(self.policies) * futures > MAX_EPISODES:
            raise InputError(
                f"policies times futures must be at most {MAX_EPISODES:,}, not {len(self.policies):,} times {futures:,}"
            )

    def outcomes(self, scenario: Scenario) -> Outcomes:
        self.check_size(len(scenario.futures))
        self._check_limits(scenario)
        return Outcomes.joined(list(self._runs(scenario)))

    @cached_property
    def _fronts_by_policy(self) -> dict[str, Front]:
        if isinstance(self.front, Front):
            return dict.fromkeys(self.policies, self.front)
        return {policy: front for front in self.front for policy in front.policies}

    def _runs(self, scenario: Scenario) -> Iterator[Outcomes]:
        """In the order of the policies."""
        indicators = indicators_behind(self._measured(scenario))
        step = max(1, _EPISODES_AT_ONCE // len(scenario.futures))  # a run briefly holds far more than its results
        for front, policies in groupby(self.policies, self._fronts_by_policy.__getitem__):
            simulator, rows = simulator_for(front, scenario, indicators), [front.row(policy) for policy in policies]
            for first in range(0, len(rows), step):
                yield simulator.run(front.parameters[rows[first : first + step]], scenario.futures, self.jobs)

    def by_policy(self, scenario: Scenario) -> pd.DataFrame:
        """Means, bad tails, the shares of futures in which the limits hold, and regret."""
        outcomes = self.outcomes(scenario)
        names = [name + suffix for suffix in ("", TAIL) for name in outcomes.indicators]
        table = pd.DataFrame(summarise(outcomes, describe(scenario.basin, names)), columns=names)
        table.insert(0, "policy", self.policies)
        objectives = describe(scenario.basin, self._measured(scenario))
        by_policy, _columns = robustness(outcomes, objectives, self.limits or {})
        return table.join(by_policy)

    def by_future(self, scenario: Scenario) -> pd.DataFrame:
        outcomes, count = self.outcomes(scenario), len(scenario.futures)
        table = pd.DataFrame(outcomes.values.reshape(-1, len(outcomes.indicators)), columns=list(outcomes.indicators))
        table.insert(0, "policy", np.repeat(self.policies, count))
        table.insert(1, "future", np.tile(np.arange(1, count + 1), len(self.policies)))
        if scenario.futures.traces:
            table.insert(2, "trace", np.tile(scenario.futures.traces, len(self.policies)))
        if self.limits:
            lines = as_red_lines(self.limits, describe(scenario.basin, list(self.limits)))
            table["limits_hold"] = limits_hold(outcomes, lines).ravel()
        return table

    def sampled(self, scenario: Scenario, count: int, ranges: Ranges | None = None, seed: int = 0) -> pd.DataFrame:
        """`by_future` under sampled deep uncertainties, with a column for each."""
        self.check_size(count)
        conditions = sample(uncertainties(scenario, ranges), count, seed)
        table = self.by_future(Scenario(scenario.basin, futures_under(scenario, conditions, seed)))
        for place, name in enumerate(conditions, 2):
            table.insert(place, name, np.tile(conditions[name], len(self.policies)))
        if {SHARED_GROWTH, EXTRA_GROWTH}.isdisjoint(conditions) and (rate := shared_growth(scenario.basin)) is not None:
            table.insert(2, SHARED_GROWTH, 100.0 * rate)
        return table


@dataclass(frozen=True)
class StartingLimit:
    """The worst value that is a success in a single future, until someone sets another."""

    objective: Objective
    end: float
    counts: bool


def starting_limits(policies: Collection, names: Sequence[str], limits: Limits) -> list[StartingLimit]:
    """For these indicators, upstream first. Limits on means or tails carry over, and then only they count."""
    basin, found = policies.scenario.basin, []
    given = {each.name: end for each, end in as_red_lines(limits, describe(basin, list(limits))).items()}
    objectives = describe(basin, indicators_behind([*names, *given]))
    for each in sorted(objectives, key=lambda each: basin.countries.index(each.country)):
        own = given.get(each.name, given.get(each.name + TAIL))
        if own is None:
            found.append(StartingLimit(each, usual_limit(policies, each), counts=not given))
        else:
            found.append(StartingLimit(each, own, counts=True))
    return found


def where_it_breaks(sampled: pd.DataFrame, chosen: Sequence[Uncertainty]) -> dict[str, Discovery]:
    """By policy, from a table of `Study.sampled` with limits."""
    groups = sampled.groupby("policy", sort=False)
    return {str(policy): discover(rows, ~rows["limits_hold"].to_numpy(), chosen) for policy, rows in groups}


def model_function(
    front: Front, scenario: Scenario, indicators: Sequence[str] | None = None
) -> Callable[..., dict[str, float]]:
    """A function for EMA Workbench's Model: from a policy's row, a seed and any factors to one future's indicators."""
    simulator = simulator_for(front, scenario, indicators)
    known = list(dict.fromkeys([*(each.name for each in uncertainties(scenario)), SHARED_GROWTH, EXTRA_GROWTH]))

    def run(row: int = 0, seed: int = 0, **conditions: float) -> dict[str, float]:
        if unknown := conditions.keys() - set(known):
            raise InputError(f"no factor {unknown.pop()}; there are {', '.join(known)}")
        futures = futures_under(scenario, pd.DataFrame(conditions, [0]), seed)
        values = simulator.run(front.parameters[[front.row(row)]], futures, 1).values[0, 0]
        return dict(zip(simulator.indicators, values.tolist(), strict=True))

    return run
