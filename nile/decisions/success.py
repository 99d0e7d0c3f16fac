"""What counts as a success in one future, until somebody sets limits of their own."""

from nile.fronts.collection import Collection
from nile.objective import Objective
from nile.simulation.summary import TAIL


def usual_limit(policies: Collection, objective: Objective) -> float:
    """The worse end of the basin's scale, or else what the median policy reaches in its worst futures."""
    basin = policies.scenario.basin
    is_whole = len(basin.parts) == len(basin.river)  # the scale was set for the river with all its parts
    if basin.scale and is_whole and objective.name in basin.objective_names:
        return basin.scale.worst[basin.objective_names.index(objective.name)]
    return objective.conceded(float(policies.table[objective.name + TAIL].median()))
