"""A busy room, step by step: the projector cuts nothing off, and no screen has untranslated text."""

from contextlib import ExitStack

import pytest
from browser import PHONE, Server, open_page, settled
from playwright.sync_api import expect
from pseudo import PSEUDO, WATCH_CANVASES, numbers_in, untranslated
from workshops import PASSPHRASE, delegation, link_of, on_few_futures, policies_of, some_of

from nile.basin.files import load_basin
from nile.files import shipped
from nile.fronts.rules import load_rule
from nile.language import LANGUAGES
from nile.workshop import amendments
from nile.workshop.documents import STEPS
from nile.workshop.files import create_workshop
from nile.workshop.seat import Seat

LEAST_TYPE_PX = 18
WORDS = "مياه النيل የዓባይ ውሃ "
OWN_WORDS = {"draft", "search", "a", "few", "futures"}
"""In the names of policies, and of the test's own inflows."""
_FAULTS = """least => {
  const footer = document.querySelector(".footer").getBoundingClientRect(), faults = [];
  const heading = document.querySelector(".step-title").getBoundingClientRect();
  const walker = document.createTreeWalker(document.querySelector(".stMain"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode, parent = text.parentElement, range = document.createRange();
    range.selectNode(text);
    const box = range.getBoundingClientRect();
    if (!text.data.trim() || !box.width || parent.closest(".st-key-language")) continue;
    const above = parent.closest(".step-title") ? heading.bottom : footer.top;
    const bottom = parent.closest(".footer") ? innerHeight : above + 4;
    if (box.left < 0 || box.right > innerWidth || box.top < 0 || box.bottom > bottom) faults.push("cut: " + text.data);
    if (parseFloat(getComputedStyle(parent).fontSize) < least) faults.push("small: " + text.data);
  }
  if (document.querySelector(".st-key-page").getBoundingClientRect().bottom > footer.top + 1) faults.push("too tall");
  return faults;
}"""


def busy_room(basin):
    """Yields the seats whenever the room has something else to show."""
    scenario = on_few_futures(load_basin(basin))
    fronts = [some_of("rules", 12), some_of("compass", 12)] if basin == "eastern-nile" else []
    facilitator = Seat(create_workshop(WORDS * 5, scenario, fronts))
    seats = {country: delegation(facilitator, country) for country in facilitator.look().room.countries}
    first, second, *_others = seats.values()
    interests = [scenario.basin.interests_of(country)[0] for country in seats]
    policies = policies_of(facilitator)
    impossible = [-1 if policies.objectives[name].lower_is_better else 99_999 for name in interests]

    def at(step, **changes):
        facilitator.arrange(step=STEPS.index(step), **changes)
        return facilitator, first

    yield at("Assumptions")
    yield at("Starting points")
    first.move_red_lines({interests[0]: impossible[0]})
    second.set_position(red_lines={interests[1]: 1 if impossible[1] > 0 else 999}, lines_revealed=True)
    second.set_position(notes=WORDS * 120, notes_revealed=True)
    yield at("Red lines")
    second.set_position(notes_revealed=False)
    facilitator.add_search(policies.fronts["no-agreement"])
    yield at("Common ground")
    yield at("Proposals")
    first.move_red_lines({interests[0]: -1e3 * impossible[0]})
    yield at("Common ground")
    yield at("Proposals", shortlist=list(policies.table.index[:4]))
    yield at("Stress tests")
    if fronts:
        facilitator.arrange(draft=load_rule("washington-2020"))
    dam = scenario.basin.operated_dams[0].name
    clause = {"kind": "yearly-release", "dam": dam, "bcm": 3}
    amendments.edit_copy(first, lambda rule: rule.changed(clauses=[clause, *rule.clauses[1:]]))
    amendments.give_reason(first, WORDS * 15)
    amendments.propose(first)
    yield at("Written rule")
    draft = facilitator.shortlist_draft()
    facilitator.set_voting(True)
    yield at("Vote")
    for seat in seats.values():
        seat.vote(1, "ዓለም", [draft], WORDS * 20)
    facilitator.set_voting(False)
    yield at("Record")


def wait_for_step(page, room):
    expect(page.locator("h1")).to_contain_text(f"{room.step + 1}. ")
    settled(page)
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def pages_of_a_busy_room(chromium, server, basin):
    """Yields the language and the projector's page, for each of every step's pages."""
    with ExitStack() as stack:
        projectors = {}
        for facilitator, _seat in busy_room(basin):
            for language in LANGUAGES.keys() - projectors.keys():
                url = f"{server.url}/?key={facilitator.new_link(None)}&language={language}"
                projectors[language] = stack.enter_context(open_page(chromium, url))
            number, unfinished = 1, dict(projectors)
            while unfinished:
                facilitator.arrange(page=number - 1)
                for language, page in list(unfinished.items()):
                    wait_for_step(page, facilitator.look().room)
                    footer = page.locator(f'.footer[data-page^="{number}/"]')
                    if footer.get_attribute("data-page") == f"{number}/{number}":
                        del unfinished[language]
                    settled(page)
                    yield language, page
                number += 1


@pytest.mark.parametrize("basin", ["eastern-nile", "practice-river"])
def test_no_step_overflows_the_projector_in_any_language(chromium, server, quick_baselines, basin):
    faults, seen = [], 0
    for language, page in pages_of_a_busy_room(chromium, server, basin):
        faults += [(language, page.locator("h1").inner_text(), each) for each in page.evaluate(_FAULTS, LEAST_TYPE_PX)]
        seen += 1
    assert faults == []
    assert seen > 3 * 2 * len(STEPS)


def test_every_screen_is_translated_and_has_the_same_numbers(chromium, nile_home, quick_baselines):
    with Server(shipped("app") / "main.py", nile_home, launcher=PSEUDO) as server, ExitStack() as stack:
        pages, found = {}, set()
        for facilitator, seat in busy_room("eastern-nile"):
            if not pages:
                queries = {
                    "English": f"{link_of(seat)}&language=en",
                    "phone": f"{link_of(seat)}&language=ar",
                    "projector": f"key={facilitator.new_link(None)}&language=am",
                    "facilitator": f"workshop={facilitator.store.name}&language=am",
                }
                for name, query in queries.items():
                    url = f"{server.url}/{'workshop' * (name == 'facilitator')}?{query}"
                    pages[name] = stack.enter_context(
                        open_page(chromium, "about:blank", PHONE if name == "phone" else {"width": 1280, "height": 720})
                    )
                    pages[name].add_init_script(WATCH_CANVASES)
                    pages[name].goto(url)
                for page in (pages["English"], pages["phone"]):
                    page.locator(".st-key-lock summary").click()
                    found |= untranslated(page, OWN_WORDS) if page is pages["phone"] else set()
                    page.locator("input[type=password]").fill(f"{PASSPHRASE} of Egypt")
                    page.keyboard.press("Enter")
                    page.locator(".st-key-lock summary").wait_for(state="detached")
                    settled(page)
                    page.locator("summary").last.click()  # the notes
            for name, page in pages.items():
                wait_for_step(page, facilitator.look().room)
                if name != "English":
                    found |= untranslated(page, allowed=OWN_WORDS)
            english, arabic = (numbers_in(pages[name].locator(".stMain").inner_text()) for name in ("English", "phone"))
            assert english == arabic
        pages["facilitator"].locator(".stSidebar button").last.click()
        pages["facilitator"].locator(".stForm input").first.wait_for()
        settled(pages["facilitator"])
        assert found | untranslated(pages["facilitator"]) == set()
    assert "Traceback" not in server.log.read_text()
