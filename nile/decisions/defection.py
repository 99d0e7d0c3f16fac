"""What happens if one country goes back to its no-agreement operation while the others keep to a policy."""

from collections.abc import Sequence

import pandas as pd

from nile.basin.scenario import Scenario
from nile.fronts.evaluation import simulator_for
from nile.fronts.front import Front
from nile.objective import Objective
from nile.simulation.episodes import Override
from nile.simulation.summary import indicators_behind, summarise

KEPT = "All keep to it"


def defection(
    front: Front, policy: str, baseline: Front, scenario: Scenario, objectives: Sequence[Objective]
) -> pd.DataFrame:
    """One row per objective; one column for the policy as agreed, and one for each country that could leave."""
    overrides: dict[str, Override | None] = {KEPT: None}
    for country in sorted({dam.country for dam in scenario.basin.dams}):
        dams = tuple(dam.name for dam in scenario.basin.dams if dam.country == country)
        overrides[f"{country} leaves"] = Override(baseline.simulated_form(), baseline.parameters[0], dams)
    names, columns = [objective.name for objective in objectives], {}
    for title, override in overrides.items():
        simulator = simulator_for(front, scenario, indicators_behind(names), override)
        columns[title] = summarise(simulator.run(front.parameters[[front.row(policy)]], scenario.futures), objectives)[
            0
        ]
    return pd.DataFrame(columns, names)
