"""No agreement: what each party would do with its own dams, given those above it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from nile.basin.futures import Futures
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.documents import digest
from nile.files import home, write_atomically
from nile.fronts.evaluation import evaluate, runs_on
from nile.fronts.front import Front, Progress
from nile.fronts.rule_space import RuleSpace, plain_rule
from nile.fronts.rules import load_rule, rule_bytes, rule_front
from nile.language import _, in_english, later
from nile.objective import Objective, signs
from nile.parallel import ALL_CORES
from nile.rules.rule import Rule
from nile.search.climb import climb
from nile.simulation.month import MODEL_VERSION
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, summarise
from nile.units import Floats

DESCRIPTION = later(
    "Worked out, upstream first: each party runs its own dams for its own interests. No party's position."
)
_DAM_MONTHS = 700_000_000
"""What all parties' searches simulate together, at most."""
_EVALUATIONS_PER_PAIR_OF_TERMS = 16
_MOST_FUTURE_MONTHS = 24_000
_THINNING, _MOST_ROUGH_EVALUATIONS = 5, 12_000
"""A search starts roughly, on every so many futures."""
_CLAUSE_COST, _BREACH_COST = 0.1, 100.0
"""In noticeable differences."""


def no_agreement(scenario: Scenario) -> Rule:
    """The shipped rule on a basin that has its dams. For any other it is worked out once, and kept."""
    shipped = load_rule()
    if runs_on(rule_front("baseline", shipped), scenario):
        return shipped
    path = kept_path(baseline_key(scenario))
    if not path.exists():
        write_atomically(path, rule_bytes(work_out(scenario)))
    return load_rule(path)


def baseline_key(scenario: Scenario) -> str:
    """A digest of all that `work_out` depends on."""
    wishes = scenario.basin.model_dump_json(include={"parties", "search_limits"})
    return digest(scenario.fingerprint, wishes, str(MODEL_VERSION))


def kept_path(key: str) -> Path:
    """Where the no agreement that was worked out for a `baseline_key` is kept."""
    return home() / "baselines" / f"{key}.toml"


def values_of(rule: Rule, scenario: Scenario, objectives: Sequence[Objective]) -> dict[Objective, float]:
    """A written rule's value on each objective."""
    return values_of_only_policy(rule_front("rule", rule), scenario, objectives)


def values_of_only_policy(front: Front, scenario: Scenario, objectives: Sequence[Objective]) -> dict[Objective, float]:
    values = evaluate(front, scenario, [each.name for each in objectives]).values
    return {each: float(values[each.name][0]) for each in objectives}


def operating_limits(scenario: Scenario, baseline: Rule | None = None) -> dict[Objective, float]:
    """The worst value that a search accepts, by indicator. It never asks more than no agreement itself achieves."""
    basin = scenario.basin
    limits = [each for each in basin.search_limits if each.indicator in basin.indicators]
    if not limits:
        return {}
    objectives = describe(basin, [each.indicator for each in limits])
    alone, ends = values_of(baseline or no_agreement(scenario), scenario, objectives), {}
    for objective, limit in zip(objectives, limits, strict=True):
        if limit.value is None:
            ends[objective] = (limit.share_of_no_agreement or 0) * alone[objective]
        elif objective.gain(alone[objective], limit.value) >= 0:
            ends[objective] = limit.value
        else:
            ends[objective] = alone[objective]
    return ends


def work_out(
    scenario: Scenario, seed: int = 0, jobs: int = ALL_CORES, progress: Progress = lambda share: None, effort: float = 1
) -> Rule:
    """On the scenario's own futures, so that no party does better alone on the figures that people see.

    `effort` scales the searches' budgets.
    """
    rule, owners = plain_rule(scenario.basin), _owners(scenario.basin)
    for done, country in enumerate(owners, 1):
        rule = best_response(scenario, rule, country, seed, jobs, effort)
        progress(done / len(owners))
    return rule.changed(description=DESCRIPTION)


def _owners(basin: Basin) -> list[str]:
    """The parties that operate a dam and have an interest, upstream first."""
    return [each for each in dict.fromkeys(dam.country for dam in basin.operated_dams) if basin.interests_of(each)]


def _needed_by(basin: Basin, country: str, names: Collection[str]) -> Basin:
    """Without the parts below the party's own, which cost time and change nothing for it."""
    own = {part.name for part in basin.parts if getattr(part, "country", None) == country}
    own |= {part.name for name in names for part in basin.indicators[name].parts}
    feeding = {part.name for part in basin.parts if any(each.name in own for each in basin.network.below(part))}
    needed = own | feeding | {district.takes_demand_of for district in basin.districts}
    return basin.without(part.name for part in basin.parts if part.name not in needed and part.kind != "inflow")


