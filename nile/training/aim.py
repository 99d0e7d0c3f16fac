"""Aiming a search at limits."""

from collections.abc import Sequence

import numpy as np

from nile.basin.scenario import Scenario
from nile.decisions.picks import Limits
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.objective import Objective, signs
from nile.search.archive import CAPACITY, thin
from nile.search.problem import Problem, Target
from nile.simulation.summary import describe
from nile.training.request import Request
from nile.units import Floats


def target_of(limits: Limits, objectives: Sequence[Objective], costs: Floats) -> Target:
    """Limits as a box of costs, on the scale of these costs."""
    ends = np.array([limits.get(objective.name, (None, None)) for objective in objectives], float)
    ends = np.where(np.isnan(ends), [-np.inf, np.inf], ends) * signs(objectives)[:, None]
    spans = np.ptp(costs, axis=0)
    return Target(ends.min(axis=1), ends.max(axis=1), np.where(spans > 0, spans, 1))


def _can_vary(front: Front, request: Request) -> bool:
    family = front.simulated_form().family
    return family == "rule" if request.algorithm == "rules" else family != "q"  # too many weights to vary blindly


def _are_alike(one: Front, other: Front) -> bool:
    return one.form == other.form or (one.holds_rules and other.holds_rules)


def check_chosen_starts(fronts: Sequence[Front], request: Request) -> None:
    """Refuses a front that the user named, and that `starting_front` would pass over whatever it holds."""
    for front in fronts:
        if not _can_vary(front, request):
            raise InputError(f"--start {front.name}: {request.algorithm} cannot start from policies of that form")
        if not request.limits and not _are_alike(front, fronts[0]):
            raise InputError(f"--start {front.name}: has another form than {fronts[0].name}, and a search varies one")


def starting_front(fronts: Sequence[Front], scenario: Scenario, request: Request) -> Front:
    """The policies of the one form that comes nearest to the limits. A search can vary only one form."""
    fronts = [front for front in fronts if _can_vary(front, request)]
    names = request.objectives_on(scenario.basin)
    if not fronts:
        raise InputError(f"{request.algorithm} cannot start from any of these fronts")
    objectives = describe(scenario.basin, names)
    costs = [evaluate(front, scenario, names).costs(objectives) for front in fronts]
    target = target_of(request.limits, objectives, np.vstack(costs))
    violations = [target.violations(each) for each in costs]
    nearest = min(range(len(fronts)), key=lambda index: (violations[index].min(), -(violations[index] == 0).sum()))
    alike = [index for index, front in enumerate(fronts) if _are_alike(front, fronts[nearest])]
    rows = thin(np.vstack([costs[index] for index in alike]), CAPACITY, target)
    if fronts[nearest].holds_rules:
        policies = [(fronts[index], row) for index in alike for row in range(len(fronts[index]))]
        return Front.of_rules(
            "start", [front.rule(row) for front, row in (policies[each] for each in rows)], objectives
        )
    parameters = np.vstack([fronts[index].parameters for index in alike])[rows]
    return Front("start", objectives, {}, fronts[nearest].form, parameters)


def translated_target(limits: Limits, start: Front, parameters: Floats, problem: Problem) -> Target:
    """Limits were set on the futures that people see, and a search has wetter or drier ones.

    So each limit moves to the value that as many of the starting policies meet on the search's futures.
    """
    shown = np.sort(start.costs(problem.objectives), axis=0)
    own = np.sort(problem.costs(parameters), axis=0)
    target = target_of(limits, problem.objectives, shown)

    def moved(ends: Floats) -> Floats:
        return ends + [np.interp(end, old, new - old) for end, old, new in zip(ends, shown.T, own.T, strict=True)]

    return Target(moved(target.lowest), moved(target.highest), target.spans)
