"""The public numbers that the room's screens and its record share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from nile.basin.schema import Basin
from nile.basin.stresses import described, stress_named
from nile.decisions.bargaining import Weights, against_baseline, stakes_on
from nile.decisions.defection import defection, defection_title
from nile.decisions.picks import best_for
from nile.decisions.stress import Study, stressed
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.fronts.schema import FrontFile
from nile.language import _, in_english
from nile.objective import Objective
from nile.simulation.summary import describe
from nile.units import Floats
from nile.workshop.documents import Room
from nile.workshop.minutes import Figures, Minute, Topic
from nile.workshop.store import Documents


def countries_of(basin: Basin) -> tuple[str, ...]:
    """Those that get a seat, in alphabetical order, which favours none."""
    if len(basin.countries) < 2:
        has = f"only {basin.countries[0]}" if basin.countries else "none"
        raise InputError(f"A workshop needs two or more parties, and {basin.name} has {has}")
    if sum(bool(basin.interests_of(country)) for country in basin.countries) < 2:
        raise InputError(
            _(
                "A workshop needs two or more parties with interests to bargain on; name them in {basin}",
                basin=basin.name,
            )
        )
    return tuple(sorted(basin.countries))


def fronts_of(room: Room, load: Callable[[str], Front]) -> list[Front]:
    """The room's own, and its no agreement."""
    return [*map(load, room.fronts), rule_front(NO_AGREEMENT, room.baseline)]


def stored_fronts(documents: Documents, room: Room, simulated: Collection | None = None) -> list[Front]:
    """Those that `simulated` has are taken from it, which spares reading and simulating them again."""
    known = simulated.fronts if simulated else {}
    return fronts_of(room, lambda name: known[name] if name in known else documents.get(FrontFile, name).front(name))


@dataclass(frozen=True)
class Agenda:
    """Works out what each step shows, from the room's simulated policies."""

    room: Room
    policies: Collection

    @cached_property
    def stakes(self) -> Weights:
        return stakes_on(self.policies.scenario.basin, self.room.weights)

    @cached_property
    def objectives(self) -> list[Objective]:
        """The basin's, and whatever else a country bargains on, country by country."""
        basin = self.policies.scenario.basin
        distinct = dict.fromkeys([*describe(basin, basin.objective_names), *self.stakes])
        return sorted(distinct, key=lambda each: each.country)

    @property
    def names(self) -> list[str]:
        return [objective.name for objective in self.objectives]

    def draft_values(self) -> dict[str, float]:
        """Every indicator's, under the room's draft."""
        front = evaluate(rule_front("draft", self.room.draft), self.policies.scenario)
        return front.table(list(self.policies.objectives)).iloc[0].to_dict()

    def comparison(self, policies: Sequence[str]) -> pd.DataFrame:
        return against_baseline(self.policies.table, policies, self.objectives)

    def minute(self, topic: Topic, subject: str = "", **content: Any) -> Minute:
        """Under the room's present assumptions."""
        return Minute(
            topic=topic,
            subject=subject,
            scenario=self.room.scenario,
            simulated_on=self.policies.scenario.futures.label,
            baseline=self.room.baseline,
            **content,
        )

    def favourites(self) -> dict[str, str]:
        """By a title: the best policy of each country that has something at stake."""
        countries = sorted({objective.country for objective in self.objectives})
        return {_("Best for {country}", country=each): self._favourite(each) for each in countries}

    def _favourite(self, country: str) -> str:
        """No country would choose what leaves it noticeably worse off than no agreement."""
        table = self.policies.table
        baseline = table.loc[NO_AGREEMENT]
        for each in self.objectives:
            if each.country == country:
                table = table[each.gain(table[each.name], baseline[each.name]) >= -each.noticeable]
        return best_for(table, self.objectives, country)

    @in_english()
    def starting_points(self) -> Minute:
        shown = {NO_AGREEMENT: NO_AGREEMENT} | self.favourites()
        table = self.policies.table.loc[list(shown.values())].set_axis(list(shown))
        return self.minute("starting-points", figures=Figures.of(table, self.objectives))

    @in_english()
    def under_stress(self, policies: Sequence[str], stress: str) -> Minute:
        """With every indicator, since red lines may be on any."""
        scenario, chosen = stressed(self.policies.scenario, stress), stress_named(self.policies.scenario.basin, stress)
        every = self.policies.objectives
        names = list(dict.fromkeys([NO_AGREEMENT, *policies]))
        fronts = list(dict.fromkeys(map(self.policies.front_of, names)))
        table = Study(fronts, names, list(every)).by_policy(scenario).set_index("policy")
        subject = f"{chosen.title}: {described(chosen, scenario.futures.months)}"
        figures, all_indicators = Figures.of(table, self.objectives), Figures.of(table, list(every.values()))
        return self.minute("stress", subject, figures=figures, all_indicators=all_indicators)

    @in_english()
    def if_one_leaves(self, policy: str) -> Minute:
        front, no_agreement = self.policies.front_of(policy), self.policies.fronts[NO_AGREEMENT]
        table = defection(front, policy, no_agreement, self.policies.scenario, self.objectives)
        return self.minute("leaving", policy, figures=Figures.of(table.T.rename(defection_title), self.objectives))

    @in_english()
    def finalists(self, topic: Topic, subject: str = "") -> Minute:
        """The shortlist with its clauses, its levels and every indicator."""
        policies, names = self.policies, list(dict.fromkeys([*self.room.shortlist, NO_AGREEMENT]))
        if missing := set(names) - set(policies.table.index):
            raise InputError(f"The shortlist names {missing.pop()}, which is not one of this workshop's policies")
        replays = {name: policies.replay(name) for name in names}
        fronts = {name: policies.front_of(name) for name in self.room.shortlist}
        return self.minute(
            topic,
            subject,
            figures=Figures.of(policies.table.loc[names], self.objectives),
            all_indicators=Figures.of(policies.table.loc[names], list(policies.objectives.values())),
            rules={name: front.rule(name) for name, front in fronts.items() if front.holds_rules},
            levels_m={
                dam.name: {name: _first_and_band(each.series[f"{dam.name}_level_m"]) for name, each in replays.items()}
                for dam in policies.scenario.basin.largest_dams
            },
        )


def _first_and_band(levels_m: Floats) -> list[list[float]]:
    first, others = levels_m[0], levels_m[1:]
    rows = [first, others.min(axis=0), others.max(axis=0)] if len(others) else [first]
    return np.round(rows, 2).tolist()
