"""Small cases worked out by hand."""

import json
import re

import pandas as pd
import pytest
from commands import nile

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions.bargaining import best_improvement, gains, price, propose, stakes_on
from nile.decisions.baseline import no_agreement
from nile.decisions.defection import KEPT, defection
from nile.decisions.overlap import overlap
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front, shipped_fronts
from nile.fronts.rules import load_rule, rule_front
from nile.objective import Objective
from nile.rules.least import YearlyRelease
from nile.rules.rule import Rule
from nile.rules.usual import MeetDemand
from nile.simulation.summary import describe

SHORT = Objective(name="short", title="Shortage", country="Egypt")
LOW = Objective(name="low", title="Low level", country="Egypt")
DRY = Objective(name="dry", title="Dry fields", country="Sudan")
POWER = Objective(name="power", title="Power", country="Ethiopia", lower_is_better=False)
GAINS = {
    "a": (10, 10, 3),  # the largest product, 11 * 11 * 4
    "b": (6, 6, 6),  # 60% of the most for each
    "c": (7, 7, 4.5),  # nobody's worse than third
    "d": (1, 1, 10),
    "e": (8, 2, 4),
}


def proposals(rows):
    """From each country's gain in noticeable differences."""
    stakes = {
        Objective(name=country, title="Gain", unit="steps", country=country, lower_is_better=False, noticeable=1): 1
        for country in ("Egypt", "Ethiopia", "Sudan")
    }
    table = pd.DataFrame.from_dict(rows, "index", float, [each.name for each in stakes])
    return propose(table, dict.fromkeys(table, 0), stakes)


def choices(rows):
    return {each.method: each.policy for each in proposals(rows)}


def test_the_four_methods_differ_as_they_should():
    assert choices(GAINS) == {"nash": "a", "kalai-smorodinsky": "b", "fallback": "c", "least-misery": "b"}
    # Egypt's best is now 20: a leaves it 10 short of that, b 14; but a gives Sudan only 30% of its most.
    assert choices(GAINS | {"f": (20, 0, 0), "b": (7, 6, 6)})["least-misery"] == "a"


def test_a_policy_that_is_no_deal_has_no_bearing_on_any_method():
    assert choices(GAINS | {"vetoed": (400, -1, 0), "ruinous": (-900, -900, 70)}) == choices(GAINS)


def test_it_makes_no_difference_which_other_fronts_are_loaded(basin):
    scenario, stakes = load_scenario(), stakes_on(basin, {})
    alone = evaluate(load_front("no-agreement"), scenario).table().iloc[0]
    tables = {name: evaluate(load_front(name), scenario).table() for name in shipped_fronts()}
    without_deals = [table for table in tables.values() if not propose(table, alone, stakes)[0].policy]
    own = propose(tables["compass"], alone, stakes)
    assert without_deals
    assert all(each.policy for each in own)
    assert propose(pd.concat([*without_deals, tables["compass"]]), alone, stakes) == own


def test_with_no_deal_they_say_who_blocks_and_show_the_nearest():
    found = proposals({"same": (0, 0, 0), "unfair": (5, 5, -2), "worse": (9, -3, -3)})
    assert {(each.policy, each.nearest) for each in found} == {(None, "unfair")}
    assert found[0].note == "There is no deal. The nearest is unfair. Sudan loses 2 steps in “Gain”."
    assert {each.note for each in proposals({})} == {"There is no policy to choose from."}


def test_a_country_that_cannot_gain_keeps_only_its_veto():
    found = proposals({"a": (1, 5, 0.9), "b": (3, 3, -0.9), "c": (9, 9, -1)})
    assert {(each.policy, each.note) for each in found} == {
        ("b", "No better and no worse than no agreement for Sudan.")
    }


def test_egypts_two_interests_count_once_by_its_weight():
    steps = pd.DataFrame({"short": [4, 0], "low": [-2, 2], "power": [2, 4]}, ["a", "b"])
    assert gains(steps, {SHORT: 3, LOW: 1, POWER: 7}).to_dict("list") == {"Egypt": [3 - 0.5, 0.5], "Ethiopia": [2, 4]}


