"""Runs with one thing changed: without each cause of a stake, and with each assumption lower and higher."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from nile.basin.assumption_groups import loss_name
from nile.basin.assumptions import assume, assumptions
from nile.basin.demands import with_shared_growth
from nile.basin.fields import key_of
from nile.basin.futures import Futures, monthly_means_m3s
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.decisions.baseline import values_of, values_of_only_policy
from nile.fronts.front import Front
from nile.fronts.rule_space import plain_rule
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.simulation.summary import describe

Means = dict[Objective, float]
WEATHER, GROWTH, DAMS = "weather", "growth", "dams"


def _in_average_years(scenario: Scenario) -> Scenario:
    futures = scenario.futures
    flows_m3s = monthly_means_m3s(futures.flows_m3s)[np.arange(futures.months) % 12]
    return replace(scenario, futures=Futures.recorded(flows_m3s[None], futures.first_year, "average years"))


def _without_growth(scenario: Scenario) -> Scenario:
    basin = scenario.basin
    if basin.demand_head_start_years:  # what grew before the first year is today's use
        for district in basin.districts:
            factor = (1 + basin.growth_of(district)) ** basin.demand_head_start_years
            factor = min(factor, scenario.basin.largest_growth_factor(district.country))
            basin = basin.with_part(district.name, demand_mcm=[factor * each for each in district.demand_mcm])
    return replace(scenario, basin=with_shared_growth(basin, 0))


def _refitted(rule: Rule, scenario: Scenario) -> Rule:
    """For a river that has lost a dam on which the others' clauses relied.

    Upstream first, each party keeps its clauses or takes the plain ones, whichever serves its interests better.
    """
    basin, plain = scenario.basin, plain_rule(scenario.basin)
    for country in dict.fromkeys(dam.country for dam in basin.operated_dams):
        own = {dam.name for dam in basin.operated_dams if dam.country == country}
        kept = [clause for clause in rule.clauses if clause.dam not in own]
        other = Rule(clauses=(*kept, *(clause for clause in plain.clauses if clause.dam in own)))
        if other != rule and (interests := describe(basin, basin.interests_of(country))):
            before, after = (values_of(each, scenario, interests) for each in (rule, other))
            if sum(each.gain(after[each], before[each]) / each.noticeable for each in interests) > 0:
                rule = other
    return rule


def without_causes(rule: Rule, scenario: Scenario) -> dict[str, tuple[Rule, Scenario]]:
    """No agreement and its scenario without each cause that the scenario has."""
    basin, average, found = scenario.basin, _in_average_years(scenario), {}
    if not np.allclose(scenario.futures.flows_m3s, average.futures.flows_m3s):
        found[WEATHER] = rule, average
    if any(basin.growth_of(district) for district in basin.districts):
        found[GROWTH] = rule, _without_growth(scenario)
    if basin.dams_in_question:
        undammed = replace(scenario, basin=basin.without(dam.name for dam in basin.dams_in_question))
        found[DAMS] = _refitted(rule, undammed), undammed
    return found


@dataclass(frozen=True)
class Sensitivity:
    """One assumption at a lower and at a higher value."""

    kind: str
    subject: str
    """The label of the part or the party that it is about, if any."""
    assumption: str
    ends: tuple[float, float]
    alone: tuple[Means, Means]
    agreed: tuple[Means, Means]

    @property
    def swing(self) -> float:
        """How far it moves the interests, with no agreement and with the policy, in noticeable differences."""
        runs = (self.alone, self.agreed)
        return sum(abs(high[each] - low[each]) / each.noticeable for low, high in runs for each in low)


class _Range(NamedTuple):
    kind: str
    subject: str
    assumption: str
    ends: Sequence[float]


def _ranges(basin: Basin) -> Iterator[_Range]:
    """All but a reach's own range are assumed."""
    values = {name: each.value for name, each in assumptions(basin).items()}

    def around(kind: str, name: str, subject: str = "", share: float = 0, step: float = 0) -> _Range:
        value = values.get(name, 0)
        return _Range(kind, subject, name, ends=(value * (1 - share) - step, value * (1 + share) + step))

    yield around("flow", "flow_percent", share=0.1)
    yield around("evaporation", "evaporation_percent", share=0.2)
    yield around("persistence", "persistence", step=0.2)
    if basin.main_inflows:
        inflow = sorted(basin.main_inflows, key=lambda inflow: sum(inflow.mean_m3s))[-1]
        yield around("variability", f"{key_of(inflow.name)}_variability_percent", inflow.label, share=0.25)
    for reach in basin.reaches:
        if reach.loss_range:
            yield _Range("loss", reach.label, loss_name(reach), ends=[100 * end for end in reach.loss_range])
    for country in basin.countries:
        yield around("demand", f"{key_of(country)}_demand_bcm", country, share=0.1)
        if values.get(name := f"{key_of(country)}_growth_percent"):
            yield around("growth", name, country, step=1)
    for dam in basin.largest_dams:
        storages_mcm = dam.initial_storage_mcm + np.array([-0.15, 0.15]) * dam.capacity_mcm
        levels_m = np.interp(storages_mcm, dam.storage_mcm, dam.level_m).tolist()
        yield _Range("start", dam.label, f"{key_of(dam.name)}_start_level_m", ends=levels_m)


def sensitivities(policy: Front, rule: Rule, scenario: Scenario, interests: Sequence[Objective]) -> list[Sensitivity]:
    """For a front of one policy and for no agreement, neither of which adapts. The largest swing comes first."""
    known, found = assumptions(scenario.basin), []
    for kind, subject, name, wanted in _ranges(scenario.basin):
        if (assumption := known.get(name)) is None or assumption.is_overruled_by(scenario.record):
            continue
        low, high = np.clip(wanted, assumption.lowest, assumption.highest).tolist()
        if low == high:
            continue
        runs = []
        for end in (low, high):
            changed = replace(scenario, basin=assume(scenario.basin, {name: end}))
            if kind == "flow" or assumption.shapes_futures:
                changed = Scenario.of(changed.basin, scenario.record, len(scenario.futures))
            runs.append((values_of(rule, changed, interests), values_of_only_policy(policy, changed, interests)))
        alone, agreed = zip(*runs, strict=True)
        found.append(Sensitivity(kind, subject, name, ends=(low, high), alone=alone, agreed=agreed))
    return sorted(found, key=lambda each: -each.swing)
