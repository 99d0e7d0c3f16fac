"""The store, the seats and the record, without a browser."""

import io
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import openpyxl
import pytest
from workshops import COUNTRIES, PASSPHRASE, add_front, delegation, policies_of, seats_in, with_clause

from nile.basin.assumptions import assume
from nile.basin.scenario import load_scenario
from nile.decisions.bargaining import stakes_on
from nile.errors import InputError
from nile.fronts.files import load_front
from nile.fronts.rules import load_rule
from nile.reports.workshop import WorkshopRecord
from nile.rules.rule import Rule
from nile.workshop.agenda import Agenda
from nile.workshop.documents import GROUND_STEP, PROPOSALS_STEP
from nile.workshop.files import import_workshop
from nile.workshop.search import aim_search
from nile.workshop.seat import NotAllowed, Seat

SECRET = 0.0123457


@pytest.fixture
def seats():
    return seats_in()


def cells_of(record):
    book = openpyxl.load_workbook(io.BytesIO(record.workbook()))
    return {sheet.title: list(sheet.values) for sheet in book}


def test_only_the_facilitator_leads_and_only_delegations_speak(seats):
    leading = [
        lambda seat: seat.arrange(step=1),
        lambda seat: seat.edit_rule("draft", lambda rule: rule),
        lambda seat: seat.adopt(load_scenario()),
        lambda seat: seat.set_voting(True),
        lambda seat: seat.new_link("Sudan"),
        lambda seat: seat.revoke_links("Sudan"),
        lambda seat: seat.export(),
        lambda seat: seat.reset_seat("Sudan"),
        lambda seat: seat.add_finalist("rules-1"),
        lambda seat: seat.shortlist_draft(),
        lambda seat: seat.add_search(load_front("mones")),
        lambda seat: seat.keep_minute(None),
        lambda seat: aim_search(seat, [], load_scenario()),
    ]
    speaking = [
        lambda seat: seat.set_position(notes="x"),
        lambda seat: seat.add_note("x"),
        lambda seat: seat.set_passphrase(PASSPHRASE),
        lambda seat: seat.move_red_lines({"egypt_deficit_bcm": 1}),
        lambda seat: seat.set_stakes({"egypt_deficit_bcm": 1}),
        lambda seat: seat.weigh_stake("egypt_deficit_bcm", 1),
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
    assert seats["Sudan"].look().link.country == "Sudan"
    again = Seat.at_link(seats["facilitator"].new_link("Egypt")).unlock(f"{PASSPHRASE} of Egypt")
    assert again.look().positions["Egypt"].notes == "ours"
    for key in ("", ".", "../x.y", f"{seats['Sudan'].store.name}."):
        with pytest.raises(NotAllowed):
            Seat.at_link(key)


def test_red_lines_and_concessions_reach_only_their_owner_until_revealed(seats):
    seats["Egypt"].set_position(red_lines={"egypt_worst_year_bcm": -SECRET}, notes="walk away")
    seats["Ethiopia"].set_position(red_lines={"ethiopia_energy_twh": 0})
    policies = policies_of(seats["Sudan"])
    with pytest.raises(NotAllowed):
        seats["Sudan"].common_ground(policies)
    seats["facilitator"].arrange(step=3, shortlist=["rules-3"])

    def knows(seat):
        seen = repr((seat.look(), seat.common_ground(policies)))
        return [word in seen for word in (str(SECRET), "worst year", "walk away")]

    def published():
        record = WorkshopRecord.of(seats["Egypt"])
        texts = record.page(), repr(cells_of(record)), repr(seats["facilitator"].export())
        return [str(SECRET) in text for text in texts]

    assert all(knows(seats["Egypt"]))
    assert not any(any(knows(seat)) for role, seat in seats.items() if role != "Egypt")
    assert not any(published())
    seats["Egypt"].set_position(lines_revealed=True)
    assert knows(seats["projector"]) == [True, True, False]
    assert all(published())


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


def test_a_round_keeps_the_numbers_that_it_opened_with(seats, basin):
    facilitator = seats["facilitator"]
    facilitator.arrange(shortlist=["rules-1"])
    shown = Agenda(facilitator.look().room, policies_of(facilitator)).comparison(["rules-1"])
    facilitator.set_voting(True)
    seats["Sudan"].vote(1, "Amal", [], "Too dry")
    facilitator.arrange(baseline=with_clause(load_rule(), kind="power", dam="GERD", mw=2000), shortlist=["rules-2"])
    facilitator.adopt(load_scenario(basin.changed(flow_factor=0.8)))
    add_front(facilitator, load_front("mones"), "more")
    seats["Egypt"].set_stakes({"egypt_worst_year_bcm": 1})
    now = Agenda(facilitator.look().room, policies_of(facilitator)).comparison(["rules-1"])
    energy = policies_of(facilitator).objectives["ethiopia_energy_twh"].label
    assert now["rules-1"][energy] != shown["rules-1"][energy]
    assert seats["Egypt"].round_minute(1).written().equals(shown)

    facilitator.set_voting(False)
    copy = Seat(import_workshop(facilitator.export(), "workshop.sqlite"))
    assert copy.store != facilitator.store
    assert copy.look() == replace(facilitator.look(), with_passphrase=(), lines_version=copy.look().lines_version)
    page = WorkshopRecord.of(copy).page()
    assert all(text in page for text in (*shown["rules-1"], "under assumptions 1", "Assumptions 2", "Too dry"))
    assert now["rules-1"][energy] not in page
    with pytest.raises(NotAllowed):
        Seat.at_link(f"{copy.store.name}.{seats['Egypt'].secret}")


def test_the_record_keeps_what_the_room_saw_through_changes_and_an_export(seats, basin):
    facilitator = seats["facilitator"]
    line = policies_of(facilitator).table["ethiopia_energy_twh"].median()
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": line})
    facilitator.arrange(step=GROUND_STEP)
    count = seats["projector"].common_ground().count
    assert 0 < count.acceptable < count.policies
    assert [each.topic for each in facilitator.minutes()] == ["common-ground"]
    assert "Nash" not in WorkshopRecord.of(facilitator).page().split("</h1>")[-1]
    facilitator.arrange(step=PROPOSALS_STEP)
    proposed = [seat.common_ground().proposed for seat in seats.values()][-1]
    stress = Agenda(facilitator.look().room, policies_of(facilitator)).under_stress(["rules-1"], "floods")
    for _ in range(2):
        facilitator.keep_minute(stress)
    assert [each.changed(at=None) for each in facilitator.minutes()[1:]] == [proposed, stress]
    seen = cells_of(WorkshopRecord.of(facilitator))

    facilitator.adopt(load_scenario(basin.changed(flow_factor=0.8)))
    copy = Seat(import_workshop(facilitator.export(), "workshop.sqlite"))
    with pytest.raises(InputError, match="red lines of Ethiopia stayed behind"):
        copy.common_ground()
    kept = cells_of(WorkshopRecord.of(copy))
    assert all(kept[title] == seen[title] for title in ("Common ground", "Proposals", "Proposed policies", "Stresses"))
    assert count.sentence in WorkshopRecord.of(copy).page()
    delegation(copy, "Ethiopia").move_red_lines({"ethiopia_energy_twh": 99})
    assert copy.common_ground().count.acceptable == 0
    assert count.sentence in WorkshopRecord.of(copy).page()


def test_a_rule_is_one_finalist_however_often_it_is_shortlisted(seats):
    facilitator = seats["facilitator"]
    facilitator.arrange(
        draft=with_clause(load_rule(), kind="yearly-release", dam="GERD", bcm=33.3), shortlist=["rules-3", "rules-3"]
    )
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: facilitator.shortlist_draft(), range(3))) == ["draft1"] * 3
    facilitator.arrange(draft=facilitator.front("rules").rule("rules-3"))
    facilitator.shortlist_draft()
    facilitator.add_finalist("draft1")
    assert facilitator.look().room.shortlist == ("rules-3", "draft1")


