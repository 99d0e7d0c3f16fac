"""Editing a rule: new clauses, terms, differences, what the clauses come to, and its file."""

from dataclasses import replace
from typing import Literal

import numpy as np
import pytest

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.decisions.drafting import added, differences, is_own_description, moved, replaced
from nile.decisions.new_clauses import NewClauses
from nile.decisions.rule_review import Usage, at_stake, overruled, usage
from nile.decisions.terms import Entry, terms_entered_as, terms_of, with_axis, with_terms
from nile.errors import InputError
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import replace_rule, save_new_rule
from nile.fronts.rules import load_rule, parse_rule, preset_rules, rule_bytes, rule_front
from nile.rules.clause import Clause, level_term, term
from nile.rules.droughts import Refill
from nile.rules.least import MonthlyRelease, ReleaseTable, YearlyRelease
from nile.rules.levels import Floor
from nile.rules.outcome import APPLIED, MET, UNMET
from nile.rules.rule import KINDS, Rule
from nile.rules.usual import Cut, MeetDemand, PassInflow, Power
from nile.simulation.replay import Replay

A, B, C = (YearlyRelease(dam="Crown", bcm=bcm) for bcm in (1, 2, 3))
TABLE = ReleaseTable(dam="Crown", inflow_bcm=(4, 6), level_m=(860, 880), release_bcm=((3, 4), (5, 7.5)))


def few_futures(basin):
    scenario = load_scenario(basin)
    return replace(scenario, futures=scenario.futures.subset(0, 8))


@pytest.fixture(scope="module")
def practice():
    return few_futures("practice-river")


@pytest.fixture(scope="module")
def menu(practice):
    return NewClauses(practice)


def test_an_edit_follows_its_clause_and_never_lands_on_another():
    assert replaced(Rule(clauses=(B, A)), [A, B], 0, C).clauses == (B, C)
    assert moved(Rule(clauses=(B, C)), [A, B, C], 2, -1).clauses == (C, B)
    assert replaced(Rule(clauses=(A, B, A)), [A, A, B], 1, None).clauses == (A, B)
    for latest, seen in (((B,), [A, B]), ((C, B), [A, B]), ((A,), [A, A])):
        with pytest.raises(InputError, match="another screen"):
            replaced(Rule(clauses=latest), seen, 0, None)


def test_a_new_clause_joins_those_about_its_dam():
    other = PassInflow(dam="Reed")
    assert added(Rule(clauses=(A, other)), B).clauses == (A, B, other)


def test_differences_name_what_was_added_changed_and_removed():
    floor, inflow = Floor(dam="Crown", level_m=860), PassInflow(dam="Reed")
    found = differences(Rule(clauses=(A, B, floor)), Rule(clauses=(C, B, inflow)))
    assert (found.added, found.changed, found.removed) == ([2], {0: A}, [floor])
    assert found.in_words() == "1 clause added, 1 clause changed, 1 clause removed"
    assert differences(Rule(clauses=(A, B)), Rule(clauses=(B, A))).in_words() == "another order"
    assert differences(Rule(clauses=(A, B)), Rule(clauses=(A, B))).in_words() == ""


@pytest.mark.parametrize("basin", ["eastern-nile", "practice-river"])
def test_every_clause_on_offer_runs_and_reads_back(basin):
    scenario = few_futures(basin)
    menu = NewClauses(scenario)
    offered = [clause for kinds in menu.offered.values() for clauses in kinds.values() for clause in clauses]
    assert {clause.kind for clause in offered} == set(KINDS)
    offered += [menu.with_row(each, rows) for each in offered for rows in terms_entered_as(type(each), Entry.ROWS)]
    rule = Rule(clauses=tuple(offered))
    assert len(usage(rule, replay_policy(rule_front("all", rule), 0, scenario))) == len(offered)
    assert parse_rule(rule_bytes(rule), "rule.toml") == rule


def test_only_what_can_apply_is_offered(menu):
    assert {"power", "help"}.isdisjoint(menu.offered["Harbour"])
    assert {"demand", "pass-on"}.isdisjoint(menu.offered["Crown"])
    assert menu.dams_for(menu.offered["Crown"]["help"][0], "to_dam") == ["Harbour"]
    assert menu.dams_for(menu.offered["Harbour"]["pass-on"][0], "from_dam") == ["Crown", "Reed"]


def test_another_dam_keeps_the_terms_that_fit_it(menu):
    refill = Refill(dam="Crown", fallen_level_m=860, restored_level_m=880, keep_percent=35)
    changed = menu.with_dam(refill, "dam", "Reed")
    assert (changed.dam, changed.keep_percent) == ("Reed", 35)
    assert 430 < changed.fallen_level_m < changed.restored_level_m < 460


def test_the_terms_of_a_new_kind_are_read_from_its_fields():
    class Pulse(Clause):
        kind: Literal["pulse"] = "pulse"
        above_level_m: float = level_term("Above (m)")
        days: int = term("Days", 1, 30)

    found = [(each.title, each.entry) for each in terms_of(Pulse)]
    assert found == [("Dam", Entry.DAM), ("Above (m)", Entry.NUMBER), ("Days", Entry.WHOLE_NUMBER)]


