"""What happens if one country goes back to its no-agreement operation while the others keep to a policy."""

from collections.abc import Sequence

import pandas as pd

from nile.basin.scenario import Scenario
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.language import _
from nile.objective import Objective
from nile.simulation.episodes import Override
from nile.simulation.summary import indicators_behind, summarise

KEPT = ""
"""In place of a country: none leaves."""


def defection(
    front: Front, policy: str, baseline: Front, scenario: Scenario, objectives: Sequence[Objective]
) -> pd.DataFrame:
    """One row per objective; one column for the policy as agreed, and one for each country that could leave."""
    overrides: dict[str, Override | None] = {KEPT: None}
    for country in dict.fromkeys(dam.country for dam in scenario.basin.dams):
        dams = tuple(dam.name for dam in scenario.basin.dams if dam.country == country)
        overrides[country] = Override(baseline.simulated_form(), baseline.parameters[0], dams)
    names, columns = [objective.name for objective in objectives], {}
    for country, override in overrides.items():
        simulator = simulator_for(front, scenario, indicators_behind(names), override)
        outcomes = simulator.run(front.parameters[[front.row(policy)]], scenario.futures)
        columns[country] = summarise(outcomes, objectives)[0]
    return pd.DataFrame(columns, names)


def defection_title(country: str) -> str:
    return _("All keep to it") if country == KEPT else _("{country} leaves", country=country)
