"""A workshop's record: its first page, the draft's history, its languages and its workbook."""

import io
import re
from functools import partial

import openpyxl
import pypdf
import pytest
from pseudo import latin_words, numbers_in, pseudo_languages, text_in, texts_of
from workshops import COUNTRIES, add_front, on_few_futures, policies_of, seats_in, some_of

from nile.basin.files import load_basin
from nile.basin.readers import reader_of
from nile.decisions.drafting import added
from nile.fronts.rules import NO_AGREEMENT
from nile.language import LANGUAGES, TRANSLATED, translation_note, writing_for
from nile.reports.workshop import WorkshopRecord
from nile.rules.least import YearlyRelease
from nile.rules.levels import Floor
from nile.workshop import amendments
from nile.workshop.agenda import Agenda
from nile.workshop.documents import PROPOSALS_STEP
from nile.workshop.suggestion import suggest

OWN_WORDS = ("Talks", "Kim", "Safer", "Dry", "Ours", "draft")


def hold_round(seats, finalists, approved, dissent=""):
    """`approved` has each country's choice."""
    lead = seats["facilitator"]
    lead.arrange(shortlist=finalists)
    lead.set_voting(True)
    for country, chosen in zip(COUNTRIES, approved, strict=True):
        seats[country].vote(len(lead.look().room.rounds), "Kim", chosen, dissent * (country == "Sudan"))
    lead.set_voting(False)


def whole_agenda(seats):
    """It ends with an amended text that all approve."""
    lead = seats["facilitator"]
    agenda = Agenda(lead.look().room, policies_of(lead))
    lead.keep_minute(agenda.starting_points())
    lead.arrange(step=PROPOSALS_STEP)
    for line in (99, 14):
        seats["Ethiopia"].set_position(red_lines={"ethiopia_energy_twh": line}, lines_revealed=True)
        lead.common_ground()
    seats["Sudan"].set_position(notes="Ours", notes_revealed=True)
    lead.keep_minute(agenda.under_stress(["rules-1"], "floods"))
    lead.keep_minute(agenda.if_one_leaves("rules-1"))
    lead.edit_rule("draft", partial(added, clause=Floor(dam="GERD", level_m=600)))
    for country, bcm, decide in (("Sudan", 45, amendments.decline), ("Egypt", 37, amendments.accept)):
        amendments.edit_copy(seats[country], partial(added, clause=YearlyRelease(dam="GERD", bcm=bcm)))
        amendments.give_reason(seats[country], "Safer")
        decide(lead, amendments.propose(seats[country]).number)
    suggest(lead, agenda.policies)
    draft = lead.shortlist_draft()
    hold_round(seats, [draft, "rules-1", NO_AGREEMENT], [[draft], [draft, NO_AGREEMENT], [draft, "rules-1"]], "Dry")
    return lead


def summary_of(seat):
    page = WorkshopRecord.of(seat).page()
    return " ".join(text_in(page[page.index('<section id="summary">') : page.index("</section>")]).split())


def page_in(language, seat):
    with writing_for(reader_of(language, load_basin())):
        return WorkshopRecord.of(seat).page()


@pytest.fixture
def seats():
    return seats_in(on_few_futures(load_basin()))


def test_the_first_page_has_the_text_the_vote_and_the_gains(basin):
    lead = whole_agenda(seats_in())
    summary, draft = summary_of(lead), lead.look().room.draft
    assert "A text was agreed. In round 1 every country approved draft1." in summary
    assert all(sentence in summary for sentence in (*draft.sentences(basin), *draft.combination(basin)))
    assert "draft1 1 of 1 1 of 1 1 of 1 3" in summary
    assert "1 ballot records dissent" in summary
    shown = lead.round_minute(1).written()
    assert all(f"{label} {row['No agreement']} {row['draft1']}" in summary for label, row in shown.iterrows())

    text = " ".join(text_in(WorkshopRecord.of(lead).page()).split())
    events = ("a copy of “No agreement”", "facilitator's edits", "1 was declined", "2 was accepted", "the search found")
    assert sorted(events, key=text.index) == list(events)
    assert not re.search("eastern-nile|no-agreement|_", text)


