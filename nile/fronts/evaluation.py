"""Fronts simulated on a scenario."""

from collections.abc import Sequence

import numpy as np

from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.documents import digest
from nile.errors import InputError
from nile.fronts.front import Front, Progress
from nile.parallel import ALL_CORES
from nile.policies.roles import dams_meant, notes_on_dams
from nile.rules.kernel import compile_rule
from nile.rules.layout import extremes_of
from nile.simulation.episodes import Override, compile_controls
from nile.simulation.month import MODEL_VERSION
from nile.simulation.replay import Replay, replay
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe, indicators_behind, summarise

_EPISODES_AT_ONCE = 50_000


def _fingerprint(scenario: Scenario) -> str:
    return digest(scenario.fingerprint, str(MODEL_VERSION))


def check_rules(front: Front, basin: Basin) -> None:
    """Refuse written rules that do not fit the basin. Their form alone holds only one example of each clause."""
    if front.holds_rules:
        form = front.simulated_form()
        try:
            compile_rule(basin, extremes_of(front.parameters, form.clauses), dams_meant(form, basin))
        except InputError as error:
            raise InputError(f"{front.name}: {error}") from error


def simulator_for(
    front: Front, scenario: Scenario, indicators: Sequence[str] | None = None, override: Override | None = None
) -> Simulator:
    form = front.simulated_form()
    check_rules(front, scenario.basin)
    try:
        return Simulator(scenario.basin, form, indicators, override)
    except InputError as error:
        raise InputError(f"{front.name}: {error}") from error


def runs_on(front: Front, scenario: Scenario) -> bool:
    """Whether the basin has dams that the front's policies can operate."""
    try:
        check_rules(front, scenario.basin)
        compile_controls(scenario.basin, front.simulated_form())
    except InputError:
        return False
    return True


def is_current(front: Front, scenario: Scenario, names: Sequence[str] | None = None) -> bool:
    """Whether the front already holds the named values, or all, for this scenario."""
    wanted = {objective.name for objective in describe(scenario.basin, names)}
    return wanted <= front.values.keys() and front.holds_values_for(_fingerprint(scenario))


def evaluate(
    front: Front,
    scenario: Scenario,
    names: Sequence[str] | None = None,
    jobs: int = ALL_CORES,
    progress: Progress = lambda share: None,
) -> Front:
    """The front with the named values, or all, on this scenario. It is simulated only if it does not hold them."""
    if is_current(front, scenario, names):
        return front
    objectives = describe(scenario.basin, names)
    names = [objective.name for objective in objectives]
    simulator = simulator_for(front, scenario, indicators_behind(names))
    step, parts = max(1, _EPISODES_AT_ONCE // len(scenario.futures)), []
    for first in range(0, len(front), step):
        parts.append(
            summarise(simulator.run(front.parameters[first : first + step], scenario.futures, jobs), objectives)
        )
        progress(min(1.0, (first + step) / len(front)))
    values = dict(zip(names, np.vstack(parts).T.copy(), strict=True))
    return front.with_values(values, scenario.label, _fingerprint(scenario))


def replay_policy(front: Front, policy: str | int, scenario: Scenario) -> Replay:
    form, parameters = front.simulated_form(), front.parameters[front.row(policy)]
    check_rules(front, scenario.basin)
    try:
        return replay(form, parameters, scenario)
    except InputError as error:
        raise InputError(f"{front.name}: {error}") from error


def notes_on(front: Front, scenario: Scenario) -> list[str]:
    """What is assumed so that the front runs on an edited basin."""
    notes = notes_on_dams(front.simulated_form(), scenario.basin) if front.form and runs_on(front, scenario) else []
    return [f"{front.name}: {note}" for note in notes]
