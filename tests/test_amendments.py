"""Amendments to a workshop's draft, and the search for the smallest one."""

import re
from dataclasses import replace
from functools import partial

import pandas as pd
import pytest
from pseudo import latin_words, numbers_in, pseudo_languages
from workshops import delegation, on_few_futures, seats_in

from nile.basin.files import load_basin
from nile.basin.readers import reader_of
from nile.basin.scenario import load_scenario
from nile.decisions.drafting import added, differences
from nile.decisions.least_amendment import least_amendment, secret_margins
from nile.decisions.redraft import carried_over, changed_passages
from nile.errors import InputError
from nile.fronts.evaluation import evaluate
from nile.fronts.rules import NO_AGREEMENT, load_rule, rule_front
from nile.language import writing_for
from nile.rules.least import ReleaseTable, YearlyRelease
from nile.simulation.summary import describe
from nile.workshop import amendments
from nile.workshop.amendment import AFTER, BEFORE, Amendment
from nile.workshop.amendments import accept, decline, floor_of, propose, withdraw, working_copy
from nile.workshop.documents import GROUND_STEP
from nile.workshop.files import create_workshop, import_workshop
from nile.workshop.history import Edited, Start, history_of
from nile.workshop.seat import NotAllowed, Seat
from nile.workshop.suggestion import suggest

LEAST_RELEASE = partial(added, clause=YearlyRelease(dam="GERD", bcm=37))


def term(index, **values):
    """An edit of one clause."""
    return lambda rule: rule.changed(
        clauses=[each.changed(**values) if place == index else each for place, each in enumerate(rule.clauses)]
    )


def amend(seat, edit, reason=""):
    amendments.edit_copy(seat, edit)
    amendments.give_reason(seat, reason)
    return propose(seat).number


def draft_of(seat):
    return seat.look().room.draft


def values_of(rule, scenario):
    return evaluate(rule_front("rule", rule), scenario).table().iloc[0]


@pytest.fixture
def seats():
    seats = seats_in()
    seats["facilitator"].arrange(step=GROUND_STEP)
    return seats


def test_an_amendment_goes_round_and_into_the_draft(seats):
    lead, start, seen = seats["facilitator"], draft_of(seats["Egypt"]), seats["projector"].look()
    number = amend(seats["Egypt"], term(0, mw=1400), "Steadier")
    assert seats["projector"].look() != seen
    assert draft_of(lead) == start
    (amendment,) = floor_of(seats["projector"]).open
    assert (amendment.proposer, amendment.reason, amendment.before) == ("Egypt", "Steadier", start)
    for name, rule in ((BEFORE, start), (AFTER, amendment.after)):
        assert amendment.effects.figures.values[name] == values_of(rule, load_scenario()).to_dict()
    assert not working_copy(seats["Egypt"]).is_changed

    accept(lead, number)
    assert draft_of(lead).clauses == term(0, mw=1400)(start).clauses
    assert floor_of(seats["Sudan"]).news(draft_of(lead)) == ["Amendment 1 was accepted."]
    for again in (partial(accept, lead), partial(decline, lead), partial(withdraw, seats["Egypt"])):
        with pytest.raises(InputError, match="was accepted"):
            again(number)


def test_each_action_checks_the_seat(seats):
    number, locked = amend(seats["Egypt"], LEAST_RELEASE), replace(seats["Egypt"], key=None)
    own = (working_copy, propose, amendments.start_again, partial(withdraw, number=number))
    own += (partial(amendments.edit_copy, edit=LEAST_RELEASE), partial(amendments.give_reason, reason="x"))
    leading = (partial(accept, number=number), partial(decline, number=number), suggest)
    refused = [(seat, action) for seat in (locked, seats["projector"], seats["facilitator"]) for action in own]
    refused += [(seats[name], action) for name in ("Egypt", "projector") for action in leading]
    for seat, action in (*refused, (seats["Sudan"], partial(withdraw, number=number))):
        with pytest.raises(NotAllowed):
            action(seat)
    withdraw(seats["Egypt"], number)
    assert [each.status for each in floor_of(locked).amendments] == ["withdrawn"]
    seats["facilitator"].revoke_links("Egypt")
    with pytest.raises(NotAllowed):
        floor_of(locked)


def test_amendments_to_other_clauses_combine_and_those_to_the_same_do_not(seats):
    lead, start = seats["facilitator"], draft_of(seats["Egypt"])
    first, rival = amend(seats["Egypt"], term(0, mw=1400)), amend(seats["Ethiopia"], term(0, mw=1600))
    other = amend(seats["Sudan"], lambda rule: LEAST_RELEASE(term(2, percent=110)(rule)))
    lead.edit_rule("draft", lambda rule: rule.changed(description="Our own words"))
    accept(lead, first)
    with pytest.raises(InputError, match="no longer applies"):
        accept(lead, rival)
    accept(lead, other)
    decline(lead, rival)
    both = LEAST_RELEASE(term(2, percent=110)(term(0, mw=1400)(start)))
    assert draft_of(lead) == both.changed(description="Our own words")
    assert floor_of(lead).amendments[2].effects.figures.values[AFTER] == values_of(both, load_scenario()).to_dict()


