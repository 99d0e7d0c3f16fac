"""Files as released versions wrote them. Never change a fixture: add one for each new format version."""

import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from nile.basin.files import load_basin
from nile.basin.scenario import StoredScenario, load_scenario
from nile.files import write_atomically
from nile.fronts.evaluation import evaluate
from nile.fronts.files import load_front
from nile.fronts.returns import evaluate_returns
from nile.fronts.rules import load_rule
from nile.reports.workshop import Record
from nile.workshop.archive import import_workshop
from nile.workshop.documents import STEPS
from nile.workshop.seat import Seat
from nile.workshop.store import Store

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
    sight = egypt.set_passphrase("our own words").look()
    with closing(sqlite3.connect(facilitator.store.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        kinds = Counter(kind for (kind,) in connection.execute("SELECT kind FROM documents"))
        assert '"record"' in connection.execute("SELECT body FROM documents WHERE kind = 'room'").fetchone()[0]
    links = 1 if is_imported else 3
    assert kinds == {"room": 1, "scenario": 1, "front": 5, "position": 1, "ballot": 1, "passphrase": 1, "link": links}
    assert (STEPS[sight.room.step], sight.room.shortlist) == ("Record", ("draft1", "rules-0"))
    assert (sight.positions["Egypt"].red_lines, sight.positions["Egypt"].notes) == ({"egypt_deficit_bcm": 2}, "ملاحظة")
    assert sight.tally(1).loc["draft1", "Sudan"] == "1 of 1"
    assert StoredScenario.of(facilitator.scenario(sight.room.scenario)).record.label == "the record ours.csv"
    page = Record.of(facilitator).page()
    assert all(text in page for text in ("Too little in a drought", "at least 37 BCM", "Worked out afterwards"))