def test_a_rule_or_a_stress_that_the_basin_cannot_take_is_refused(seats):
    facilitator, before = seats["facilitator"], seats["facilitator"].look().room
    for which in ("baseline", "draft"):
        with pytest.raises(InputError, match="needs the dam Crown"):
            facilitator.arrange(**{which: Rule(clauses=[{"kind": "power", "dam": "Crown", "mw": 100}])})
    with pytest.raises(InputError, match="no stress three-dry-years"):
        facilitator.arrange(stress="three-dry-years")
    assert facilitator.look().room == before
    assert before.draft.clauses == before.baseline.clauses == load_rule().clauses


def test_quick_edits_of_the_draft_all_count_and_it_may_be_emptied(seats):
    facilitator = seats["facilitator"]
    facilitator.edit_rule("draft", lambda rule: Rule())
    empty = facilitator.shortlist_draft()
    edits = [partial(with_clause, kind="power", dam="GERD", mw=mw) for mw in range(1000, 1008)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(partial(facilitator.edit_rule, "draft"), edits))
    assert sorted(clause.mw for clause in facilitator.look().room.draft.clauses) == list(range(1000, 1008))
    facilitator.set_voting(True)
    assert facilitator.round_minute(1).rules == {empty: Rule()}


def test_stakes_start_as_the_basins_interests_and_one_weight_moves_the_others(seats, basin):
    def weights():
        stakes = stakes_on(basin, seats["Sudan"].look().room.weights)
        return {each.name: weight for each, weight in stakes.items() if each.country == "Sudan"}

    first, second, third = basin.interests_of("Sudan")
    assert weights() == dict.fromkeys((first, second, third), 1 / 3)
    for name, share, expected in ((first, 0.6, [0.6, 0.2, 0.2]), (second, 0.6, [0.3, 0.6, 0.1]), (third, 1, [0, 0, 1])):
        seats["Sudan"].weigh_stake(name, share)
        assert list(weights().values()) == pytest.approx(expected)
    seats["Sudan"].weigh_stake(third, 0.5)
    assert list(weights().values()) == [0.25, 0.25, 0.5]
    with pytest.raises(InputError, match="does not bargain on"):
        seats["Sudan"].weigh_stake("egypt_deficit_bcm", 0.5)