def test_a_withdrawn_amendment_comes_back_to_be_revised(seats):
    lead, egypt = seats["facilitator"], seats["Egypt"]
    first, second = amend(egypt, term(0, mw=1400), "Steadier"), amend(egypt, term(0, mw=1300))
    lead.edit_rule("draft", LEAST_RELEASE)
    withdraw(egypt, first)
    withdraw(egypt, second)  # which must not replace the copy that is now begun
    copy = working_copy(egypt)
    assert (copy.rule.clauses, copy.reason) == (term(0, mw=1400)(draft_of(lead)).clauses, "Steadier")

    again = propose(egypt).number
    lead.edit_rule("draft", term(0, mw=1000))
    withdraw(egypt, again)
    assert not working_copy(egypt).is_begun


def test_a_removal_is_carried_over_but_a_new_order_is_not():
    rule = load_rule()
    latest, shorter = term(0, mw=1000)(rule), rule.changed(clauses=rule.clauses[:-1])
    assert carried_over(rule, shorter, latest).clauses == latest.clauses[:-1]
    assert carried_over(rule, rule.changed(clauses=rule.clauses[::-1]), latest) is None
    assert carried_over(rule, LEAST_RELEASE(rule), LEAST_RELEASE(latest)) is None


def test_what_cannot_go_on_the_floor_is_refused_and_kept(seats):
    egypt = seats["Egypt"]
    with pytest.raises(InputError, match="same as the draft"):
        propose(egypt)
    with pytest.raises(InputError, match="at most 300"):
        amendments.give_reason(egypt, "x" * 301)
    amend(seats["Sudan"], LEAST_RELEASE)
    with pytest.raises(InputError, match="Amendment 1 proposes this already"):
        amend(egypt, LEAST_RELEASE)
    amendments.start_again(egypt)
    for step in range(amendments.MOST_OPEN):
        amend(egypt, term(0, mw=1000 + step))
    with pytest.raises(InputError, match="Withdraw one first"):
        amend(egypt, term(0, mw=900))
    withdraw(egypt, 2)
    with pytest.raises(InputError, match="just changed"):
        propose(egypt, seen=draft_of(egypt))
    assert propose(egypt).after.clauses[0].mw == 900


def test_an_unsent_copy_is_private_and_follows_the_draft(seats):
    lead, egypt, seen = seats["facilitator"], seats["Egypt"], seats["projector"].look()
    amendments.edit_copy(egypt, term(0, mw=1234.5))
    amendments.give_reason(egypt, "Not yet for others")
    assert seats["projector"].look() == seen
    assert not working_copy(seats["Sudan"]).is_changed
    assert b"Not yet for others" not in lead.export()

    lead.edit_rule("draft", LEAST_RELEASE)
    assert working_copy(egypt).rule == term(0, mw=1234.5)(draft_of(lead))
    lead.edit_rule("draft", term(0, mw=1500))
    with pytest.raises(InputError, match="Start again"):
        propose(egypt)
    assert (working_copy(egypt).rule.clauses[0].mw, working_copy(egypt).reason) == (1234.5, "Not yet for others")

    lead.reset_seat("Egypt")
    assert b"Not yet for others" not in lead.store.path.read_bytes()
    assert not working_copy(delegation(lead, "Egypt")).is_changed


def test_the_history_outlasts_new_assumptions_and_an_export(seats):
    lead = seats["facilitator"]
    lead.edit_rule("draft", term(2, percent=110))
    first, second = amend(seats["Egypt"], term(0, mw=1400)), amend(seats["Sudan"], LEAST_RELEASE)
    decline(lead, second)
    accept(lead, first)
    lead.edit_rule("draft", term(2, percent=100))
    amend(seats["Ethiopia"], term(0, mw=1450))
    lead.adopt(on_few_futures(load_basin()))
    copy = Seat(import_workshop(lead.export(), "workshop.sqlite"))

    history = history_of(copy)
    assert history == history_of(seats["Sudan"])
    kinds = [each.status if isinstance(each, Amendment) else type(each) for each in history]
    assert kinds == [Start, Edited, "declined", "accepted", Edited, "open"]
    assert (history[0].policy, history[4].before, history[4].after) == (NO_AGREEMENT, history[3].after, draft_of(lead))
    assert len(copy.scenario(history[3].effects.scenario).futures) == 100
    accept(copy, 3)
    assert floor_of(copy).amendments[2].effects.scenario == copy.look().room.scenario