def best_response(
    scenario: Scenario, rule: Rule, country: str, seed: int = 0, jobs: int = ALL_CORES, effort: float = 1
) -> Rule:
    """The rule with the clauses for one party's dams that serve it best. Each interest counts in noticeable steps."""
    basin = scenario.basin
    interests = describe(basin, basin.interests_of(country))
    limits = {
        describe(basin, [limit.indicator])[0]: limit.value
        for limit in basin.search_limits
        if limit.value is not None
        and limit.indicator in basin.indicators
        and basin.indicators[limit.indicator].country == country
    }
    measured = [*interests, *limits]
    names = list(dict.fromkeys(each.name for each in measured))
    futures = scenario.futures.subset(0, max(1, _MOST_FUTURE_MONTHS // scenario.futures.months))
    reduced = replace(scenario, basin=_needed_by(basin, country, names), futures=futures)
    dams = [dam.name for dam in basin.operated_dams if dam.country == country]
    space = RuleSpace(reduced, [rule], dams)
    simulator = Simulator(reduced.basin, space.form, names)
    cost_per_unit = signs(measured) / [each.noticeable for each in measured]
    ends = np.array(list(limits.values())) * cost_per_unit[len(interests) :]

    def loss(rows: Floats, futures: Futures = futures) -> Floats:
        costs = summarise(simulator.run(rows, futures, jobs), measured) * cost_per_unit
        breaches = (costs[:, len(interests) :] - ends).clip(0).sum(axis=1)
        return costs[:, : len(interests)].sum(axis=1) + _BREACH_COST * breaches

    def loss_with_clauses(futures: Futures, rows: Floats) -> Floats:
        return loss(rows, futures) + _CLAUSE_COST * rows[:, space.switches].sum(axis=1)

    share = len(dams) / len(basin.operated_dams)
    affordable = int(share * _DAM_MONTHS / (len(reduced.basin.dams) * len(futures) * futures.months))
    evaluations = min(affordable, _EVALUATIONS_PER_PAIR_OF_TERMS * int((space.upper > space.lower).sum()) ** 2)
    few = futures.rows(reduced.dry_to_wet[_THINNING // 2 :: _THINNING]) if len(futures) >= 2 * _THINNING else futures
    rough_budget = min(evaluations * len(futures) // len(few) // 2, _MOST_ROUGH_EVALUATIONS)
    rough_budget, budget = int(effort * rough_budget), int(effort * evaluations) // 2
    on_few, on_all = partial(loss_with_clauses, few), partial(loss_with_clauses, futures)
    best = climb(space.space, space.starts, on_few, rough_budget, on_all, budget, seed)
    (found,) = space.rules(space.simplified(best[None], lambda rows: loss(rows)[:, None], [1]))
    clauses = [
        *(each for each in rule.clauses if each.dam not in dams),
        *(each for each in found.clauses if each.dam in dams),
    ]
    return Rule(clauses=tuple(sorted(clauses, key=lambda clause: basin.network.index.get(clause.dam, 0))))


@dataclass(frozen=True)
class Deviation:
    """What a party would gain by changing only its own clauses."""

    country: str
    rule: Rule
    changes: dict[Objective, tuple[float, float]]
    """Each of its interests, before and after."""

    @property
    def gain(self) -> float:
        """In noticeable differences, summed over its interests."""
        return sum(each.gain(after, before) / each.noticeable for each, (before, after) in self.changes.items())

    @property
    def is_noticeable(self) -> bool:
        return self.gain >= 1

    @property
    @in_english()
    def sentence(self) -> str:
        """It is stored, so it is English."""
        if not self.is_noticeable:
            return _("No clauses were found with which {country} does noticeably better alone.", country=self.country)
        changes = ""
        for each, (before, after) in reversed(self.changes.items()):
            values = {
                "title": each.title,
                "before": each.written(before),
                "after": each.written(after),
                "unit": each.unit,
            }
            if values["before"] == values["after"]:
                continue
            if changes:
                changes = _("{title} from {before} to {after} {unit}; {more}", **values, more=changes)
            else:
                changes = _("{title} from {before} to {after} {unit}", **values)
        return _("{country} could do noticeably better alone: {changes}.", country=self.country, changes=changes)


def deviations(
    scenario: Scenario,
    rule: Rule,
    seed: int = 1,
    jobs: int = ALL_CORES,
    progress: Progress = lambda share: None,
    effort: float = 1,
) -> list[Deviation]:
    """For each party, the best that a search finds."""
    basin, found = scenario.basin, []
    for country in _owners(basin):
        interests = describe(basin, basin.interests_of(country))
        better = best_response(scenario, rule, country, seed, jobs, effort)
        before, after = (values_of(each, scenario, interests) for each in (rule, better))
        changes = {each: (before[each], after[each]) for each in interests}
        found.append(Deviation(country, better, changes))
        progress(len(found) / len(_owners(basin)))
    return found