def test_rows_and_columns_are_added_removed_and_renamed(practice):
    def figures(axis, text):
        return with_axis(TABLE, practice.basin, axis, text).release_bcm

    assert figures("inflow_bcm", "4, 5, 6 8") == ((3, 4), (4, 5.75), (5, 7.5), (5, 7.5))
    assert figures("level_m", "860; 870; 880") == ((3, 3.5, 4), (5, 6.25, 7.5))
    assert figures("level_m", "865, 890") == TABLE.release_bcm
    wider = with_axis(TABLE, practice.basin, "level_m", "860, 870, 880")
    assert with_axis(wider, practice.basin, "level_m", "860, 880") == TABLE


@pytest.mark.parametrize(
    ("text", "message"),
    [("860, x", "“x” is not a number"), ("", "at least 2"), ("880, 860", "must increase"), ("860, 990", "Crown Dam's")],
)
def test_entries_that_cannot_be_used_are_refused(practice, text, message):
    with pytest.raises(InputError, match=message):
        with_axis(TABLE, practice.basin, "level_m", text)


def test_a_refusal_calls_terms_by_their_titles(practice, menu):
    with pytest.raises(InputError, match=r"“Until back at \(m\)” cannot be below “After falling below \(m\)”"):
        with_terms(menu.offered["Crown"]["refill"][0], practice.basin, restored_level_m=851)
    with pytest.raises(InputError, match=r"“Cut \(%\)” must be less than or equal to 100"):
        with_terms(MeetDemand(dam="Harbour"), practice.basin, cuts=[{"below_storage_bcm": 1, "percent": 120}])


def test_usage_counts_water_years(practice):
    states = np.zeros((3, 2, practice.futures.months))
    states[0, 0, [3, 14]] = APPLIED  # both in the first whole year, which begins in April
    states[0, 1, 15:39] = UNMET
    states[1] = MET
    replay = Replay(practice, {f"clause_{number}_state": each for number, each in enumerate(states, 1)})
    first, *others = usage(Rule(clauses=(A, B, C)), replay)
    assert first == Usage(3 / 40, 2 / 40)
    assert [each.never_acts for each in (first, *others)] == [False, True, True]
    assert Usage(0.001, 0).in_words() == "Applies in under 1% of years; always met."


def test_terms_beyond_the_operating_limits_are_said_to_be_overruled(practice):
    def cut(percent):
        return MeetDemand(dam="Harbour", cuts=(Cut(below_storage_bcm=3, percent=percent),))

    assert overruled(cut(30), practice.basin) == overruled(TABLE, practice.basin) == []
    for clause, words in (
        (cut(45), "at most 30%, so the cut of 45%"),
        (MeetDemand(dam="Harbour", percent=60), "the cut of 40%"),
        (Power(dam="Crown", mw=700), "at most 600 MW"),
        (MonthlyRelease(dam="Crown", m3s=1300), "more than 1,200 m³/s"),
        (YearlyRelease(dam="Crown", bcm=40), "37.8 BCM"),
        (Floor(dam="Crown", level_m=860), "30 m³/s even below"),
    ):
        assert words in overruled(clause, practice.basin)[0]


def test_every_party_has_its_interests_in_the_effects():
    basin = load_basin("practice-river")
    assert [each.country for each in at_stake(basin, [])] == [name for name in basin.countries for _ in range(2)]


def test_a_file_reads_as_if_written_by_hand():
    rule = Rule(clauses=(Power(dam="Crown", mw=250), TABLE))
    assert rule_bytes(rule).decode() == (
        'format_version = 2\n\n[[clauses]]\nkind = "power"\ndam = "Crown"\nmw = 250\n\n'
        '[[clauses]]\nkind = "release-table"\ndam = "Crown"\ncheck_month = 3\ninflow_bcm = [4, 6]\n'
        "level_m = [860, 880]\nrelease_bcm = [\n    [3, 4],\n    [5, 7.5],\n]\n"
    )
    for each in (Rule(), rule.changed(description='"Ours"\n\\ 2.0'), *map(load_rule, preset_rules())):
        assert parse_rule(rule_bytes(each), "rule.toml") == each


def test_only_the_users_own_rule_can_be_replaced(nile_home):
    save_new_rule("ours", Rule(clauses=(A,)))
    with pytest.raises(InputError, match="exists already"):
        save_new_rule("ours", Rule(clauses=(B,)))
    replace_rule("ours", Rule(clauses=(C,)))
    assert load_rule("ours").clauses == (C,)
    (nile_home / "rules" / "no-agreement.toml").write_bytes(rule_bytes(Rule()))
    for name in ("no-agreement", "rules", "unknown", "../ours"):
        with pytest.raises(InputError, match="not one of your rules"):
            replace_rule(name, Rule())


def test_a_presets_description_goes_when_its_terms_change():
    preset = load_rule("release-37bcm")
    assert "37 BCM" in preset.description
    clauses = [each.changed(bcm=42) if isinstance(each, YearlyRelease) else each for each in preset.clauses]
    save_new_rule("ours", preset.changed(clauses=clauses))
    assert load_rule("ours") == Rule(clauses=clauses)
    assert preset.changed(clauses=preset.clauses) == preset


def test_a_description_is_the_users_own_unless_it_came_with_a_preset():
    preset = load_rule()
    save_new_rule("copy", preset)
    save_new_rule("ours", Rule(description="Ours"))
    assert is_own_description("Ours", None)
    assert is_own_description("Typed since", preset)
    assert not is_own_description(preset.description, Rule())
    assert not is_own_description("Came with it", Rule(description="Came with it"))