def test_withdrawals_can_be_set_and_taken_back_whatever_the_red_lines(seats, basin):
    facilitator, defaults = seats["facilitator"], seats["facilitator"].look().room.scenario
    usual = set(policies_of(facilitator).objectives)
    facilitator.adopt(load_scenario(assume(basin, {"upstream_withdrawal_bcm": 5})))
    new = next(name for name in policies_of(facilitator).objectives if name not in usual)
    seats["Ethiopia"].set_position(red_lines={new: 0}, lines_revealed=True)
    facilitator.adopt(load_scenario())
    facilitator.arrange(step=GROUND_STEP)
    assert facilitator.look().room.scenario == defaults
    assert facilitator.common_ground().shown
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 14})
    assert seats["Ethiopia"].look().positions["Ethiopia"].red_lines == {new: 0, "ethiopia_energy_twh": 14}
    assert "at least" in repr(cells_of(WorkshopRecord.of(facilitator))["Revealed red lines"])


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps each account's data folder private")
def test_a_file_that_all_accounts_could_read_becomes_private(seats):
    (path := seats["Egypt"].store.path).chmod(0o644)
    seats["Egypt"].add_note("ours")
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_workshop_opens_on_a_windows_share(seats, monkeypatch):
    """There a path's URI names the server, which SQLite refuses."""
    monkeypatch.setattr(Path, "as_uri", lambda path: f"file://server{path.as_posix()}")
    seats["Egypt"].add_note("ours")
    assert seats["Egypt"].look().positions["Egypt"].notes == "ours"
    (path := seats["Egypt"].store.path).unlink()
    with pytest.raises(InputError, match="cannot be read"):
        seats["Egypt"].look()
    assert not path.exists()


def test_a_file_left_in_wal_mode_opens_and_imports(seats):
    path = seats["Egypt"].store.path
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA journal_mode = WAL").fetchone() == ("wal",)
    seats["facilitator"].arrange(title="Later")
    assert Seat(import_workshop(path.read_bytes(), "wal.sqlite")).look().room.title == "Later"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 3", "needs a newer Nile"),
        ("PRAGMA application_id = 7", "not a workshop file"),
        ("CREATE VIEW extra AS SELECT 1", "not a workshop file"),
        ("DELETE FROM documents WHERE kind = 'front'", "front rules is missing"),
        ("UPDATE documents SET body = replace(body, 'Sudan', 'Nubia') WHERE kind = 'room'", "not the parties"),
        ("INSERT INTO documents VALUES ('position', 'Nubia', '{\"notes\": \"x\"}')", "Nubia has no seat"),
        ("UPDATE documents SET body = '{' WHERE kind = 'room'", "room: damaged"),
    ],
)
def test_a_foreign_or_damaged_workshop_is_refused(seats, nile_home, statement, message):
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.deserialize(seats["facilitator"].export())
        connection.execute(statement)
        with pytest.raises(InputError, match=message):
            import_workshop(connection.serialize(), "theirs.sqlite")
    assert len(list((nile_home / "workshops").iterdir())) == 1
