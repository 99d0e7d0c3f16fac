"""The catalogues, and in a pseudo-language the clauses, the briefings and every page but the workshop."""

import json
import re

import pytest
from babel.messages import Catalog
from browser import PLOT, Server, open_page, settled
from commands import nile
from playwright.sync_api import expect
from pseudo import (
    PSEUDO,
    WATCH_CANVASES,
    WORKSHOP_BASINS,
    disguised,
    latin_words,
    numbers_in,
    pseudo_languages,
    shown_names,
    text_in,
    texts_of,
)
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from test_briefing import PRINTED_HEIGHT_PX

from nile.basin.files import load_basin
from nile.basin.readers import reader_of
from nile.basin.scenario import load_scenario
from nile.decisions.new_clauses import NewClauses
from nile.decisions.stakes import briefed_parties, stakes_of
from nile.decisions.terms import with_terms
from nile.errors import InputError
from nile.files import shipped
from nile.fronts.files import load_front
from nile.fronts.rules import load_rule, preset_rules, rule_bytes
from nile.language import ENGLISH, LANGUAGES, TRANSLATED, _, named, writing_for
from nile.locale import catalogue, messages, problems
from nile.reports.briefing import briefing_page
from nile.rules.rule import KINDS, Rule
from nile.rules.text import rule_text

UNCHECKED = "This is a machine translation, which no native speaker has checked."
LIMIT = "limit.egypt_deficit_bcm=~0.5"
_PROSE = """() => [...document.querySelectorAll(".stMain, .stSidebar")].map(each => {
  const copy = each.cloneNode(true);
  copy.querySelectorAll("svg, style, .stDataFrame").forEach(chart => chart.remove());
  const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  return [...texts, ...[...each.querySelectorAll("input[type=number]")].map(field => field.value)].join(" ");
}).join(" ")"""
_PLOTTED = """() => [...document.querySelectorAll(".js-plotly-plot")]
  .map(chart => chart._fullData.map(trace => Array.from(trace.y ?? [])))"""


@pytest.fixture(scope="module")
def wanted():
    return messages()


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_catalogue_has_every_message_with_its_placeholders(wanted, language):
    assert list(problems(wanted, catalogue(language))) == [], "run python -m nile.locale"


@pytest.mark.parametrize(
    ("sentence", "counted", "found"),
    [
        ("{dam} ሀ", ("ለ {dam}", "{count} ሐ {dam}"), []),
        (None, ("ለ {dam}", "{count} ሐ {dam}"), ["missing"]),
        ("", ("ለ {dam}", ""), ["missing", "missing"]),
        ("ሀ", ("ለ {dam}", "{count} ሐ {ግድብ}"), ["placeholders differ", "placeholders differ"]),
        ("{dam ሀ", ("ለ {dam} {year}", "{count} ሐ {dam}"), ["placeholders differ", "placeholders differ"]),
    ],
)
def test_a_faulty_catalogue_is_caught(sentence, counted, found):
    english, translated = Catalog(), Catalog("am")
    for message, translation in {"{dam} is full": sentence, ("{count} at {dam}", "{count}s at {dam}"): counted}.items():
        english.add(message)
        if translation is not None:
            translated.add(message, translation)
    assert [problem.split(":")[0] for problem in problems(english, translated)] == found


@pytest.mark.parametrize("language", TRANSLATED)
@pytest.mark.parametrize("name", WORKSHOP_BASINS)
def test_a_shipped_basin_translates_its_names(name, language):
    basin = load_basin(name)
    assert [each for each in shown_names(basin) if not basin.translations.get(language, {}).get(each)] == []


def test_arabic_keeps_numbers_whole_and_leaves_unknown_names_alone():
    with pseudo_languages(), writing_for(reader_of("ar")):
        assert _("{number}%", number="-1.5") == "\u2067\u2068-1.5%\u2069\u2069"
        assert "\u206810%\u2069" in _("Worst year, worst 10% of futures")
        assert "\u2068mones-5\u2069" in _("The policy {policy}", policy="mones-5")
        assert named("Rains of 1988 to 1998") == "Rains of 1988 to 1998"