@pytest.mark.parametrize(
    ("approved", "words", "has_text"),
    [
        ([["rules-1"], ["rules-1"], []], "No text was agreed. In round 2 no finalist was approved by every", True),
        ([[], [], []], "No text was agreed. In round 2 no finalist", False),
        (
            [["rules-1", "rules-2"]] * 3,
            "No single text was agreed. In round 2 every country approved rules-1 and",
            False,
        ),
        (
            [["more1-0"]] * 3,
            "No text was agreed. In round 2 every country approved more1-0, but that is a learned",
            False,
        ),
        ([[NO_AGREEMENT]] * 3, "No text was agreed. In round 2 the only finalist", False),
    ],
)
def test_only_one_written_rule_that_all_approve_in_the_last_round_is_agreed(seats, approved, words, has_text):
    lead = seats["facilitator"]
    assert "No text was agreed. No round of voting has been completed. The draft as it stands" in summary_of(lead)
    add_front(lead, some_of("mones", 2), "more")
    hold_round(seats, ["rules-1"], [["rules-1"]] * 3)
    hold_round(seats, ["rules-1", "rules-2", "more1-0", NO_AGREEMENT], approved)
    summary = summary_of(lead)
    assert words in summary
    assert "The agreed text" not in summary
    assert ("The text that came nearest, rules-1, which is not agreed" in summary) == has_text


def test_every_seat_gets_the_same_record_even_while_a_round_is_open(seats):
    lead = seats["facilitator"]
    hold_round(seats, ["rules-1"], [["rules-1"]] * 3)
    lead.set_voting(True)
    seats["Egypt"].vote(2, "Kim", [], "Still secret")
    seats["Egypt"].set_position(red_lines={"egypt_deficit_bcm": 0.1234567}, notes="Still secret")
    amendments.give_reason(seats["Egypt"], "Still secret")
    (text,) = {text_in(WorkshopRecord.of(seat).page()) for seat in seats.values()}
    assert all(words in text for words in ("A text was agreed.", "Round 2 is still open."))
    assert not re.search("Still secret|1234567", text)


def test_a_reason_stays_text(seats):
    amendments.edit_copy(seats["Egypt"], partial(added, clause=Floor(dam="GERD", level_m=600)))
    amendments.give_reason(seats["Egypt"], "<img src=x> {0}")
    amendments.propose(seats["Egypt"])
    assert "&lt;img src=x&gt; {0}" in WorkshopRecord.of(seats["Sudan"]).page()


def test_the_workbook_has_the_tally_and_the_amendments_in_english(seats):
    lead = whole_agenda(seats)
    with pseudo_languages(), writing_for(reader_of("ar")):
        book = openpyxl.load_workbook(io.BytesIO(WorkshopRecord.of(lead).workbook()))
    tally, amended, effects = (list(book[name].values) for name in ("Tally", "Amendments", "Effects of amendments"))
    assert len(tally) == 1 + 3 * 3
    assert {(1, "draft1", "Egypt", 1, 1, True, 3), (1, "No agreement", "Sudan", 0, 1, False, 1)} <= set(tally)
    assert [row[2:5] for row in amended[1:]] == [("Sudan", "Safer", "declined"), ("Egypt", "Safer", "accepted")]
    assert "[+GERD releases at least 37 BCM" in amended[2][-1]
    after = dict(zip(effects[0], next(row for row in effects if row[:3] == (2, 1, "after")), strict=True))
    voted_on = lead.round_minute(1).all_indicators.values["draft1"]
    assert {name: after[name] for name in voted_on} == pytest.approx(voted_on)
    assert not re.search(
        "[\u0600-\u06ff\u2068]", "".join(str(cell) for each in book for row in each.values for cell in row)
    )


def test_in_each_language_all_is_translated_no_number_changes_and_the_summary_is_one_sheet(chromium):
    lead = whole_agenda(seats_in())
    with pseudo_languages():
        disguised = {language: page_in(language, lead) for language in TRANSLATED}
        with writing_for(reader_of("ar")):
            assert translation_note() in disguised["ar"]
    assert '<html lang="ar" dir="rtl">' in disguised["ar"]
    for html in disguised.values():
        assert numbers_in(text_in(html)) == numbers_in(text_in(page_in("en", lead)))
    with chromium.new_page() as page:
        requests = []
        page.on("request", requests.append)
        for html in (*disguised.values(), *(page_in(language, lead) for language in LANGUAGES)):
            page.set_content(html)
            page.locator("figure .legend").first.wait_for()
            if html in disguised.values():
                assert not latin_words("\n".join(texts_of(page)), OWN_WORDS)
            page.evaluate("document.querySelectorAll('#summary ~ *').forEach(each => each.remove())")
            (sheet,) = pypdf.PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
            assert [round(side / 72 * 25.4) for side in sheet.mediabox[2:]] == [210, 297]
        assert not requests
