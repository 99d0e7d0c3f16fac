"""Files as released versions wrote them. Never change a fixture: add one for each new format version."""

import json
import sqlite3
import tomllib
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import tomli_w

from nile.basin.files import load_basin
from nile.basin.futures import Futures
from nile.basin.scenario import Scenario, StoredScenario, load_scenario
from nile.files import write_atomically
from nile.fronts.evaluation import evaluate, is_current, simulator_for
from nile.fronts.files import load_front
from nile.fronts.returns import evaluate_returns
from nile.fronts.rules import load_rule, parse_rule, rule_front
from nile.reports.workshop import WorkshopRecord
from nile.rules.format_1 import named_terms
from nile.workshop.documents import STEPS
from nile.workshop.files import import_workshop
from nile.workshop.seat import Seat
from nile.workshop.store import Store

FIXTURES = Path(__file__).parent / "fixtures"
EDITED = FIXTURES / "edited-0.2.0"
"""Odd names, an Ethiopian district, a spell, and an extra dam with half a plant and half a default rule."""
BASIN_OF = {
    **dict.fromkeys(sorted(FIXTURES.glob("front-*-v[12].json")), FIXTURES / "basin-v1.toml"),
    **dict.fromkeys(sorted(FIXTURES.glob("front-*-v3.json")), FIXTURES / "basin-v2.toml"),
    **dict.fromkeys(sorted(EDITED.glob("*.json")), EDITED / "basin.toml"),
}
OLD_RIVER_FRONTS = [path for path in BASIN_OF if "v3" not in path.name and "environment" not in path.name]


@pytest.mark.parametrize("path", BASIN_OF, ids=lambda path: path.stem)
def test_a_front_opens_and_its_policies_do_what_they_did(path):
    front, scenario = load_front(path), load_scenario(BASIN_OF[path], count=3)
    again = evaluate_returns(front) if front.environment else evaluate(front.with_values({}, "", ""), scenario)
    table, firm = again.table(list(front.values)), "ethiopia_firm_power_mw"
    if firm in table:  # these versions stored its mean over the futures
        table[firm] = simulator_for(front, scenario, [firm]).run(front.parameters, scenario.futures).means()
    np.testing.assert_allclose(table, front.table(), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("path", OLD_RIVER_FRONTS, ids=lambda path: path.stem)
def test_an_old_front_runs_on_todays_default_basin(path):
    front, scenario = load_front(path), load_scenario(count=3)
    assert not is_current(front, scenario)
    assert evaluate(front, scenario).table()["ethiopia_energy_twh"].between(8, 17).all()


def test_a_dam_of_format_1_passes_its_inflow_on_top_of_what_its_rule_states():
    dam = next(dam for dam in load_basin(EDITED / "basin.toml").dams if dam.name == "Upper Dal-2")
    assert (dam.default_rule.inflow_share, dam.default_rule.fixed_m3s, dam.plant.tailwater_m) == (1, 40, 0)


def test_a_basin_and_a_rule_open():
    basin, rule = load_basin(FIXTURES / "basin-v1.toml"), load_rule(FIXTURES / "rule-v1.toml")
    assert (basin.spells[0].years, basin.districts[0].name, basin.evaporation_factor) == (7, "Upstream", 1.1)
    _, yearly, duty, floor, *_ = rule.clauses
    assert (yearly.bcm, duty.over_years, duty.above_level_m, floor.level_m) == (37, 4, 603, 603)
    assert rule.description == "A sample"


def test_a_rule_of_format_2_opens_with_every_term():
    rule = load_rule(FIXTURES / "rule-v2.toml")
    assert len({clause.kind for clause in rule.clauses}) == 13
    stored = tomllib.loads((FIXTURES / "rule-v2.toml").read_text(encoding="utf-8"))
    assert rule.model_dump(mode="json", exclude_unset=True) == stored
    assert len(evaluate(rule_front("sample", rule), load_scenario(count=1))) == 1


def test_random_rules_of_format_1_do_what_they_did_from_their_front_and_from_their_files():
    """Forty random rules, the lowest and highest terms, and the four presets, with the values that 0.2.0 gave them."""
    path = FIXTURES / "rules-random-0.2.0.json"
    front, scenario = load_front(path), load_scenario(FIXTURES / "eastern-nile-0.2.0.toml", count=5)
    table, firm = evaluate(front.with_values({}, "", ""), scenario).table(list(front.values)), "ethiopia_firm_power_mw"
    table[firm] = simulator_for(front, scenario, [firm]).run(front.parameters, scenario.futures).means()
    np.testing.assert_allclose(table, front.table(), rtol=1e-6, atol=1e-6)
    for row, numbers in enumerate(json.loads(path.read_bytes())["parameters"]):
        assert parse_rule(tomli_w.dumps(named_terms(numbers)).encode(), "old.toml") == front.rule(row)


def test_the_default_rule_of_format_1_gives_the_expected_first_twenty_years(reference):
    whole = load_scenario(FIXTURES / "eastern-nile-0.2.0.toml", inflows=reference / "wheeler-2018/baseline.csv.gz")
    scenario = Scenario.of(whole.basin, Futures.recorded(whole.futures.flows_m3s[:, :240], 2018, "20 years"))
    values = evaluate(rule_front("old", parse_rule(b"format_version = 1", "old.toml")), scenario).table().iloc[0]
    assert (values["ethiopia_energy_twh"], values["egypt_deficit_bcm"]) == pytest.approx((15.1, 0.2), abs=0.05)


@pytest.mark.parametrize("is_imported", [True, False], ids=["imported", "in-the-data-folder"])
def test_a_workshop_opens_whole(is_imported):
    content = (FIXTURES / "workshop-v1.sqlite").read_bytes()
    if is_imported:
        facilitator = Seat(import_workshop(content, "workshop.sqlite"))
    else:
        facilitator = Seat(Store.named("old"))
        write_atomically(facilitator.store.path, content)
        assert facilitator.look().room.title == "Sample"
        assert facilitator.store.path.read_bytes() == content
    egypt = Seat.at_link(facilitator.new_link("Egypt"))
    assert egypt.look().positions["Egypt"].red_lines == {}
    seat_view = egypt.set_passphrase("our own words").look()
    with closing(sqlite3.connect(facilitator.store.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        kinds = Counter(kind for (kind,) in connection.execute("SELECT kind FROM documents"))
        assert '"record"' in connection.execute("SELECT body FROM documents WHERE kind = 'room'").fetchone()[0]
    links = 1 if is_imported else 3
    assert kinds == {"room": 1, "scenario": 1, "front": 5, "position": 1, "ballot": 1, "passphrase": 1, "link": links}
    assert (STEPS[seat_view.room.step], seat_view.room.shortlist) == ("Record", ("draft1", "rules-0"))
    assert (seat_view.positions["Egypt"].red_lines, seat_view.positions["Egypt"].notes) == (
        {"egypt_deficit_bcm": 2},
        "ملاحظة",
    )
    assert seat_view.tally(1).loc["draft1", "Sudan"] == "1 of 1"
    assert StoredScenario.of(facilitator.scenario(seat_view.room.scenario)).record.label == "the record ours.csv"
    page = WorkshopRecord.of(facilitator).page()
    assert all(text in page for text in ("Too little in a drought", "at least 37 BCM", "Worked out afterwards"))
