"""When a written rule's clauses were triggered, and when they could not be met."""

from collections.abc import Mapping

import numpy as np

from nile.policies.rule_terms import CLAUSES, CUTS, FLOOR, MINIMUM, POWER, SUDAN, Rule
from nile.units import Floats

IDLE, APPLIED, UNMET = range(3)
_SLACK_M3S = 0.5
_SLACK_MW = 1.0


def clause_states(rule: Rule, asked_m3s: Floats, series: Mapping[str, Floats]) -> dict[str, Floats]:
    """By future and month: IDLE, APPLIED or UNMET. `asked_m3s` goes by clause first."""
    dams = {CUTS: "HAD", SUDAN: "Sennar"}
    released_m3s = np.array([series[f"{dams.get(clause, 'GERD')}_release_m3s"] for clause in range(len(CLAUSES))])
    applied, unmet = asked_m3s > 0, released_m3s < asked_m3s - _SLACK_M3S
    applied[MINIMUM] = asked_m3s[MINIMUM] > asked_m3s[POWER]
    unmet[POWER] = series["GERD_power_mw"] < rule.power_target_mw - _SLACK_MW
    unmet[FLOOR] = False
    states = np.where(unmet, UNMET, np.where(applied, APPLIED, IDLE))
    return {f"clause_{number}_state": state for number, state in enumerate(states, 1)}