def test_changed_words_are_marked_in_every_language(basin):
    table = ReleaseTable(dam="GERD", inflow_bcm=(30, 37), level_m=(600, 625), release_bcm=((25, 30), (32, 36)))
    before = added(load_rule(), table)
    after = term(2, release_bcm=((25, 30), (32, 38)))(term(0, mw=1400)(before))
    after = LEAST_RELEASE(after.changed(clauses=after.clauses[:-1]))
    english = [each.text for each in changed_passages(before, after, basin)]
    assert "yield [-1,540-][+1,400+] MW, or 500 MW" in english[0]
    assert english[2] == "In its table, at an inflow of 37 BCM: [-36-][+38+] BCM at 625 m"
    assert english[3].startswith("New clause 4: [+GERD releases at least 37 BCM")
    assert english[4].startswith("Former clause 8: [-")
    with pseudo_languages(), writing_for(reader_of("ar", basin)):
        arabic = changed_passages(before, after, basin)
    assert [numbers_in(each.text) for each in arabic] == list(map(numbers_in, english))
    assert not latin_words(" ".join(each.text for each in arabic))
    assert re.search("<del>\u20681,540\u2069</del><ins>\u20681,400\u2069</ins>", arabic[0].html)
    assert all(text.count("\u2068") == text.count("\u2069") for each in arabic for mark, text in each.words)


def test_a_suggestion_is_small_and_meets_every_line_without_sitting_on_one(seats, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda bits: 2)
    lead, scenario = seats["facilitator"], load_scenario()
    start = draft_of(lead)
    seats["Egypt"].move_red_lines({"had_low_fraction": 0.06})
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 14.2})
    word = suggest(lead)
    (amendment,) = floor_of(seats["Sudan"]).open
    assert (word.amendment, amendment.title) == (1, "Amendment 1, suggested by the search")
    values = values_of(amendment.after, scenario)
    low, energy = describe(scenario.basin, ["had_low_fraction", "ethiopia_energy_twh"])
    assert values[low.name] <= 0.06 - low.noticeable / 4
    assert values[energy.name] >= 14.2 + energy.noticeable / 4
    assert values["egypt_deficit_bcm"] < 1  # a cut in every month would meet both lines too, at 2.5 BCM a year
    changes = differences(start, amendment.after)
    assert len(changes.added) + len(changes.changed) + len(changes.removed) <= 2
    assert b"margin-seed" not in lead.export()

    accept(lead, 1)
    assert suggest(lead).outcome == "met"
    assert "meets every red line already" in floor_of(seats["projector"]).news(draft_of(lead))[0]


def test_a_search_always_ends_with_a_word():
    seats = seats_in(on_few_futures(load_basin()))
    lead = seats["facilitator"]
    with pytest.raises(NotAllowed, match="have been compared"):
        suggest(lead)
    lead.arrange(step=GROUND_STEP)
    seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 99})
    seen = seats["projector"].look()
    assert suggest(lead).outcome == "none"
    assert seats["projector"].look() != seen
    moving = lambda share: seats["Ethiopia"].move_red_lines({"ethiopia_energy_twh": 98})  # noqa: E731
    assert suggest(lead, progress=moving).outcome == "overtaken"
    assert not floor_of(lead).amendments
    with pytest.raises(InputError, match="Ethiopia stayed behind"):
        suggest(Seat(import_workshop(lead.export(), "workshop.sqlite")))


def test_the_least_amendment_is_one_round_term_and_a_margin_moves_it():
    """Firm power follows the target while the lake is high, so the answer is known."""
    scenario = on_few_futures(load_basin())
    (firm,) = describe(scenario.basin, ["ethiopia_firm_power_mw"])
    draft = term(0, mw=800)(load_rule())
    for margin_mw, target_mw in ((0, 950), (100, 1050)):
        found = least_amendment(draft, scenario, {firm: 930}, {firm: margin_mw}, seed=1)
        assert found == term(0, mw=target_mw)(draft)


def test_margins_depend_on_the_secret(basin):
    (energy,) = describe(basin, ["ethiopia_energy_twh"])
    table = pd.DataFrame({energy.name: [0, 10, 12, 14, 100]})
    margins = [secret_margins([energy], table, seed)[energy] for seed in range(50)]
    assert 0.4 <= min(margins) < 0.5 < 0.9 < max(margins) <= 1


def test_a_suggestion_on_the_practice_river(quick_baselines, monkeypatch):
    monkeypatch.setattr("secrets.randbits", lambda bits: 2)
    scenario = load_scenario("practice-river")
    lead = Seat(create_workshop("Practice", scenario, []))
    lead.arrange(step=GROUND_STEP)
    alone = values_of(draft_of(lead), scenario)
    shortages = [each for each in describe(scenario.basin, scenario.basin.interests) if "deficit" in each.name]
    shortage = max(shortages, key=lambda each: alone[each.name])
    delegation(lead, shortage.country).move_red_lines({shortage.name: 0.7 * alone[shortage.name]})
    accept(lead, suggest(lead).amendment)
    assert values_of(draft_of(lead), scenario)[shortage.name] < 0.7 * alone[shortage.name]
