"""No agreement, on a river so small that each party's best response is known."""

import pytest
from commands import nile
from rivers import STRAW_MAN, two_party_basin, written

from nile.basin.scenario import Scenario, load_scenario
from nile.decisions import baseline
from nile.decisions.baseline import best_response, deviations, no_agreement, operating_limits, values_of, work_out
from nile.fronts.rules import load_rule, rule_bytes
from nile.rules.usual import MeetDemand
from nile.simulation.summary import describe

EFFORT = 0.05


@pytest.fixture(scope="module")
def scenario():
    return Scenario.of(two_party_basin())


@pytest.fixture(scope="module")
def worked_out(scenario):
    return work_out(scenario, effort=EFFORT)


def interests_under(rule, scenario):
    return list(values_of(rule, scenario, describe(scenario.basin, scenario.basin.interests)).values())


def clauses_of(rule, dam):
    return [clause for clause in rule.clauses if clause.dam == dam]


def test_each_party_gets_the_most_that_its_dam_can_give_and_writes_no_idle_clause(scenario, worked_out):
    assert interests_under(worked_out, scenario) == pytest.approx([60, 0], abs=0.01)
    assert [clause.kind for clause in worked_out.clauses] == ["power", "demand"]
    assert worked_out.clauses[1] == MeetDemand(dam="Pond")
    assert "No party's position" in worked_out.description


def test_the_party_upstream_takes_no_account_of_the_one_below(worked_out):
    thirsty = Scenario.of(two_party_basin(demand_m3s=600))
    rule = work_out(thirsty, effort=EFFORT)
    assert clauses_of(rule, "Tank") == clauses_of(worked_out, "Tank")
    assert interests_under(rule, thirsty)[1] > 5


def test_the_party_downstream_answers_the_clauses_that_were_chosen_above_it(scenario, monkeypatch):
    turns = []

    def recorded(scenario, rule, country, *more):
        turns.append((country, rule.clauses[0].kind))
        return best_response(scenario, rule, country, *more)

    monkeypatch.setattr(baseline, "best_response", recorded)
    work_out(scenario, effort=0.01)
    assert turns == [("Upland", "inflow"), ("Lowland", "power")]


def test_a_straw_man_is_caught_and_each_party_changes_only_its_own_clauses(scenario):
    upland, lowland = deviations(scenario, STRAW_MAN, effort=EFFORT)
    assert [*upland.changes.values()] == [pytest.approx((0, 60), abs=0.01)]
    assert [*lowland.changes.values()] == [pytest.approx((60 * 184 * 86_400 / 1e9, 0), abs=0.01)]
    assert upland.gain == pytest.approx(60, abs=0.01)
    assert upland.sentence == "Upland could do noticeably better alone: Upland's firm power from 0 to 60 MW."
    assert lowland.is_noticeable
    assert clauses_of(upland.rule, "Pond") == clauses_of(STRAW_MAN, "Pond")
    assert clauses_of(lowland.rule, "Tank") == clauses_of(STRAW_MAN, "Tank")


def test_nobody_gains_by_leaving_what_was_worked_out(scenario, worked_out):
    assert [each.sentence for each in deviations(scenario, worked_out, effort=EFFORT)] == [
        f"No clauses were found with which {party} does noticeably better alone." for party in ("Upland", "Lowland")
    ]


def test_it_is_worked_out_once_for_a_river_and_its_interests_and_never_for_the_nile(scenario, monkeypatch):
    asked = []
    monkeypatch.setattr(baseline, "work_out", lambda scenario: asked.append(scenario) or STRAW_MAN)
    assert no_agreement(load_scenario(count=2)) == load_rule()
    assert no_agreement(scenario) == no_agreement(Scenario.of(two_party_basin())) == STRAW_MAN
    assert len(asked) == 1
    no_agreement(Scenario.of(two_party_basin(demand_m3s=70)))
    no_agreement(Scenario.of(scenario.basin.with_party("Upland", interests={"upland_energy_twh": 0.01})))
    assert len(asked) == 3


@pytest.mark.parametrize(
    ("limit", "least_mw"), [({"value": 40}, 40), ({"value": 500}, 60), ({"share_of_no_agreement": 0.9}, 54)]
)
def test_an_operating_limit_asks_no_more_than_no_agreement_achieves(limit, least_mw, worked_out, monkeypatch):
    monkeypatch.setattr(baseline, "work_out", lambda scenario: worked_out)
    basin = two_party_basin().changed(search_limits=[{"indicator": "upland_firm_power_mw"} | limit])
    assert [*operating_limits(Scenario.of(basin)).values()] == [pytest.approx(least_mw, abs=0.01)]


def test_a_district_keeps_the_one_whose_demand_it_takes():
    scenario = load_scenario("sari-2022")
    assert best_response(scenario, load_rule(), "Ethiopia", effort=0.001) != load_rule()


@pytest.mark.usefixtures("quick_baselines")
def test_the_command_writes_the_rule_that_it_prints_and_checks_another(scenario, tmp_path):
    river = "--basin", written(scenario.basin, tmp_path)
    said = nile("baseline", *river, "--out", out := tmp_path / "alone.toml").out
    assert nile("clauses", out, *river).out.strip() in said
    assert "Lowland's water shortage (BCM a year): 0.00" in said
    assert "exists already" in nile("baseline", *river, "--out", out, ok=False).err
    out.write_bytes(rule_bytes(STRAW_MAN))
    assert nile("baseline", *river, "--check", out).out.count("could do noticeably better alone") == 2
