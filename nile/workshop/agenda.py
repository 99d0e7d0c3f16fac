"""The public numbers that the room's screens and its record share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from nile.basin.scenario import Scenario
from nile.basin.stresses import stress_named
from nile.decisions.bargaining import Proposal, Stakes, against_baseline, gains, propose, stakes_on
from nile.decisions.defection import defection
from nile.decisions.stress import Study, possible_stresses, under_each
from nile.fronts.collection import Collection
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.objective import Objective
from nile.simulation.indicators import OBJECTIVES
from nile.workshop.documents import Room


def fronts_of(room: Room, load: Callable[[str], Front]) -> list[Front]:
    return [*map(load, room.fronts), rule_front(NO_AGREEMENT, room.baseline)]


@dataclass(frozen=True)
class Agenda:
    room: Room
    policies: Collection

    @cached_property
    def stakes(self) -> Stakes:
        return stakes_on(self.policies.scenario.basin, self.room.weights)

    @cached_property
    def objectives(self) -> list[Objective]:
        """The four, and whatever else a country bargains on."""
        return list(dict.fromkeys([*(self.policies.objectives[name] for name in OBJECTIVES), *self.stakes]))

    @property
    def names(self) -> list[str]:
        return [objective.name for objective in self.objectives]

    def proposals(self, acceptable: Sequence[str]) -> list[Proposal]:
        """Among the acceptable policies, or among all while there are none."""
        table = self.policies.table[[objective.name for objective in self.stakes]]
        return propose(gains(table, table.loc[[NO_AGREEMENT]].iloc[0], self.stakes), acceptable or None)

    def comparison(self, policies: Sequence[str]) -> pd.DataFrame:
        return against_baseline(self.policies.table, policies, self.objectives)

    def under_stresses(self, policies: Sequence[str], stresses: Sequence[str] | None = None) -> pd.DataFrame:
        """One row for each stress and policy, no agreement included."""

        def measure(scenario: Scenario) -> pd.DataFrame:
            studies = (
                Study(self.policies.front_of(name), [name], self.names)
                for name in dict.fromkeys([NO_AGREEMENT, *policies])
            )
            return pd.concat([study.by_policy(scenario).drop(columns="regret") for study in studies])

        table = under_each(self.policies.scenario, stresses or possible_stresses(self.policies.scenario), measure)
        return table.assign(stress=[stress_named(name).title for name in table["stress"]])

    def if_one_leaves(self, policy: str) -> pd.DataFrame:
        fronts = self.policies.front_of(policy), self.policies.fronts[NO_AGREEMENT]
        return defection(fronts[0], policy, fronts[1], self.policies.scenario, self.objectives)
