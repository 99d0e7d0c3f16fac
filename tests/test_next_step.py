"""Whatever the red lines, the room has something to look at, and each delegation knows what is asked of it."""

import pytest
from workshops import COUNTRIES, policies_of, seats_in, some_of

from nile.decisions.deals import deals_in
from nile.workshop.documents import PROPOSALS_STEP
from nile.workshop.search import aim_search, collect_searches, is_searching


@pytest.fixture
def seats():
    seats = seats_in()
    seats["facilitator"].arrange(step=PROPOSALS_STEP)
    return seats


def advice(seats):
    return {country: " ".join(seats[country].common_ground().advice(country)) for country in COUNTRIES}


def test_with_no_overlap_the_nearest_deal_says_whose_line_it_crosses_whatever_that_line_is(seats):
    seats["Sudan"].move_red_lines({"sudan_deficit_bcm": 99})
    shown = []
    for line_twh in (50, 5000):
        seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": line_twh})
        minute = seats["projector"].common_ground().proposed
        shown.append(minute.nearest)
    ((policy, crossed),) = shown[0].items()
    assert (shown[0], crossed, minute.proposals) == (shown[1], ("Ethiopia",), {})
    assert minute.obstacles(policy) == [
        "It crosses a red line of Ethiopia.",
        "No party is noticeably worse off than with no agreement.",
    ]
    told = advice(seats)
    assert told["Ethiopia"].startswith("Ethiopia alone would have to move “Ethiopia's hydropower” to ")
    assert [told["Egypt"], told["Sudan"]] == [f"{each} need not move any red line." for each in ("Egypt", "Sudan")]


def test_when_nobody_can_open_an_overlap_alone_each_hears_its_share(seats):
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 99})
    seats["Egypt"].move_red_lines({"egypt_deficit_bcm": -1})
    assert set(seats["projector"].common_ground().proposed.nearest.values()) == {("Egypt", "Ethiopia")}
    told = advice(seats)
    assert all(f"as evenly as possible, {each} moves" in told[each] for each in ("Egypt", "Ethiopia"))
    assert "Ethiopia's hydropower" not in told["Egypt"] + " ".join(seats["Egypt"].common_ground().conflicts)


def test_an_overlap_without_a_deal_says_who_keeps_the_deals_out_and_by_how_much(seats):
    policies = policies_of(seats["Egypt"])
    table = policies.table
    best_twh = deals_in(table, table.loc["no-agreement"], policies.scenario.basin)["ethiopia_energy_twh"].max()
    assert table["ethiopia_energy_twh"].max() > best_twh
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": best_twh + 1e-6})
    ground = seats["Sudan"].common_ground()
    assert (ground.deals, ground.conflicts) == (0, ["No deal meets what Ethiopia asks."])
    assert set(ground.proposed.nearest.values()) == {(), ("Ethiopia",)}
    ((line, end),) = seats["Ethiopia"].common_ground().alone["Ethiopia"].items()
    seats["Ethiopia"].set_position(red_lines={line.name: line.conceded(end)}, lines_revealed=True)
    assert len(seats["Sudan"].common_ground().proposed.proposals) == 4


def test_the_room_hears_what_each_search_found_or_that_it_stopped(seats):
    facilitator, policies = seats["facilitator"], policies_of(seats["Egypt"])
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 99})
    for new in (7, 0):
        facilitator.add_search(some_of("compass", 7))
        found = seats["Sudan"].common_ground().searched
        assert (found.policies, found.acceptable) == (new, 0)

    facilitator.add_search(some_of("mones", 30))
    for line_twh in (1, 2):  # the second time, some of them have moved over to the room
        seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": line_twh})
        found = seats["Sudan"].common_ground().searched
        assert (found.policies, found.acceptable) == (30, 30)

    run = aim_search(facilitator, list(policies.fronts.values()), policies.scenario)
    assert not collect_searches(facilitator)
    assert is_searching(seats["projector"].look().room)
    run._remove()
    assert not collect_searches(facilitator)
    search = seats["projector"].look().room.latest_search
    assert (search.run, search.has_result) == (None, False)
