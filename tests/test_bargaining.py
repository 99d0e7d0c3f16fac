"""Small cases worked out by hand."""

import json

import pandas as pd
import pytest
from commands import nile
from nile.policies.rule_terms import Rule

from nile.basin.scenario import Scenario
from nile.decisions.bargaining import best_improvement, gains, price, propose
from nile.decisions.defection import KEPT, defection
from nile.decisions.overlap import overlap
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.rules import rule_front
from nile.objective import Objective
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import describe

SHORT = Objective(name="short", title="Shortage", country="Egypt")
LOW = Objective(name="low", title="Low level", country="Egypt")
DRY = Objective(name="dry", title="Dry fields", country="Sudan")
POWER = Objective(name="power", title="Power", country="Ethiopia", lower_is_better=False)


def choices(rows, allowed=None):
    gained = pd.DataFrame.from_dict(rows, "index", float, ["Egypt", "Ethiopia", "Sudan"])
    return {each.method: each.policy for each in propose(gained, allowed)}


def test_the_four_methods_differ_as_they_should():
    rows = {
        "a": (10, 10, 3),  # the largest product, 300
        "b": (6, 6, 6),  # 60% of the most for each
        "c": (7, 7, 4.5),  # nobody's worse than third
        "d": (1, 1, 10),
        "e": (8, 2, 4),
        "f": (
            20,
            -1,
            0,
        ),  # Ethiopia's veto; but it puts Egypt's best at 20, where a leaves Sudan 70% short, c Egypt 68%
    }
    assert choices(rows) == {"nash": "a", "kalai-smorodinsky": "b", "fallback": "c", "least-misery": "c"}
    assert set(choices(rows, ["d", "f"]).values()) == {"d"}
    assert choices(rows | {"f": (40, -1, 0)})["least-misery"] == "a"


def test_they_say_so_when_nothing_beats_no_agreement():
    assert set(choices({"same": (0, 0, 0), "unfair": (5, 5, -0.1)}).values()) == {None}


def test_a_country_that_cannot_gain_keeps_only_its_veto():
    gained = pd.DataFrame({"Egypt": [1, 3, 9], "Ethiopia": [5, 3, 9], "Sudan": [0, 0, -1]}, list("abc"), dtype=float)
    nash = propose(gained)[0]
    assert (nash.policy, nash.note) == ("b", "No better and no worse than no agreement for Sudan.")


def test_egypts_two_objectives_count_once_by_its_weight():
    table = pd.DataFrame({"short": [0, 4], "low": [0.5, 0], "power": [12, 14]}, ["a", "b"])
    gained = gains(table, pd.Series({"short": 4, "low": 0.25, "power": 10}), {SHORT: 3, LOW: 1, POWER: 7})
    assert gained.to_dict("list") == {"Egypt": [0.75 - 0.125, 0.125], "Ethiopia": [0.5, 1]}


TABLE = pd.DataFrame(
    {"short": [0, 2, 4, 10], "dry": [0, 0, 0, 0], "power": [10, 11, 14, 15]}, list("abcd"), dtype=float
)


def test_red_lines_leave_an_overlap_or_name_the_conflict_and_the_concessions():
    assert overlap(TABLE, {SHORT: 4, DRY: 0, POWER: 11}).acceptable == ["b", "c"]
    assert overlap(TABLE, {}).acceptable == list("abcd")
    found = overlap(TABLE, {SHORT: 1, DRY: 0, POWER: 14.5})
    assert found.conflicts == [(SHORT, POWER)]
    assert found.alone == {"Egypt": {SHORT: 10}, "Ethiopia": {POWER: 10}}
    assert found.shared == {SHORT: 4, POWER: 14}  # 30% and 10% of the axes
    assert (SHORT.conceded(0.501), POWER.conceded(14.999), SHORT.conceded(0.5)) == (0.51, 14.99, 0.5)


def test_the_price_is_that_of_the_cheapest_nearby_step():
    step = price(TABLE, [SHORT, POWER], "c", SHORT)
    assert (step.policy, step.gain, step.losses_per_unit) == ("a", 4, {POWER: 1})
    assert price(TABLE, [SHORT, POWER], "a", SHORT) is None


def test_what_a_rule_gives_up_is_measured_against_a_policy_that_is_nowhere_worse():
    assert best_improvement(TABLE, [SHORT, POWER], pd.Series({"short": 5, "power": 11})) == "c"
    assert best_improvement(TABLE, [SHORT, POWER], pd.Series({"short": 4, "power": 14})) is None


def test_a_country_that_leaves_takes_only_its_own_clauses_with_it(basin):
    scenario, objectives = Scenario.of(basin, count=5), describe(basin, OBJECTIVES)
    terms = {
        "Ethiopia": {"minimum_release_bcm": 50},
        "Sudan": {"sudan_release_percent": 60},
        "Egypt": {"first_cut_percent": 40},
    }

    def without(*leavers):
        kept = {name: value for country, own in terms.items() if country not in leavers for name, value in own.items()}
        return rule_front("rule", Rule(**kept))

    table = defection(without(), "rule", without(*terms), scenario, objectives)
    for title, front in {KEPT: without()}.items() | {
        f"{country} leaves": without(country) for country in terms
    }.items():
        assert list(table[title]) == pytest.approx(evaluate(front, scenario).table(list(OBJECTIVES)).iloc[0])
    learned = defection(load_front("mones"), "mones-3", without(*terms), scenario, objectives)
    assert learned["Ethiopia leaves"].iloc[3] == table["Ethiopia leaves"].iloc[3] != learned[KEPT].iloc[3]


def test_the_command_proposes_only_what_no_country_loses_by():
    proposals = json.loads(nile("bargain", "compass", "rules", "--stake", "egypt_deficit_bcm=1", "--json").out)
    assert [each["method"] for each in proposals] == ["nash", "kalai-smorodinsky", "fallback", "least-misery"]
    for each in proposals:
        assert each["changes"]["egypt_deficit_bcm"] <= 0.001
        assert each["changes"]["ethiopia_energy_twh"] >= -0.001
    assert "No policy beats no agreement" in nile("bargain", "no-agreement").out


def test_a_change_is_the_difference_of_the_values_as_written():
    shortage = Objective(name="shortage", title="Shortage")
    assert [shortage.change(value, 0.504) for value in (0.127, 0.496, 0.506)] == ["0.37 better", "same", "0.01 worse"]
