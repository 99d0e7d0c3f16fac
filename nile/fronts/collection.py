"""Several fronts that were simulated on one scenario, as one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self

import pandas as pd

from nile.basin.scenario import Scenario
from nile.fronts.evaluation import evaluate, replay_policy, simulator_for
from nile.fronts.front import Front
from nile.fronts.quality import QualityScale
from nile.fronts.rules import policy_title
from nile.objective import Objective, signs
from nile.simulation.replay import Replay
from nile.simulation.rollout import Outcomes
from nile.simulation.summary import describe
from nile.units import Floats


@dataclass(frozen=True, eq=False)
class Collection:
    scenario: Scenario
    fronts: dict[str, Front]

    @classmethod
    def of(cls, fronts: Sequence[Front], scenario: Scenario) -> Self:
        """Of different fronts with one name, the later ones become NAME_2, NAME_3 and so on."""
        distinct = {(front.name, front.identity): front for front in fronts}.values()
        taken, named = {front.name for front in distinct}, {}
        for front in distinct:
            if front.name in named:
                name = next(name for number in count(2) if (name := f"{front.name}_{number}") not in taken)
                taken.add(name)
                front = replace(front, name=name)
            named[front.name] = evaluate(front, scenario)
        return cls(scenario, named)

    @cached_property
    def table(self) -> pd.DataFrame:
        """By policy name: its front, and every indicator's mean and bad tail."""
        tables = [front.table(list(self.objectives)).assign(front=name) for name, front in self.fronts.items()]
        return pd.concat(tables)[["front", *self.objectives]]

    @cached_property
    def objectives(self) -> dict[str, Objective]:
        return {objective.name: objective for objective in describe(self.scenario.basin)}

    @cached_property
    def searched(self) -> list[str]:
        """The names of the fronts, without the single rules that come and go."""
        return [name for name, front in self.fronts.items() if len(front) > 1 or not front.holds_rules]

    def quality_scale(self, objectives: Sequence[Objective]) -> QualityScale:
        """Of the searched fronts, whole."""
        return QualityScale([self.fronts[name].costs(tuple(objectives)) for name in self.searched], objectives)

    def costs_by_front(self, rows: pd.DataFrame, objectives: Sequence[Objective]) -> dict[str, Floats]:
        """Some rows of the table, for each searched front."""
        costs = rows[[each.name for each in objectives]].to_numpy() * signs(objectives)
        fronts = rows["front"].to_numpy()
        return {name: costs[fronts == name] for name in self.searched}

    def front_of(self, policy: str) -> Front:
        return self.fronts[str(self.table.at[policy, "front"])]

    def title_of(self, policy: str) -> str:
        """What people see. A rule saved as cairo-1 is the policy cairo-1-0, in case a front cairo has a cairo-1."""
        name = policy.removesuffix("-0")
        is_lone_rule = name in self.fronts and self.fronts[name].holds_rules and len(self.fronts[name]) == 1
        return name if is_lone_rule and name not in self.table.index else policy_title(policy)

    def replay(self, policy: str) -> Replay:
        return replay_policy(self.front_of(policy), policy, self.scenario)

    def outcomes(self, policy: str, indicators: Sequence[str]) -> Outcomes:
        front = self.front_of(policy)
        simulator = simulator_for(front, self.scenario, indicators)
        return simulator.run(front.parameters[[front.row(policy)]], self.scenario.futures)

    def all_outcomes(self, indicators: Sequence[str]) -> Outcomes:
        """In the order of the table's rows."""
        runs = (
            simulator_for(front, self.scenario, indicators).run(front.parameters, self.scenario.futures)
            for front in self.fronts.values()
        )
        return Outcomes.joined(list(runs))
