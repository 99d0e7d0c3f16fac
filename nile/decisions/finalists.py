"""The finalists beside no agreement: whose limits hold under a stress."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from nile.basin.schema import Basin
from nile.decisions.deals import deal_limits
from nile.decisions.limits import Limits, as_red_lines, broken, held_by
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT
from nile.objective import Objective
from nile.simulation.summary import describe

Finalists = Mapping[str, Front]
"""By policy name, its front. No agreement is among them."""


@dataclass(frozen=True)
class Standing:
    """How one country fares under one stress."""

    country: str
    has_own_limits: bool
    """Otherwise its limit is to be not noticeably worse off than with no agreement under the same stress."""
    limits: dict[Objective, float]
    broken: dict[str, list[Objective]]
    """By policy."""


def standings(values: pd.DataFrame, basin: Basin, limits: Limits) -> list[Standing]:
    """For each country with a limit or an interest, upstream first. The values are one stress's, by policy.

    A limit is judged as on the plot: by the mean over the futures, or over the worst of them if it is set on those.
    """
    given, found = as_red_lines(limits, describe(basin, list(limits))), []
    for country in basin.countries:
        own = held_by(country, given)
        interests = describe(basin, basin.interests_of(country))
        lines = own or as_red_lines(deal_limits(values.loc[NO_AGREEMENT], interests), interests)
        if lines:
            by_policy = {str(policy): broken(lines, row) for policy, row in values.iterrows()}
            found.append(Standing(country, has_own_limits=bool(own), limits=lines, broken=by_policy))
    return found


def losers(found: Sequence[Standing], policy: str) -> list[str]:
    """The countries for which this policy breaks a limit."""
    return [standing.country for standing in found if standing.broken[policy]]
