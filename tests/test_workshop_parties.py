"""Workshops on other rivers than the default, with other parties."""

import io
import json
from html import unescape

import numpy as np
import openpyxl
import pandas as pd
import pytest
from workshops import AWKWARD, delegation, on_few_futures, policies_of, river_of, with_clause

from nile.basin.files import load_basin
from nile.basin.scenario import Scenario, load_scenario
from nile.basin.schema import Basin
from nile.decisions.baseline import no_agreement
from nile.decisions.overlap import overlap
from nile.decisions.stress import possible_stresses
from nile.decisions.verdict import verdict_on
from nile.errors import InputError
from nile.fronts.files import load_front
from nile.objective import Objective
from nile.reports.workshop import WorkshopRecord
from nile.training.request import Request
from nile.training.runs import Run
from nile.workshop.agenda import Agenda
from nile.workshop.documents import GROUND_STEP, PROPOSALS_STEP
from nile.workshop.files import create_workshop, import_workshop
from nile.workshop.search import aim_search, collect_searches
from nile.workshop.seat import NotAllowed, Seat

TABLE = {"inflow_bcm": [4, 8], "level_m": [860, 890], "release_bcm": [[3.1, 4.2], [5.3, 6.4]]}

pytestmark = pytest.mark.usefixtures("quick_baselines")


def agenda_of(seat):
    return Agenda(seat.look().room, policies_of(seat))


def sheets_of(record):
    return {sheet.title: list(sheet.rows) for sheet in openpyxl.load_workbook(io.BytesIO(record.workbook()))}


def test_the_whole_agenda_on_the_practice_river():
    scenario = on_few_futures(load_basin("practice-river"))
    basin = scenario.basin
    with pytest.raises(InputError, match="rules: this needs the dam"):
        create_workshop("Rehearsal", scenario, [load_front("rules")])
    front = Run.create("trained", scenario, Request(evaluations=500, size=30)).execute(jobs=1)
    facilitator = Seat(create_workshop("Rehearsal", scenario, [front]))
    room = facilitator.look().room
    assert (room.countries, room.fronts) == (("Eastfell", "Highmark", "Midvale", "Southport"), ("trained",))
    assert room.baseline == no_agreement(scenario)
    seats = {country: delegation(facilitator, country) for country in room.countries}

    agenda = agenda_of(facilitator)
    assert {each.name for each in agenda.stakes} == {name for each in seats for name in basin.interests_of(each)}
    facilitator.keep_minute(start := agenda.starting_points())
    assert list(start.figures.values) == ["no-agreement", *(f"Best for {country}" for country in seats)]
    values = start.figures.values
    for country in seats:
        own = [each for each in agenda.objectives if each.country == country]
        assert not verdict_on(values[f"Best for {country}"], values["no-agreement"], own).losses

    for country, seat in seats.items():
        name = basin.interests_of(country)[0]
        seat.move_red_lines({name: agenda.policies.table[name]["no-agreement"]})
    seats["Highmark"].move_red_lines({"highmark_firm_power_mw": 9999})
    facilitator.arrange(step=GROUND_STEP)
    assert seats["Midvale"].common_ground().conflicts[0].startswith("No policy meets ")
    assert (seats["Midvale"].common_ground().could_open, list(seats["Highmark"].common_ground().alone)) == (
        ["Highmark"],
    ) * 2
    seats["Highmark"].move_red_lines({"highmark_firm_power_mw": None})
    aim_search(facilitator, list(agenda.policies.fronts.values()), scenario, 300).execute(jobs=1)
    assert collect_searches(facilitator)
    facilitator.arrange(step=PROPOSALS_STEP)
    ground = seats["Southport"].common_ground()
    assert ground.count.with_red_lines == room.countries
    assert ground.count.policies > len(agenda.policies.table)
    facilitator.add_finalist(finalist := ground.shown[0])

    agenda = agenda_of(facilitator)
    facilitator.keep_minute(leaving := agenda.if_one_leaves(finalist))
    assert sorted(leaving.figures.values)[1:] == ["Eastfell leaves", "Highmark leaves", "Southport leaves"]
    assert "three-dry-years" in possible_stresses(scenario)
    facilitator.arrange(stress="three-dry-years")
    facilitator.keep_minute(agenda.under_stress([finalist], "three-dry-years"))

    facilitator.edit_rule("draft", lambda rule: with_clause(rule, kind="release-table", dam="Crown", **TABLE))
    draft, rule = facilitator.shortlist_draft(), facilitator.look().room.draft
    facilitator.set_voting(True)
    for country, seat in seats.items():
        seat.vote(1, "Kim", [finalist] if country == "Highmark" else [draft])
    facilitator.set_voting(False)

    record = WorkshopRecord.of(Seat(import_workshop(facilitator.export(), "workshop.sqlite")))
    assert record.seat_view.tally(1).iloc[0].tolist() == ["1 of 1", "0 of 1", "1 of 1", "1 of 1", 3]
    page, texts = unescape(record.page().split("</h1>")[-1]), [*rule.sentences(basin), *rule.combination(basin)]
    assert all(text in page for text in (*texts, "860 m", ">6.4<", "Three dry years", "Crown Dam level"))
    sheets = sheets_of(record)
    assert set(texts) <= {row[-1].value for row in sheets["Clauses"]}
    entries = [[cell.value for cell in row[-3:]] for row in sheets["Tables of clauses"] if row[3].value == draft]
    assert entries[-4:] == [[4, 860, 3.1], [4, 890, 4.2], [8, 860, 5.3], [8, 890, 6.4]]


