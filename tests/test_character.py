"""A policy's one line, on written rules whose character is known."""

import pytest

from nile.basin.files import load_basin
from nile.basin.scenario import Scenario
from nile.decisions.character import Trait, character, traits_of
from nile.fronts.evaluation import replay_policy
from nile.fronts.rule_space import plain_rule
from nile.fronts.rules import rule_front
from nile.policies.wirings import network_form
from nile.rules.rule import Rule
from nile.simulation.replay import replay

POWER = {"kind": "power", "dam": "GERD", "mw": 1400}
SUPPLY = {"kind": "demand", "dam": "HAD", "percent": 100}
HELP = {"kind": "help", "dam": "GERD", "to_dam": "HAD", "below_level_m": 165, "bcm_a_year": 15}


@pytest.fixture(scope="module")
def run(basin):
    scenario = Scenario.of(basin, count=32)

    def replayed(*clauses):
        return replay_policy(rule_front("rule", Rule.checked({"clauses": clauses}, "rule")), 0, scenario)

    return replayed


def kinds(replayed, without=None):
    return [(trait.kind, trait.dam) for trait in traits_of(replayed, without)]


def test_no_agreement_is_not_compared_with_itself(run):
    usual = run(POWER | {"mw": 1500}, SUPPLY)
    assert traits_of(usual, usual) == traits_of(usual, None)
    assert character(traits_of(usual, usual)) == "Runs GERD part full. Keeps GERD's power mostly steady."


def test_more_power_runs_the_lake_lower_and_less_holds_it_higher(run):
    usual, drained = run(POWER, SUPPLY), run(POWER | {"mw": 2200}, SUPPLY)
    assert kinds(usual)[0] == ("high", "GERD")
    assert kinds(drained)[0] == ("low", "GERD")
    assert kinds(drained, usual)[0] == ("lower", "GERD")
    assert kinds(run(POWER | {"mw": 800}, SUPPLY), usual)[0] == ("higher", "GERD")
    assert kinds(run(POWER | {"mw": 1401}, SUPPLY), usual)[0] == ("alike", "GERD")


def test_help_is_found_and_so_is_its_withdrawal(run):
    usual, helping = run(POWER, SUPPLY), run(POWER, HELP, SUPPLY)
    assert "Helps Aswan when it is low." in character(traits_of(helping, usual))
    assert not {"helps", "helps-rarely"} & {kind for kind, _ in kinds(usual, helping)}
    assert ("sends-less", "Aswan") in kinds(run(POWER | {"mw": 800}, SUPPLY), helping)


def test_a_chosen_cut_is_rationing_and_an_empty_lake_is_not(run, basin):
    assert ("rations-often", "Aswan") in kinds(run(POWER, SUPPLY | {"percent": 90}))
    dry = Scenario.of(basin.changed(flow_factor=0.5), count=4)
    emptied = replay_policy(rule_front("rule", Rule.checked({"clauses": [POWER, SUPPLY]}, "rule")), 0, dry)
    assert (emptied.series["Egypt_deficit_m3s"] > 100).mean() > 0.25
    assert not {("rations", "Aswan"), ("rations-often", "Aswan")} & set(kinds(emptied))


def test_a_release_follows_the_seasons_or_evens_them_out(run):
    inflow = {"kind": "inflow", "dam": "GERD", "percent": 100}
    assert ("seasonal-release", "GERD") in kinds(run(inflow | {"period": "month"}, SUPPLY))
    assert ("even-release", "GERD") in kinds(run(inflow | {"period": "year"}, SUPPLY))


@pytest.mark.parametrize("left_out", [[], ["Harbour"], ["Harbour", "Crown"]], ids=str)
def test_any_basin_gets_a_line_about_its_own_dams(left_out):
    scenario = Scenario.of(load_basin("practice-river").without(left_out).changed(horizon_months=30), count=2)
    form = network_form(scenario.basin)
    usual = replay_policy(rule_front("rule", plain_rule(scenario.basin)), 0, scenario)
    traits = traits_of(replay(form, [0.0] * form.parameter_count, scenario), usual)
    assert 1 <= len(traits) <= 3
    assert {trait.dam for trait in traits} <= {dam.label for dam in scenario.basin.dams}
    assert tuple(Trait.model_validate_json(trait.model_dump_json()) for trait in traits) == traits


def test_a_line_stays_short():
    traits = [Trait(kind=kind, dam="The Great Dam of the Upper Gorge") for kind in ("high", "helps", "rations")]
    assert character(traits) == "Holds The Great Dam of the Upper Gorge high."
    assert character([]) == "There is no dam to run."
