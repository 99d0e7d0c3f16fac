"""Stored workshops, beside what the version that wrote them computed."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from workshops import PASSPHRASE, policies_of

from nile.errors import InputError
from nile.files import write_atomically
from nile.reports.workshop import WorkshopRecord
from nile.workshop.agenda import Agenda
from nile.workshop.amendments import floor_of
from nile.workshop.documents import SearchResult
from nile.workshop.files import import_workshop
from nile.workshop.seat import Seat
from nile.workshop.store import Store

FIXTURES = Path(__file__).parent / "fixtures"
OLD = FIXTURES / "workshop-0.2.0"
"""Edited assumptions and no agreement, four fronts, a draft, a closed round, and an open one on other assumptions."""
OLD_LINKS = {"Egypt": "B_gJlzv0JP5wXNGBNjeRh2Qs", None: "iT-VP1D0pjgDHh4We1SVf05Y"}


def assert_same_values(table, name):
    """Version 0.2.0 gave firm power as a mean over the futures."""
    stored = pd.read_csv(OLD / name, index_col="policy").drop(columns="ethiopia_firm_power_mw")
    assert list(table.index) == list(stored.index)
    np.testing.assert_allclose(table[stored.columns], stored, rtol=1e-6, atol=1e-6)


@pytest.fixture
def old():
    write_atomically((store := Store.named("old")).path, (OLD / "workshop.sqlite").read_bytes())
    return Seat(store)


def test_a_workshop_of_0_2_0_gives_the_values_that_it_gave(old):
    policies = policies_of(old)
    assert_same_values(policies.table, "values.csv")
    assert_same_values(old.round_minute(1).all_indicators.table, "round-1.csv")
    assert {each.name: weight for each, weight in Agenda(old.look().room, policies).stakes.items()} == {
        "egypt_deficit_bcm": 0.5,
        "had_low_fraction": 0.5,
        "ethiopia_energy_twh": 1.0,
        "sudan_deficit_bcm": 0.7,
        "sennar_peak_flow_m3s": 0.3,
    }
    assert old.common_ground(policies).count.acceptable == 16
    assert old.look().tally(1).to_dict("index") == {
        "draft1": {"Egypt": "1 of 1", "Ethiopia": "0 of 1", "Sudan": "1 of 1", "Countries approving": 2},
        "rules-2": {"Egypt": "1 of 1", "Ethiopia": "0 of 1", "Sudan": "0 of 1", "Countries approving": 1},
        "compass-1": {"Egypt": "0 of 1", "Ethiopia": "1 of 1", "Sudan": "0 of 1", "Countries approving": 1},
    }
    assert all(
        text in WorkshopRecord.of(old).page() for text in ("Too dry", "at least 35 BCM", "1,700 MW", "Assumptions 2")
    )


def test_its_links_its_draft_and_its_open_round_carry_on(old):
    for _ in ("before it is migrated", "after"):
        egypt, projector = (Seat.at_link(f"old.{secret}") for secret in OLD_LINKS.values())
        assert (egypt.look().link.country, projector.look().link.role) == ("Egypt", "projector")
        assert old.shortlist_draft() == "draft1"
    with pytest.raises(InputError, match="in already"):
        egypt.vote(2, "Amal Said", [])
    egypt.vote(2, "Amal Said", ["rules-2"], replace=True)
    old.set_voting(False)
    assert [each.approved for each in old.look().ballots if each.round == 2] == [("rules-2",)]
    position = egypt.set_passphrase(PASSPHRASE).look().positions["Egypt"]
    assert (position.red_lines, position.notes) == ({"egypt_worst_year_bcm": 40, "gerd_lowest_release_bcm": 0}, "ours")


@pytest.fixture
def facilitator():
    """Of a schema 2 workshop in which deals were proposed, until Highmark set a line that no policy meets."""
    return Seat(import_workshop((FIXTURES / "workshop-v2.sqlite").read_bytes(), "workshop.sqlite"))


def test_a_workshop_of_schema_2_opens_whole(facilitator):
    seat_view = Seat.at_link(facilitator.new_link("Midvale")).unlock(f"{PASSPHRASE} of Midvale").look()
    assert seat_view.room.countries == ("Eastfell", "Highmark", "Midvale", "Southport")
    assert (seat_view.positions["Midvale"].red_lines, seat_view.positions["Midvale"].notes) == (
        {"midvale_deficit_bcm": 2},
        "ملاحظة",
    )
    assert seat_view.tally(1).loc["draft1"].tolist() == ["0 of 0", "0 of 1", "1 of 1", "0 of 0", 1]
    assert [each.topic for each in facilitator.minutes()] == ["proposals", "stress", "proposals", "round"]
    voted_on = facilitator.round_minute(1).all_indicators.table
    np.testing.assert_allclose(
        policies_of(facilitator).table.loc[voted_on.index, voted_on.columns], voted_on, 1e-6, 1e-6
    )
    assert facilitator.common_ground().count == facilitator.minutes()[2].count
    assert all(
        text in WorkshopRecord.of(facilitator).page()
        for text in ("Too little in a drought", "860 m", "Three dry years")
    )


def test_its_amendments_and_its_suggestion_open(facilitator):
    floor = floor_of(facilitator)
    accepted, suggested = floor.amendments
    assert (accepted.proposer, accepted.status, accepted.reason) == ("Midvale", "accepted", "Our fields need a floor")
    assert accepted.after.clauses == facilitator.look().room.draft.clauses == suggested.before.clauses
    assert (suggested.proposer, suggested.status) == (None, "open")
    assert [(each.outcome, each.amendment) for each in floor.suggestions] == [("suggested", suggested.number)]
    shortage_bcm = suggested.effects.figures.table["midvale_deficit_bcm"]
    assert shortage_bcm["after"] <= 0.34 < shortage_bcm["before"]  # Midvale's line at the time


def test_its_search_its_proposals_and_its_nearest_policies_open(facilitator):
    with facilitator.acting() as (documents, _link):
        assert [len(each.front(name)) for name, each in documents.all(SearchResult).items()] == [2]
    with_deals, _, without, _ = facilitator.minutes()
    assert [each.policy for each in with_deals.proposals.values()] == ["search1-0"] * 4
    assert (without.proposals, without.nearest) == ({}, {"search1-0": ("Highmark",)})
    assert without.obstacles("search1-0")[0] == "It crosses a red line of Highmark."
