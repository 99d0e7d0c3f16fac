"""Aiming a search at limits."""

from collections.abc import Sequence

import numpy as np

from nile.basin.scenario import Scenario
from nile.decisions.baseline import no_agreement, values_of
from nile.decisions.deals import deal_limits
from nile.decisions.limits import Limits
from nile.errors import ArgumentError, InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.objective import Objective, signs
from nile.search.archive import CAPACITY, thin
from nile.search.problem import CostLimits
from nile.simulation.summary import describe
from nile.training.algorithms import RULES
from nile.training.request import Request
from nile.units import Floats

_MOST_STARTS = 200
_LEAST_SPAN = 20
"""In noticeable differences."""
_FAMILIES = {RULES: "rule", "rbf": "rbf", "network": "network"}
"""The policy forms that stand for any front of their family. A published form takes no start."""


def as_cost_limits(limits: Limits, objectives: Sequence[Objective], costs: Floats) -> CostLimits:
    """Limits as a box of costs, on the scale of these costs."""
    ends = np.array([limits.get(objective.name, (None, None)) for objective in objectives], float)
    ends = np.where(np.isnan(ends), [-np.inf, np.inf], ends) * signs(objectives)[:, None]
    least_spans = [_LEAST_SPAN * objective.noticeable for objective in objectives]
    return CostLimits(ends.min(axis=1), ends.max(axis=1), np.maximum(np.ptp(costs, axis=0), least_spans))


def can_vary(front: Front, request: Request) -> bool:
    family = front.simulated_form().family
    if request.policy or request.algorithm == "rules":
        return family == _FAMILIES.get(request.form_name)
    return family != "q"  # too many weights to vary blindly


def _are_alike(one: Front, other: Front) -> bool:
    return one.form == other.form or (one.holds_rules and other.holds_rules)


def check_chosen_starts(fronts: Sequence[Front], request: Request) -> None:
    """Refuses a front that the user named, and that `starting_front` would pass over whatever it holds."""
    for front in fronts:
        if not can_vary(front, request):
            searcher = f"`policy` {request.policy}" if request.policy else request.algorithm
            raise ArgumentError(f"`start` {front.name}: {searcher} cannot start from policies of that form")
        if (request.keep_start or not request.is_aimed) and not _are_alike(front, fronts[0]):
            raise ArgumentError(
                f"`start` {front.name}: has another form than {fronts[0].name}, and a search varies one"
            )


def aim_of(request: Request, scenario: Scenario) -> Limits:
    """The request's limits, narrowed to deals if it asks for them."""
    limits = dict(request.limits)
    if request.deals:
        interests = describe(scenario.basin, scenario.basin.interests)
        alone = values_of(request.baseline or no_agreement(scenario), scenario, interests)
        for name, ends in deal_limits({each.name: value for each, value in alone.items()}, interests).items():
            lowest, highest = (
                [end for end in side if end is not None] for side in zip(ends, limits.get(name, ends), strict=True)
            )
            limits[name] = max(lowest, default=None), min(highest, default=None)
    return limits


def starting_front(fronts: Sequence[Front], scenario: Scenario, request: Request) -> Front:
    """The policies of the one form that comes nearest to the limits. A search can vary only one form."""
    fronts = [front for front in fronts if can_vary(front, request)]
    names = request.objectives_on(scenario.basin)
    if not fronts:
        raise InputError(f"{request.algorithm} cannot start from any of these fronts")
    objectives = describe(scenario.basin, names)
    costs = [evaluate(front, scenario, names).costs(objectives) for front in fronts]
    cost_limits = as_cost_limits(aim_of(request, scenario), objectives, np.vstack(costs))
    violations = [cost_limits.violations(each) for each in costs]
    nearest = min(range(len(fronts)), key=lambda index: (violations[index].min(), -(violations[index] == 0).sum()))
    alike = [index for index, front in enumerate(fronts) if _are_alike(front, fronts[nearest])]
    rows = thin(
        np.vstack([costs[index] for index in alike]), CAPACITY if request.keep_start else _MOST_STARTS, cost_limits
    )
    if request.keep_start and len(alike) == 1:
        return fronts[nearest]
    if fronts[nearest].holds_rules:
        policies = [(fronts[index], row) for index in alike for row in range(len(fronts[index]))]
        chosen = [policies[each] for each in rows]
        return Front.of_rules("start", [front.rule(row) for front, row in chosen], objectives)
    parameters = np.vstack([fronts[index].parameters for index in alike])[rows]
    return Front("start", objectives, {}, fronts[nearest].form, parameters)


def translated(cost_limits: CostLimits, shown: Floats, own: Floats) -> CostLimits:
    """Limits were set on the futures that people see, and a search has wetter or drier ones.

    Given some policies' costs on both, each limit moves to the value that as many of them meet on the search's.
    """
    shown, own = np.sort(shown, axis=0), np.sort(own, axis=0)

    def moved(ends: Floats) -> Floats:
        return ends + [np.interp(end, old, new - old) for end, old, new in zip(ends, shown.T, own.T, strict=True)]

    return CostLimits(moved(cost_limits.lowest), moved(cost_limits.highest), cost_limits.spans)