@pytest.fixture(scope="module")
def every_kind():
    by_dam = NewClauses(load_scenario()).offered
    offered = by_dam["HAD"] | by_dam["GERD"]
    return Rule(clauses=tuple(offered[kind][0] for kind in KINDS))


@pytest.mark.parametrize(
    ("kind", "terms"),
    [
        ("power", {"steps": [{"below_level_m": 620, "mw": -1}]}),
        ("release-table", {"inflow_bcm": [1]}),
        ("release-table", {"inflow_bcm": [3, 2, 1]}),
        ("release-table", {"release_bcm": [[None] * 3] * 3}),
        ("release-table", {"level_m": [600, 620, 900]}),
        ("refill", {"fallen_level_m": 639}),
    ],
)
def test_the_editor_refuses_in_the_readers_language(basin, every_kind, kind, terms):
    clause = next(each for each in every_kind.clauses if each.kind == kind)
    with pseudo_languages(), writing_for(reader_of("am")):
        with pytest.raises(InputError) as refusal:
            with_terms(clause, basin, **terms)
        assert latin_words(named(str(refusal.value))) == set()


@pytest.fixture(scope="module")
def briefed():
    scenario = load_scenario(count=20)
    parties = briefed_parties(scenario.basin)
    return [stakes_of(load_front("washington-2020"), 0, scenario, party, load_rule()) for party in parties]


def documents(language, basin, rules, briefed):
    with writing_for(reader_of(language, basin)):
        return [*(rule_text(rule, basin) for rule in rules), *(text_in(briefing_page(each)) for each in briefed)]


def test_clauses_and_briefings_are_wholly_translated_and_keep_their_numbers(basin, every_kind, briefed):
    content = basin, [every_kind, *map(load_rule, preset_rules())], briefed
    with pseudo_languages():
        for language in TRANSLATED:
            for english, text in zip(documents(ENGLISH, *content), documents(language, *content), strict=True):
                assert latin_words(text) == set()
                assert numbers_in(text) == numbers_in(english)


@pytest.mark.parametrize("language", TRANSLATED)
def test_the_real_translations_keep_the_numbers(basin, every_kind, briefed, language):
    content = basin, [every_kind, *map(load_rule, preset_rules())], briefed
    for english, text in zip(documents(ENGLISH, *content), documents(language, *content), strict=True):
        # A plural form may spell out one and two.
        assert {*numbers_in(text), "1", "2"} == {*numbers_in(english), "1", "2"}


@pytest.mark.parametrize("language", TRANSLATED)
def test_a_translated_briefing_fits_its_two_pages(chromium, basin, briefed, language):
    with chromium.new_page() as page, writing_for(reader_of(language, basin)):
        page.emulate_media(media="print")
        for figures in briefed:
            page.set_content(briefing_page(figures))
            assert max(each.bounding_box()["height"] for each in page.locator("article").all()) < PRINTED_HEIGHT_PX


def test_the_brief_command_writes_from_right_to_left_and_owns_up(tmp_path):
    with pseudo_languages():
        nile("brief", "Sudan", "coordinated", "--language", "ar", "--out", out := tmp_path / "sudan.html")
    page = out.read_text(encoding="utf-8")
    assert '<html lang="ar" dir="rtl">' in page
    assert disguised(UNCHECKED, "ar") in page
    assert (
        "choose from en, ar, am" in nile("brief", "Sudan", "coordinated", "--language=fr", "--out", out, ok=False).err
    )


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(shipped("app") / "main.py", tmp_path_factory.mktemp("languages") / "home", launcher=PSEUDO) as running:
        yield running
    assert "Traceback" not in running.log.read_text()


