"""The search for rules proposes only what people could sign."""

import numpy as np
import pytest

from nile.basin.scenario import load_scenario
from nile.decisions.rule_review import overruled, usage
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import load_front
from nile.fronts.rule_space import RuleSpace, plain_rule
from nile.fronts.rules import rule_front
from nile.rules.droughts import DroughtDuty
from nile.rules.usual import MeetDemand, Power
from nile.training.request import Request
from nile.training.train import train

BASINS = ("eastern-nile", "practice-river")


def figures(number):
    return len(f"{number:.12g}".replace(".", "").strip("0"))


def unsignable_terms(rules, scenario):
    basin = scenario.basin
    plain = replay_policy(rule_front("plain", plain_rule(basin)), 0, scenario)
    for clause in {clause for rule in rules for clause in rule.clauses}:
        dam, inflows_m3s = basin.river[basin.network.index[clause.dam]], plain.series[f"{clause.dam}_inflow_m3s"]
        if any(figures(value) > (4 if name.endswith("level_m") else 3) for name, value in clause.terms):
            yield "no round figure", clause
        if isinstance(clause, DroughtDuty):
            years_bcm = (inflows_m3s * plain.seconds).reshape(-1, 12).sum(axis=1) / 1e9
            if (years_bcm < clause.below_bcm).mean() > 0.27:  # a quarter, but of other futures than the search's
                yield "no drought", clause
        if isinstance(clause, Power):
            head_m = dam.level_m[-1] - dam.plant.tailwater_m
            most_mw = min(dam.plant.capacity_mw, 9.81e-3 * dam.plant.efficiency * inflows_m3s.mean() * head_m)
            if max([clause.mw, *(step.mw for step in clause.steps)]) > most_mw:
                yield "more power than the mean flow yields from a full reservoir", clause
        if isinstance(clause, MeetDemand) and overruled(clause, basin):
            yield "too deep a cut", clause


def idle_clauses(front, scenario):
    for row, policy in enumerate(front.policies):
        used = usage(rule := front.rule(row), replay_policy(rule_front("rule", rule), 0, scenario))
        yield from ((policy, clause) for clause, use in zip(rule.clauses, used, strict=True) if use.never_acts)


@pytest.mark.parametrize("name", BASINS)
def test_whatever_an_optimiser_proposes_stands_for_terms_that_could_be_signed(name):
    scenario, random = load_scenario(name), np.random.default_rng(0)
    space = RuleSpace(scenario)
    rules = space.rules(space.tidy(random.uniform(space.lower - 100, space.upper + 100, (60, len(space.lower)))))
    rules += space.rules(space.tidy(space.space.vary(*space.space.draw(120, random).reshape(2, 60, -1), random)))
    assert {"power", "demand", "drought-duty", "help"} <= {clause.kind for rule in rules for clause in rule.clauses}
    assert not list(unsignable_terms(rules, scenario))


@pytest.mark.parametrize("name", BASINS)
def test_a_search_chooses_clauses_that_all_act(name):
    scenario = load_scenario(name)
    front = train(scenario, Request(algorithm="rules", evaluations=1500, size=12))
    rules = [front.rule(row) for row in range(len(front))]
    assert len({tuple(clause.kind for clause in rule.clauses) for rule in rules}) > 2
    assert not list(unsignable_terms(rules, scenario))
    assert not list(idle_clauses(front, scenario))


def test_the_shipped_rules_could_be_signed():
    front, scenario = load_front("rules"), load_scenario()
    assert not list(unsignable_terms([front.rule(row) for row in range(len(front))], scenario))
    assert not list(idle_clauses(front, scenario))
