"""The store, the seats and the record, without a browser."""

import io
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import openpyxl
import pytest

from nile.basin.scenario import load_scenario
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.files import load_front
from nile.reports.workshop import Record
from nile.workshop.agenda import fronts_of
from nile.workshop.archive import create_workshop, import_workshop
from nile.workshop.documents import COUNTRIES
from nile.workshop.search import aim_search, collect_searches
from nile.workshop.seat import NotAllowed, Seat

SECRET = 0.0123457


@pytest.fixture
def seats():
    rules = load_front("rules")
    few = replace(rules, parameters=rules.parameters[::10], values={})
    facilitator = Seat(create_workshop("Talks", load_scenario(), [few]))
    return {"facilitator": facilitator} | {
        role: Seat.at_link(facilitator.new_link(role)) for role in (*COUNTRIES, "projector")
    }


def policies_of(seat):
    room = seat.look().room
    return Collection.of(fronts_of(room, seat.front), seat.scenario(room.scenario))


def test_only_the_facilitator_leads_and_only_delegations_speak(seats):
    leading = [
        lambda seat: seat.arrange(step=1),
        lambda seat: seat.adopt(load_scenario()),
        lambda seat: seat.add_front(load_front("mones"), "more"),
        lambda seat: seat.set_voting(True),
        lambda seat: seat.new_link("Sudan"),
        lambda seat: seat.revoke_links("Sudan"),
        lambda seat: seat.export(),
        lambda seat: aim_search(seat, [], load_scenario()),
    ]
    speaking = [
        lambda seat: seat.set_position(notes="x"),
        lambda seat: seat.add_note("x"),
        lambda seat: seat.move_red_lines({"egypt_deficit_bcm": 1}),
        lambda seat: seat.set_stakes({"egypt_deficit_bcm": 1}),
        lambda seat: seat.vote(1, "x", []),
    ]
    before = seats["facilitator"].store.path.read_bytes()
    stranger = Seat(seats["facilitator"].store, "guess")
    for actions, refused in ((leading, ("Egypt", "projector")), (speaking, ("facilitator", "projector"))):
        for action in actions:
            for seat in (*(seats[role] for role in refused), stranger):
                with pytest.raises(NotAllowed):
                    action(seat)
    with pytest.raises(NotAllowed, match="not one of Sudan's"):
        seats["Sudan"].set_position(red_lines={"egypt_deficit_bcm": 1})
    assert seats["facilitator"].store.path.read_bytes() == before


def test_a_delegations_devices_do_not_overwrite_each_other(seats):
    egypt, notes = seats["Egypt"], [f"point {number}" for number in range(12)]
    lines = {"egypt_deficit_bcm": 1, "had_low_fraction": 0.2, "egypt_worst_year_bcm": 5}
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(egypt.add_note, notes))
        list(pool.map(lambda line: egypt.move_red_lines(dict([line])), lines.items()))
    egypt.remove_note("point 1")
    with pytest.raises(InputError, match="at most 3 red lines"):
        egypt.move_red_lines({"had_lowest_level_m": 150})
    with pytest.raises(InputError, match="5,000 characters"):
        egypt.add_note("x" * 4990)
    position = egypt.look().positions["Egypt"]
    assert (set(position.paragraphs), position.red_lines) == (set(notes) - {"point 1"}, lines)


def test_a_revoked_link_stops_at_once_and_loses_nothing(seats):
    seats["Egypt"].set_position(notes="ours")
    seats["facilitator"].revoke_links("Egypt")
    with pytest.raises(NotAllowed, match="revoked"):
        seats["Egypt"].look()
    assert seats["Sudan"].look().role == "Sudan"
    assert Seat.at_link(seats["facilitator"].new_link("Egypt")).look().positions["Egypt"].notes == "ours"
    for key in ("", ".", "../x.y", f"{seats['Sudan'].store.name}."):
        with pytest.raises(NotAllowed):
            Seat.at_link(key)


