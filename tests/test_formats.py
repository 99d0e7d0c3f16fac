"""Files as released versions wrote them. Never change a fixture: add one for each new format version."""

from pathlib import Path

import numpy as np
import pytest

from nile.basin.files import load_basin
from nile.basin.scenario import StoredScenario, load_scenario
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.returns import evaluate_returns
from nile.fronts.rules import load_rule
from nile.reports.workshop import Record
from nile.workshop.archive import import_workshop
from nile.workshop.seat import Seat

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("front-*.json")), ids=lambda path: path.stem)
def test_a_front_opens_and_its_policies_do_what_they_did(path):
    front = load_front(path)
    scenario = load_scenario(FIXTURES / "basin-v1.toml", count=3)
    again = evaluate_returns(front) if front.environment else evaluate(front.with_values({}, "", ""), scenario)
    np.testing.assert_allclose(again.table(list(front.values)), front.table(), rtol=1e-6, atol=1e-6)


def test_a_basin_and_a_rule_open():
    basin, rule = load_basin(FIXTURES / "basin-v1.toml"), load_rule(FIXTURES / "rule-v1.toml")
    assert (basin.spells[0].years, basin.districts[0].name, basin.evaporation_factor) == (7, "Upstream", 1.1)
    assert (rule.minimum_release_bcm, rule.drought_release_years, rule.description) == (37, 4, "A sample")


def test_a_workshop_opens_whole():
    facilitator = Seat(import_workshop((FIXTURES / "workshop-v1.sqlite").read_bytes(), "workshop.sqlite"))
    sight = Seat.at_link(facilitator.new_link("Egypt")).look()
    assert (sight.positions["Egypt"].red_lines, sight.positions["Egypt"].notes) == ({"egypt_deficit_bcm": 2}, "ملاحظة")
    assert sight.tally(1).loc["draft1", "Sudan"] == "1 of 1"
    assert StoredScenario.of(facilitator.scenario(sight.room.scenario)).record.label == "the record ours.csv"
    assert "Too little in a drought" in Record.of(facilitator).page()
