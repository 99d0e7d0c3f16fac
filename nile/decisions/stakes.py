"""What one party has at stake with no agreement, and what a policy changes: the figures of its briefing."""

from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from nile.basin.fields import key_of
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin, Stress
from nile.basin.stresses import stress_named, stresses_of
from nile.decisions.bad_years import Years, yearly, years_with_no_agreement
from nile.decisions.baseline import no_agreement
from nile.decisions.stress import stressed
from nile.decisions.verdict import Verdict, verdict_on
from nile.decisions.what_if import Sensitivity, sensitivities, without_causes
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, replay_policy
from nile.fronts.front import Front
from nile.fronts.rules import NO_AGREEMENT, rule_front
from nile.objective import Objective
from nile.rules.rule import Rule
from nile.simulation.replay import Replay
from nile.simulation.summary import describe


@dataclass(frozen=True)
class Outlook:
    """One interest under one policy."""

    value: float
    """As `evaluate` gives it."""
    years: Years


@dataclass(frozen=True)
class Stake:
    """One interest with no agreement (alone) and with the policy (agreed)."""

    interest: Objective
    alone: Outlook
    agreed: Outlook
    alone_in_drought: Outlook
    agreed_in_drought: Outlook
    without: dict[str, Outlook | None]
    """No agreement, by the cause that is taken away. None where the interest goes with a dam."""

    @property
    def main_causes(self) -> list[str]:
        """Each one without which half of the bad years or more are gone."""
        share = self.alone.years.share_of_years
        return [
            cause
            for cause, outlook in self.without.items()
            if outlook and share and outlook.years.share_of_years <= share / 2
        ]


@dataclass(frozen=True)
class PartyStakes:
    """All the figures of one party's briefing on one policy."""

    party: str
    policy: str
    description: str
    """Of a single written rule. A preset's says which of its terms are recalled or illustrative."""
    scenario: Scenario
    drought: Stress
    stakes: list[Stake]
    sensitivities: list[Sensitivity]
    verdict: Verdict
    """On all parties' interests."""


@dataclass(frozen=True)
class _Run:
    """Of a front of one policy."""

    values: pd.Series
    replay: Replay

    @classmethod
    def of(cls, policy: Front, scenario: Scenario) -> Self:
        return cls(evaluate(policy, scenario).table().iloc[0], replay_policy(policy, 0, scenario))

    def outlook(self, interest: Objective, judged_as: Years) -> Outlook:
        values = yearly(self.replay, self.replay.scenario.basin.indicators[interest.name])
        return Outlook(float(self.values[interest.name]), replace(judged_as, values=values))


def sign_of_change(interest: Objective, value: float, base: float) -> int:
    """1 if the value is noticeably better than the base, -1 if it is noticeably worse, and else 0."""
    verdict = verdict_on(pd.Series({interest.name: value}), {interest.name: base}, [interest])
    if verdict.gains:
        return 1
    return -1 if verdict.losses else 0


def briefed_parties(basin: Basin) -> list[str]:
    """Those that have an interest, upstream first."""
    return [country for country in basin.countries if basin.interests_of(country)]


def party_named(basin: Basin, name: str) -> str:
    """Whatever its case."""
    known = {key_of(country): country for country in briefed_parties(basin)}
    if key_of(name) not in known:
        raise InputError(f"{basin.name}: no party {name} with an interest; choose from {', '.join(known.values())}")
    return known[key_of(name)]


def drought_of(scenario: Scenario) -> str:
    """The first dry spell within the horizon among the basin's own stresses, or else among the usual ones."""
    for stress in (*scenario.basin.stresses, *stresses_of(scenario.basin).values()):
        if stress.spell and stress.spell.mean_factor < 1 and stress.spell.start_year < scenario.futures.months // 12:
            return stress.name
    return "0:7:0.75"  # the file has put others in the place of the usual droughts


def stakes_of(
    front: Front, policy: str | int, scenario: Scenario, party: str, baseline_rule: Rule | None = None
) -> PartyStakes:
    """No agreement is by default the scenario's own."""
    basin, party, row = scenario.basin, party_named(scenario.basin, party), front.row(policy)
    front.simulated_form()  # refuses a front that holds values but no policies
    chosen = replace(front, parameters=front.parameters[[row]], values={}, stamp=None)
    rule = baseline_rule or no_agreement(scenario)
    drought = drought_of(scenario)
    interests = describe(basin, basin.interests_of(party))
    baseline, dry = rule_front(NO_AGREEMENT, rule), stressed(scenario, drought)
    alone, agreed = _Run.of(baseline, scenario), _Run.of(chosen, scenario)
    alone_in_drought, agreed_in_drought = _Run.of(baseline, dry), _Run.of(chosen, dry)
    runs_without = {
        cause: _Run.of(rule_front(NO_AGREEMENT, refitted), setting)
        for cause, (refitted, setting) in without_causes(rule, scenario).items()
    }
    stakes = []
    for interest in interests:
        years = years_with_no_agreement(alone.replay, basin.indicators[interest.name])
        without = {
            cause: run.outlook(interest, years) if interest.name in run.values else None
            for cause, run in runs_without.items()
        }
        stakes.append(
            Stake(
                interest,
                alone=alone.outlook(interest, years),
                agreed=agreed.outlook(interest, years),
                alone_in_drought=alone_in_drought.outlook(interest, years),
                agreed_in_drought=agreed_in_drought.outlook(interest, years),
                without=without,
            )
        )
    return PartyStakes(
        party=party,
        policy=front.policies[row],
        description=front.description,
        scenario=scenario,
        drought=stress_named(basin, drought),
        stakes=stakes,
        sensitivities=sensitivities(chosen, rule, scenario, interests),
        verdict=verdict_on(agreed.values, alone.values, describe(basin, basin.interests)),
    )
