"""The policies that stand out in a table."""

from collections.abc import Sequence

import pandas as pd

from nile.objective import Objective, signs
from nile.search.pareto import flattened, scaled


def costs_of(table: pd.DataFrame, objectives: Sequence[Objective]) -> pd.DataFrame:
    """With signs turned so that lower is better in every column."""
    return table[[objective.name for objective in objectives]] * signs(objectives)


def scaled_costs(table: pd.DataFrame, objectives: Sequence[Objective]) -> pd.DataFrame:
    """From 0 for the table's best value to 1 for its worst."""
    costs = costs_of(table, objectives)
    points = costs.to_numpy()
    points = flattened(points, points.min(axis=0), points.max(axis=0), [each.noticeable for each in objectives])
    return pd.DataFrame(scaled(points), costs.index, costs.columns)


def _lowest(scores: pd.Series, costs: pd.DataFrame) -> str:
    # Among equals the best in sum, which no other of them dominates.
    return str(costs[scores == scores.min()].sum(axis=1).idxmin())


def best_for(table: pd.DataFrame, objectives: Sequence[Objective], country: str) -> str:
    """The policy that is best for a country, whose objectives count equally."""
    costs = scaled_costs(table, objectives)
    own = [objective.name for objective in objectives if objective.country == country]
    return _lowest(costs[own].sum(axis=1), costs)


def compromise_by_rank(table: pd.DataFrame, objectives: Sequence[Objective]) -> str:
    """The policy whose worst percentile rank is best. Equal values share the better rank."""
    costs = scaled_costs(table, objectives)
    return _lowest(costs.rank(method="min").max(axis=1), costs)


def compromise_by_value(table: pd.DataFrame, objectives: Sequence[Objective]) -> str:
    """The policy whose worst scaled value is best."""
    costs = scaled_costs(table, objectives)
    return _lowest(costs.max(axis=1), costs)