def test_eight_parties_may_be_called_anything():
    scenario = on_few_futures(river_of(AWKWARD))
    facilitator = Seat(create_workshop("Talks", scenario, []))
    projector = Seat.at_link(facilitator.new_link(None))
    seats = {country: delegation(facilitator, country) for country in AWKWARD}
    for country, seat in seats.items():
        seat.set_position(red_lines={scenario.basin.interests_of(country)[0]: 0.1234567}, notes=f"Only for {country}.")
        with pytest.raises(NotAllowed):
            seat.arrange(step=1)
    facilitator.arrange(step=PROPOSALS_STEP, shortlist=["no-agreement"])
    for seat in (facilitator, projector):
        assert "1234567" not in repr((seat.look(), seat.common_ground()))
    for country, seat in seats.items():
        assert [name for name, each in seat.look().positions.items() if each.notes] == [country]

    facilitator.set_voting(True)
    for country, seat in seats.items():
        seat.vote(1, "bank Kim" if country == "South" else "Kim", ["no-agreement"] * (country != "South"), "No")
    facilitator.set_voting(False)
    tally = projector.look().tally(1)
    assert list(tally) == [*sorted(AWKWARD), "Countries approving"]
    assert tally.iloc[0].tolist() == [*("0 of 1" if each == "South" else "1 of 1" for each in sorted(AWKWARD)), 7]

    facilitator.revoke_links("projector")
    assert projector.look().link.role == "projector"
    with pytest.raises(NotAllowed, match="revoked"):
        seats["projector"].look()
    record = WorkshopRecord.of(Seat(import_workshop(facilitator.export(), "workshop.sqlite")))
    page, sheets = record.page().split("</h1>")[-1], sheets_of(record)
    assert "<img" not in page
    assert all(country in unescape(page) for country in AWKWARD)
    assert {row[1].value for row in sheets["Ballots"][1:]} == set(AWKWARD)
    assert "f" not in {cell.data_type for rows in sheets.values() for row in rows for cell in row}


def test_one_party_is_too_few():
    with pytest.raises(InputError, match=r"two or more parties, and .* has only Upper"):
        create_workshop("Talks", Scenario.of(river_of(["Upper"])), [])


@pytest.mark.parametrize("kind", ["link", "passphrase", "round"])
def test_the_parties_change_only_while_nothing_is_stored_for_a_seat(kind):
    facilitator = Seat(create_workshop("Talks", on_few_futures(river_of(["Upper", "Lower"])), []))
    facilitator.new_link(None)
    facilitator.adopt(on_few_futures(river_of(["Upper", "Middle", "Lower"])))
    assert facilitator.look().room.countries == ("Lower", "Middle", "Upper")
    if kind == "link":
        facilitator.new_link("Middle")
    elif kind == "passphrase":
        delegation(facilitator, "Middle")
        facilitator.revoke_links("Middle")
    else:
        facilitator.arrange(shortlist=["no-agreement"])
        facilitator.set_voting(True)
    before = facilitator.store.path.read_bytes()
    with pytest.raises(InputError, match=r"seats of Lower, Middle and Upper\. Start a new workshop"):
        facilitator.adopt(on_few_futures(river_of(["Upper", "Centre", "Lower"])))
    with pytest.raises(InputError, match="no delegation Centre"):
        facilitator.new_link("Centre")
    assert facilitator.store.path.read_bytes() == before


def test_another_river_is_refused_if_the_rooms_policies_cannot_run_on_it():
    facilitator = Seat(create_workshop("Talks", load_scenario(), []))
    with pytest.raises(InputError, match=r"needs the dam .* Start a new workshop"):
        facilitator.adopt(load_scenario("practice-river"))


def test_a_line_rests_while_its_indicator_is_another_partys():
    basin = river_of(["Upper", "Lower"]).with_part("Fields 1", indicators=[{"name": "dry", "measure": "shortage"}])
    facilitator = Seat(create_workshop("Talks", on_few_futures(basin), []))
    upper, lower = delegation(facilitator, "Upper"), delegation(facilitator, "Lower")
    lower.move_red_lines({"dry": -1})
    upper.move_red_lines({"upper_energy_twh": 0})
    facilitator.arrange(step=GROUND_STEP)
    assert upper.common_ground().count.acceptable == 0
    content = json.loads(basin.model_dump_json())
    content["river"][-1]["indicators"][0]["country"] = "Upper"
    facilitator.adopt(on_few_futures(Basin.checked(content, "basin")))
    assert (upper.common_ground().count.acceptable, upper.common_ground().alone) == (1, {})
    assert lower.look().positions["Lower"].red_lines == {"dry": -1}


def test_a_conflict_is_found_among_the_lines_of_eight_parties():
    """Each policy breaks one of the first twelve lines, so only those twelve together are in conflict."""
    objectives = [Objective(name=f"line{number}", title="", country=f"party {number // 3}") for number in range(24)]
    table = pd.DataFrame(np.eye(12, 24), columns=[each.name for each in objectives]).rename(str)
    assert overlap(table, dict.fromkeys(objectives, 0.5)).conflicts == [tuple(objectives[:12])]