def test_a_country_bargains_on_its_interests_unless_it_chooses_others(basin):
    stakes = stakes_on(basin, {"egypt_worst_year_bcm": 2})
    assert {each.name for each in stakes} == {
        "egypt_worst_year_bcm",
        *basin.interests_of("Ethiopia"),
        *basin.interests_of("Sudan"),
    }
    for weight in (0, -1):
        with pytest.raises(InputError, match="each country needs one above zero"):
            propose(pd.DataFrame(), {}, stakes_on(basin, {"egypt_worst_year_bcm": weight}))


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
    assert (step.policy, step.gain, step.losses) == ("a", 4, {POWER: 4})
    assert price(TABLE, [SHORT, POWER], "a", SHORT) is None


def test_what_a_rule_gives_up_is_measured_against_a_policy_that_is_nowhere_worse():
    assert best_improvement(TABLE, [SHORT, POWER], pd.Series({"short": 5, "power": 11})) == "c"
    assert best_improvement(TABLE, [SHORT, POWER], pd.Series({"short": 4, "power": 14})) is None


def test_a_country_that_leaves_takes_only_its_own_clauses_with_it(basin):
    names = list(basin.objective_names)
    scenario, objectives, alone = Scenario.of(basin, count=5), describe(basin, names), load_rule()
    terms = {
        "Ethiopia": YearlyRelease(dam="GERD", bcm=50),
        "Sudan": YearlyRelease(dam="Roseires", bcm=60),
        "Egypt": MeetDemand(dam="HAD", percent=80),
    }

    def without(*leavers):
        kept = [own for country, own in terms.items() if country not in leavers]
        usual = [each for each in alone.clauses if (each.kind, each.dam) not in {(own.kind, own.dam) for own in kept}]
        return rule_front("rule", Rule(clauses=(*usual, *kept)))

    table = defection(without(), "rule", without(*terms), scenario, objectives)
    for title, front in {KEPT: without()}.items() | {country: without(country) for country in terms}.items():
        assert list(table[title]) == pytest.approx(evaluate(front, scenario).table(names).iloc[0])
    learned = defection(load_front("mones"), "mones-3", without(*terms), scenario, objectives)
    assert learned["Ethiopia"].iloc[3] == table["Ethiopia"].iloc[3] != learned[KEPT].iloc[3]


def assert_all_are_deals(said, basin):
    found = json.loads(said)
    assert [each["method"] for each in found] == ["nash", "kalai-smorodinsky", "fallback", "least-misery"]
    for each in found:
        steps = [own.gain(each["changes"][own.name], 0) / own.noticeable for own in describe(basin, basin.interests)]
        assert min(steps) > -1
        assert max(steps) >= 1


def test_the_command_proposes_only_deals(basin):
    assert_all_are_deals(nile("bargain", "compass", "rules", "--json").out, basin)
    assert "There is no deal" in nile("bargain", "no-agreement").out
    assert re.search(r"It costs Ethiopia [\d.]+ TWh a year, worth", nile("bargain", "pass-through").out)


@pytest.mark.usefixtures("quick_baselines")
def test_deals_are_sought_and_bargained_over_on_the_practice_river():
    river, scenario = ("--basin", "practice-river"), load_scenario("practice-river")
    nile("train", *river, "--algorithm", "rules", "--deals", "--evaluations", 600, "--size", 10)
    assert_all_are_deals(nile("bargain", "rules1", *river, "--json").out, scenario.basin)
    assert {clause.dam for clause in no_agreement(scenario).clauses} == {"Crown", "Reed", "Harbour"}


def test_a_change_is_the_difference_of_the_values_as_written():
    shortage = Objective(name="shortage", title="Shortage")
    assert [shortage.change(value, 0.504) for value in (0.127, 0.496, 0.506)] == ["0.37 better", "same", "0.01 worse"]
    low_lake = Objective(name="low", title="Low lake", is_share=True, decimals=3)
    assert low_lake.change(0.071, 0.081) == "1.0 points better"
