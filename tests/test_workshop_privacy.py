"""Passphrases, and what the other seats can learn of a delegation's red lines."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from workshops import PASSPHRASE, WASTEFUL, delegation, on_few_futures, policies_of, seats_in, some_of, with_clause

from nile.decisions.limits import as_limits, within
from nile.decisions.overlap import well_inside
from nile.decisions.picks import costs_of
from nile.errors import InputError
from nile.fronts.collection import Collection
from nile.fronts.evaluation import evaluate
from nile.fronts.files import user_fronts
from nile.fronts.front import Front
from nile.objective import Objective, signs
from nile.workshop.agenda import fronts_of
from nile.workshop.documents import GROUND_STEP, PROPOSALS_STEP, Room
from nile.workshop.files import create_workshop, import_workshop
from nile.workshop.search import aim_search, collect_searches
from nile.workshop.seat import NotAllowed, Seat
from nile.workshop.store import opened

SECRET = 0.0123457
"""Below zero, it is a line that no policy meets."""
INDICATORS = {"Egypt": "egypt_deficit_bcm", "Ethiopia": "ethiopia_energy_twh", "Sudan": "sudan_deficit_bcm"}


@pytest.fixture
def seats(basin):
    seats = seats_in(on_few_futures(basin))
    seats["Egypt"].set_position(red_lines={"egypt_worst_year_bcm": -SECRET}, notes="walk away")
    seats["facilitator"].arrange(step=GROUND_STEP)
    return seats


def knows(seat):
    seen = repr((seat.look(), seat.common_ground(), seat.minutes()))
    return [word in seen for word in (str(SECRET), "worst year", "walk away")]


def test_a_link_alone_shows_and_changes_nothing_private(seats):
    egypt = seats["Egypt"]
    second = Seat.at_link(seats["facilitator"].new_link("Egypt"))
    for locked in (second, replace(egypt, key=None), replace(egypt, key=seats["Sudan"].key)):
        assert not any(knows(locked))
        for action, argument in (
            (locked.move_red_lines, {"egypt_worst_year_bcm": None}),
            (locked.add_note, "x"),
            (locked.remove_note, "walk away"),
            (locked.set_stakes, {"egypt_deficit_bcm": 1}),
            (locked.set_passphrase, "the facilitator's own"),
            (locked.unlock, "a wrong guess"),
            (locked.unlock, f"{PASSPHRASE} of Sudan"),
        ):
            with pytest.raises(NotAllowed):
                action(argument)
        with pytest.raises(NotAllowed, match="locked"):
            locked.set_position(lines_revealed=True)
    assert all(knows(second.unlock(f"{PASSPHRASE} of Egypt ")))
    assert not any(part in egypt.store.path.read_bytes() for part in (PASSPHRASE.encode(), egypt.key.hex().encode()))
    with pytest.raises(InputError, match="at least 8"):
        second.set_passphrase("short   ")


def test_a_reset_discards_what_is_private_and_keeps_the_rest(seats):
    facilitator = seats["facilitator"]
    seats["Sudan"].set_position(red_lines={"sudan_deficit_bcm": 1}, notes="kept", notes_revealed=True)
    facilitator.add_search(found := some_of("compass", 20))
    with_search = facilitator.common_ground().count.policies
    for country in ("Egypt", "Sudan"):
        facilitator.reset_seat(country)
    assert not any(word in facilitator.store.path.read_bytes() for word in (str(SECRET).encode(), b"walk away"))
    assert facilitator.common_ground().count.policies == with_search - len(found)
    assert not any(knows(Seat.at_link(facilitator.new_link("Egypt")).set_passphrase(f"{PASSPHRASE} of Egypt")))
    assert not seats["Egypt"].look().is_unlocked  # though the same words were chosen again
    sudan = delegation(facilitator, "Sudan").look().positions["Sudan"]
    assert (sudan.red_lines, sudan.notes) == ({}, "kept")
    assert seats["Ethiopia"].look().is_unlocked


def test_a_workshops_own_file_moves_with_its_passphrases(seats):
    copy = Seat(import_workshop(seats["Egypt"].store.path.read_bytes(), "own.sqlite"))
    egypt = Seat.at_link(copy.new_link("Egypt"))
    assert not any(knows(egypt))
    assert all(knows(egypt.unlock(f"{PASSPHRASE} of Egypt")))


def test_a_search_stays_out_of_sight_until_a_few_of_its_policies_are_shown(seats, nile_home):
    facilitator, before = seats["facilitator"], policies_of(seats["Egypt"])
    run = aim_search(facilitator, list(before.fronts.values()), before.scenario, 300)
    if os.name == "posix":
        assert run.order().out.parent.stat().st_mode & 0o077 == 0
    run.execute()
    assert collect_searches(facilitator)
    facilitator.add_search(some_of("compass", 30))  # a short search may find fewer than are shown
    holding = [path for path in nile_home.rglob("*") if path.is_file() and str(SECRET).encode() in path.read_bytes()]
    assert (holding, user_fronts()) == ([facilitator.store.path], {})
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 99})
    count = facilitator.common_ground().count
    assert count.acceptable == 0
    assert count.policies > len(before.table) == len(policies_of(facilitator).table)
    with pytest.raises(InputError, match="missing"):
        facilitator.front("search 000001")

    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": None})
    seats["Egypt"].move_red_lines({"egypt_worst_year_bcm": 99})
    ground = seats["projector"].common_ground()
    searched = [facilitator.front(name) for name in facilitator.look().room.fronts if name not in before.fronts]
    added = [policy for front in searched for policy in front.policies]
    assert ground.count.acceptable == ground.count.policies == count.policies
    assert set() < set(added) <= set(ground.shown)
    assert "worst_year" not in repr([(front.objectives, front.origin) for front in searched])
    with opened(facilitator.export(), "workshop.sqlite") as documents:
        bodies = [json.loads(body) for (body,) in documents.connection.execute("SELECT body FROM documents")]
    exported = sum(len(body.get("parameters") or body.get("rules") or []) * ("values" in body) for body in bodies)
    assert exported == len(before.table) - 1 + len(added)  # no agreement is not stored as a front
    assert len(added) <= 12 < count.policies - len(before.table)


def test_a_search_aims_at_deals_only_once_the_lines_overlap(seats):
    facilitator, policies = seats["facilitator"], policies_of(seats["Egypt"])

    def order():
        run = aim_search(facilitator, list(policies.fronts.values()), policies.scenario)
        order = run.order()
        shutil.rmtree(run.folder)
        return order

    assert not order().request.deals
    facilitator.arrange(baseline=WASTEFUL)
    seats["Egypt"].move_red_lines({"egypt_worst_year_bcm": 99})
    seats["Sudan"].set_stakes({"khartoum_low_fraction": 1})
    aimed = order()
    assert (aimed.request.deals, aimed.request.baseline, aimed.shows_finds) == (True, WASTEFUL, False)
    assert set(aimed.request.limits) == {"egypt_worst_year_bcm", "khartoum_low_fraction"}


def test_the_nearest_to_a_deal_is_one_that_is_shown_and_has_the_rooms_name(basin):
    scenario = on_few_futures(basin)
    facilitator = Seat(create_workshop("Talks", scenario, []))
    with facilitator.acting(writing=True) as (documents, _):  # so that all but no agreement comes from the search
        documents.put(documents.get(Room).changed(fronts=(), step=PROPOSALS_STEP))
    alone = facilitator.look().room.baseline
    draining = [with_clause(alone, kind="monthly-release", dam="GERD", m3s=m3s) for m3s in range(2200, 3200, 50)]
    facilitator.add_search(Front.of_rules("found", draining))
    delegation(facilitator, "Egypt").move_red_lines({"egypt_worst_year_bcm": 99})
    ground = facilitator.common_ground()
    assert (ground.proposed.proposals, list(ground.proposed.nearest.values())) == ({}, [()] * 3)
    for policy in ground.proposed.nearest:
        assert policy.startswith("search1-")
        assert policy in set(ground.shown) & set(ground.proposed.figures.values)
        assert " ".join(ground.proposed.obstacles(policy)).startswith("It keeps every red line. ")
        assert "Ethiopia loses" in " ".join(ground.proposed.obstacles(policy))


def test_the_margin_is_secret_and_a_line_that_cannot_be_cleared_does_not_expose_the_others():
    wide, tight = Objective(name="wide", title="Wide"), Objective(name="tight", title="Tight", lower_is_better=False)
    table = pd.DataFrame(np.random.default_rng(0).random((4000, 2)), columns=["wide", "tight"]).rename(str)
    lines = {wide: 0.6, tight: 0.97}
    acceptable = list(within(table, as_limits(lines)).index)
    preferred = pd.Series(True, table.index)
    worst = [table.loc[well_inside(table, acceptable, lines, preferred, seed), "wide"].max() for seed in range(30)]
    assert max(worst) < 0.501
    assert np.ptp(worst) > 0.1


def anywhere(costs, chance):
    """Between a quarter and three quarters of the way from the best value to the worst."""
    return costs.min() + chance.uniform(0.25, 0.75) * np.ptp(costs)


def among_the_best(costs, chance):
    """So near the best value that some of these lines leave no room behind them."""
    return costs.min() + chance.uniform(0.02, 0.2) * np.ptp(costs)


@pytest.fixture(scope="module")
def prepared(basin, tmp_path_factory):
    """A workshop's file with its passphrases set, which take long to hash; its seats' keys; and its policies."""
    scenario = on_few_futures(basin, count=5, years=20)
    fronts = [evaluate(some_of(name, count), scenario) for name, count in (("compass", 60), ("rules", 8))]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NILE_HOME", str(tmp_path_factory.mktemp("prepared")))
        facilitator = Seat(create_workshop("Talks", scenario, fronts))
        facilitator.arrange(baseline=WASTEFUL)  # so that there are deals to propose
        keys = {country: delegation(facilitator, country).key for country in INDICATORS}
    return facilitator.store.path.read_bytes(), keys, policies_of(facilitator)


def drawn_lines(policies, draw, chance):
    """Drawn again until some policy meets them all, since otherwise the room is shown none."""
    objectives = [policies.objectives[name] for name in INDICATORS.values()]
    for _ in range(1000):
        costs = costs_of(policies.table, objectives)
        lines = {
            each: sign * draw(costs[each.name], chance)
            for each, sign in zip(objectives, signs(objectives), strict=True)
        }
        if len(within(policies.table, as_limits(lines))):
            return lines
    raise AssertionError("these policies meet no such lines")


def lines_cleared_after_a_search(prepared, draw, chance):
    """By more than a tenth of the range: by all that another seat receives, and by the best single policy."""
    content, keys, policies = prepared
    facilitator, scenario = Seat(import_workshop(content, "talks.sqlite")), policies.scenario
    for objective, end in (lines := drawn_lines(policies, draw, chance)).items():
        seat = Seat.at_link(facilitator.new_link(objective.country))
        replace(seat, key=keys[objective.country]).move_red_lines({objective.name: end})
    found = aim_search(facilitator, list(policies.fronts.values()), scenario, 200).execute(jobs=1)
    assert collect_searches(facilitator)
    facilitator.arrange(step=PROPOSALS_STEP)
    ground = Seat.at_link(facilitator.new_link(None)).common_ground(policies)
    room = facilitator.look().room
    table = Collection.of(
        fronts_of(room, lambda name: policies.fronts.get(name) or facilitator.front(name)), scenario
    ).table
    proposed = [each.policy for each in ground.proposed.proposals.values() if each.policy]
    nearest = [policy for policy, crossed in ground.proposed.nearest.items() if not crossed]
    seen = sorted({*ground.shown, *proposed, *nearest, *table.index.difference(policies.table.index)})
    assert 0 < len(seen) <= 12
    everything = pd.concat([table, Collection.of([found], scenario).table])

    def is_clear(rows):
        gaps = {each.name: abs(rows[each.name] - end) / np.ptp(everything[each.name]) for each, end in lines.items()}
        return pd.DataFrame(gaps) > 0.1

    acceptable = within(everything, as_limits(lines))
    assert set(seen) <= set(acceptable.index)
    return is_clear(table.loc[seen]).all().sum(), is_clear(acceptable).sum(axis=1).max(), bool(proposed)


@pytest.mark.parametrize(("draw", "least"), [(anywhere, 15), (among_the_best, 0)])
def test_the_worst_acceptable_value_seen_does_not_give_a_line_away(prepared, draw, least):
    """Wherever it lies within a tenth of the range from a line, no choice of policies could have cleared more lines."""
    results = [lines_cleared_after_a_search(prepared, draw, np.random.default_rng(seed)) for seed in range(20)]
    cleared, possible, has_proposal = np.transpose(results)
    all_cleared = np.sum(cleared == len(INDICATORS))
    print(f"{draw.__name__}: all lines in {all_cleared} of 20, {cleared.sum()} lines, {has_proposal.sum()} proposals")
    assert cleared.tolist() == possible.tolist()
    assert all_cleared >= least
    assert cleared.sum() >= 10
    assert has_proposal.sum() >= 10