class Visitor:
    """Finds things by their English words, whatever the language."""

    def __init__(self, chromium, language):
        self.page, self.language = open_page(chromium, "about:blank"), language
        self.page.add_init_script(WATCH_CANVASES)

    def says(self, english):
        return english if self.language == ENGLISH else disguised(english, self.language)

    def find(self, role, english):
        return self.page.get_by_role(role, name=self.says(english), exact=role != "button").first

    def after(self, action, *arguments):
        """Until the run that the action starts has ended, and is drawn."""
        page, seen = self.page, len(self.page.traffic.frames)
        action(*arguments)
        for _try in range(3000):
            if any(ForwardMsg.FromString(frame).HasField("script_finished") for frame in page.traffic.frames[seen:]):
                break
            page.wait_for_timeout(20)
        else:
            pytest.fail("nothing ran")
        settled(page)
        expect(page.locator("[data-testid=stSkeleton], [data-stale=true], .stSpinner")).to_have_count(0)
        expect(page.locator(".stPlotlyChart:not(:has(.main-svg))")).to_have_count(0)
        expect(page.get_by_text(self.says("Preparing the simulator"))).to_have_count(0)

    def visit(self, url):
        self.after(self.page.goto, url)
        self.page.locator(".st-key-scores table").wait_for()

    def click(self, role, english):
        self.after(self.find(role, english).click)

    def switch_to(self, language):
        self.after(self.page.get_by_role("radio", name=LANGUAGES[language]).click)
        self.language = language
        self.expect_language()

    def expect_language(self):
        expect(self.find("link", "Stress tests")).to_be_visible()

    def untranslated(self):
        return {text for text in texts_of(self.page) if latin_words(text)}

    def numbers(self):
        """Without the ticks of charts, which follow the room that the words leave."""
        return numbers_in(self.page.evaluate(_PROSE)), self.page.evaluate(_PLOTTED)


@pytest.fixture
def visitor(chromium):
    visitors = []

    def arrive(language=ENGLISH):
        visitors.append(Visitor(chromium, language))
        return visitors[-1]

    yield arrive
    for each in visitors:
        each.page.close()
        assert not each.page.traffic.errors
        assert set(re.findall(r"://([^:/]+)", " ".join(each.page.traffic.urls))) == {"127.0.0.1"}


def explore(user):
    page = user.page
    page.locator(".lake").first.wait_for()
    yield "first screen"
    for menu, inside in (("Pick", "By name"), ("Axes and limits", "Two or more axes")):
        user.after(page.locator(".st-key-tools").get_by_role("button", name=user.says(menu)).first.click)
        user.find("combobox", inside).wait_for()
        yield menu
        user.after(page.keyboard.press, "Escape")
    for tab in ("Gains and losses", "Compare two", "Briefings", "Table", "Robustness", "Compare fronts", "River map"):
        user.click("tab", tab)
        if tab == "River map":
            page.locator(".stVegaLiteChart .marks").wait_for()
        yield tab
    user.click("tab", "Month by month")
    yield "Levels"
    for subject in ("Releases", "Shortages", "Energy", "Water balance", "Clauses"):
        user.click("radio", subject)
        yield subject


def assumptions(user):
    yield "Numbers"
    for tab in ("Your own inflows", "Basin file"):
        user.click("tab", tab)
        yield tab


def stress(user):
    yield "All stresses"
    for view in ("Where it breaks", "One stress", "Your own drought"):
        user.click("radio", view)
        yield view


def rules(user):
    yield "Effects"
    for tab in ("Clauses by year", "Full text"):
        user.click("tab", tab)
        yield tab