def test_red_lines_and_concessions_reach_only_their_owner_until_revealed(seats):
    seats["Egypt"].set_position(red_lines={"egypt_worst_year_bcm": SECRET}, notes="walk away")
    seats["Ethiopia"].set_position(red_lines={"ethiopia_energy_twh": 15})
    policies = policies_of(seats["Sudan"])
    with pytest.raises(NotAllowed):
        seats["Sudan"].ground(policies.table, policies.objectives)
    seats["facilitator"].arrange(step=3, shortlist=["rules-3"])

    def knows(seat):
        seen = repr((seat.look(), seat.ground(policies.table, policies.objectives)))
        return [word in seen for word in (str(SECRET), "worst year", "walk away")]

    def published():
        record = Record.of(seats["Egypt"], policies)
        cells = [
            cell
            for sheet in openpyxl.load_workbook(io.BytesIO(record.workbook()))
            for row in sheet.values
            for cell in row
        ]
        return [str(SECRET) in text for text in (record.page(), repr(cells), repr(seats["facilitator"].export()))]

    assert all(knows(seats["Egypt"]))
    assert not any(any(knows(seat)) for role, seat in seats.items() if role != "Egypt")
    assert not any(published())
    seats["Egypt"].set_position(lines_revealed=True)
    assert knows(seats["projector"]) == [True, True, False]
    assert all(published())


def test_a_search_towards_the_red_lines_joins_the_workshop_without_them(seats, nile_home):
    seats["Egypt"].set_position(red_lines={"egypt_worst_year_bcm": SECRET})
    facilitator, policies = seats["facilitator"], policies_of(seats["Egypt"])
    aim_search(facilitator, list(policies.fronts.values()), policies.scenario, 300).execute()
    assert collect_searches(facilitator)
    found = facilitator.front("search1")
    assert "worst_year" not in repr((found.objectives, found.origin))
    assert [path for path in nile_home.rglob("*") if path.is_file() and str(SECRET).encode() in path.read_bytes()] == [
        facilitator.store.path
    ]


def test_simultaneous_ballots_are_all_counted_and_secret_until_the_round_closes(seats):
    facilitator = seats["facilitator"]
    facilitator.arrange(shortlist=["rules-1", "rules-2"])
    facilitator.set_voting(True)

    def vote(index):
        seats[COUNTRIES[index % 3]].vote(1, f"voter {index}", ["rules-2"] + ["rules-1"] * (index < 16))

    with ThreadPoolExecutor(30) as pool:
        list(pool.map(vote, range(30)))
    with pytest.raises(InputError, match="in already"):
        seats["Egypt"].vote(1, "Voter 0", [])
    seats["Sudan"].vote(1, "voter 2", ["rules-1"], replace=True)
    assert (facilitator.look().turnout, facilitator.look().ballots) == (dict.fromkeys(COUNTRIES, 10), ())
    facilitator.set_voting(False)
    with pytest.raises(InputError, match="closed"):
        vote(31)
    assert seats["Sudan"].look().tally(1).to_dict("index") == {
        "rules-2": {"Egypt": "10 of 10", "Ethiopia": "10 of 10", "Sudan": "9 of 10", "Countries approving": 3},
        "rules-1": {"Egypt": "6 of 10", "Ethiopia": "5 of 10", "Sudan": "5 of 10", "Countries approving": 1},
    }


def test_a_workshop_travels_as_one_file_with_what_each_round_was_held_under(seats, basin):
    facilitator = seats["facilitator"]
    facilitator.arrange(shortlist=["rules-1"])
    facilitator.set_voting(True)
    seats["Sudan"].vote(1, "Amal", [], "Too dry")
    facilitator.set_voting(False)
    as_voted = policies_of(facilitator).table.loc["rules-1", "egypt_deficit_bcm"]
    facilitator.adopt(load_scenario(basin.changed(demand_growth=0.03)))
    copy = Seat(import_workshop(facilitator.export(), "workshop.sqlite"))
    assert copy.store != facilitator.store
    assert copy.look() == facilitator.look()
    record = Record.of(copy)
    assert record.earlier[1].policies.table.loc["rules-1", "egypt_deficit_bcm"] == as_voted
    assert "held under other assumptions" in record.page()
    with pytest.raises(NotAllowed):
        Seat.at_link(f"{copy.store.name}.{seats['Egypt'].secret}")


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "needs a newer Nile"),
        ("PRAGMA application_id = 7", "not a workshop file"),
        ("CREATE VIEW extra AS SELECT 1", "not a workshop file"),
        ("DELETE FROM documents WHERE kind = 'FrontFile'", "FrontFile rules is missing"),
        ("UPDATE documents SET body = '{' WHERE kind = 'Room'", "Room: damaged"),
    ],
)
def test_a_foreign_or_damaged_workshop_is_refused(seats, nile_home, statement, message):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.deserialize(seats["facilitator"].export())
        connection.execute(statement)
        with pytest.raises(InputError, match=message):
            import_workshop(connection.serialize(), "theirs.sqlite")
    assert len(list((nile_home / "workshops").iterdir())) == 1