@pytest.mark.parametrize(
    ("walk", "path"), [(explore, ""), (assumptions, "assumptions"), (stress, "stress"), (rules, "rules")]
)
def test_a_page_is_wholly_translated_and_keeps_its_numbers(server, visitor, walk, path):
    user, found = visitor("ar"), {}
    user.visit(f"{server.url}/{path}?language=ar&rule=washington-2020&pick=washington-2020-0&pin=mones-5&{LIMIT}")
    expect(user.page.get_by_text(user.says(UNCHECKED)).first).to_be_in_viewport()
    expect(user.page.locator("h1")).to_have_css("direction", "rtl")
    for stop in walk(user):
        found |= dict.fromkeys(user.untranslated() - set(found), stop)
        if stop in ("first screen", "Gains and losses", "Numbers", "Where it breaks", "Your own drought", "Effects"):
            numbers = user.numbers()
            for language in (ENGLISH, "am") if user.language == "ar" else (ENGLISH, "ar"):
                user.switch_to(language)
                assert user.numbers() == numbers, (stop, language)
    assert found == {}


def test_every_kind_of_clause_is_edited_in_translation(server, visitor, every_kind):
    user, found = visitor("am"), set()
    page = user.page
    user.visit(f"{server.url}/rules?language=am")
    user.find("button", "Add a clause").click()
    expect(page.get_by_role("menuitem").first).to_be_visible()
    found |= user.untranslated()
    page.keyboard.press("Escape")
    user.find("button", "Open a file").click()
    file = {"name": "1.toml", "mimeType": "text/plain", "buffer": rule_bytes(every_kind)}
    user.after(page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files, file)
    page.keyboard.press("Escape")
    buttons = page.locator("[class*=st-key-clause-][class*=-edit] button:visible")
    expect(buttons).to_have_count(len(KINDS))
    for button in buttons.all():
        user.after(button.click)
        expect(button).to_have_text(user.says("Close"))
        found |= user.untranslated()
    assert {text for text in found if latin_words(text, allowed=["toml"])} == set()


def test_each_browser_keeps_its_own_language_and_research_stays_english(server, visitor):
    ours, theirs = visitor(), visitor()
    for each in (ours, theirs):
        each.visit(f"{server.url}/stress")
    with ours.page.expect_response("**/language/am"):
        ours.switch_to("am")
    theirs.click("link", "Rules")
    expect(theirs.page.locator("h1")).to_have_text("Write a rule that people could sign")
    expect(theirs.page.get_by_text(UNCHECKED)).to_have_count(0)
    ours.after(ours.page.reload)
    ours.click("link", "Research")
    assert latin_words(ours.page.locator("h1").inner_text())
    research, menu = (ours.page.locator(each).inner_text() for each in (".stMain", ".st-key-language"))
    assert re.findall("[\u1200-\u137f]+", research) == re.findall("[\u1200-\u137f]+", menu)
    ours.visit(f"{server.url}/rules")
    expect(ours.page.locator("h1")).to_have_text(ours.says("Write a rule that people could sign"))


def test_a_change_of_language_loses_no_pick_limit_or_draft(server, visitor):
    user = visitor()
    page = user.page
    user.visit(f"{server.url}/rules?pick=mones-5&pin=mones-7&{LIMIT}")
    user.click("button", "Edit")
    page.get_by_label("Target (MW)", exact=True).first.fill("1234")
    user.after(page.keyboard.press, "Enter")
    page.get_by_label("Name of this rule").fill("ours")
    user.switch_to("ar")
    expect(page.get_by_label(user.says("Target (MW)"), exact=True).first).to_have_value("1234")
    expect(page.get_by_label(user.says("Name of this rule"))).to_have_value("ours")
    user.click("link", "Explore")
    kept = page.locator(PLOT).get_attribute("data-selected")
    user.switch_to("am")
    assert json.loads(page.locator(PLOT).get_attribute("data-marked")) == ["mones-5", "mones-7", "no-agreement"]
    expect(page.locator(PLOT)).to_have_attribute("data-selected", kept)
    assert LIMIT in page.url.replace("%7E", "~")
    user.click("link", "Rules")
    expect(page.locator(".st-key-rule-clauses")).to_contain_text("1,234")
