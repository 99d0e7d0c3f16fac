import json
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browser import (
    PHONE,
    PLOT,
    Server,
    axis_point,
    click_line,
    drag,
    drag_brush,
    open_page,
    plot_axes,
)
from nile.app.plot.parallel import parse_limits
from PIL import Image
from playwright.sync_api import expect


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(Path(__file__).with_name("plot_demo.py"), tmp_path_factory.mktemp("plot") / "home") as running:
        yield running


@pytest.fixture
def visit(chromium, server):
    pages = []
    with ExitStack() as stack:

        def open_demo(query="", **options):
            page = stack.enter_context(open_page(chromium, f"{server.url}/?{query}", **options))
            page.locator(PLOT).wait_for()
            page.get_by_role("button", name="Only zero").wait_for()
            pages.append(page)
            return page

        yield open_demo
    for page in pages:
        assert page.traffic.errors == []
        assert {urlsplit(url).hostname for url in page.traffic.urls} <= {"127.0.0.1", None}


def python_state(page):
    return json.loads(page.get_by_test_id("stText").text_content())


@contextmanager
def rerun(page):
    """Yields Python's state, filled in after the next rerun, once the plot counts the same lines as Python."""
    runs = python_state(page)["runs"]
    state = {}
    yield state
    expect(page.get_by_test_id("stText")).not_to_contain_text(f'"runs": {runs},', timeout=20_000)
    state.update(python_state(page))
    expect(page.locator(PLOT)).to_have_attribute("data-selected", str(state["kept"]))


def brush(page, *gesture):
    with rerun(page) as state:
        drag_brush(page, *gesture)
    return state["limits"]


def test_the_top_of_either_kind_of_axis_is_its_best_end_and_open(visit):
    page = visit()
    brush(page, "deficit", 0.7, 0)
    limits = brush(page, "energy", 0.7, 0)
    assert limits["deficit"][0] is None and limits["energy"][1] is None
    assert limits["deficit"][1] == round(limits["deficit"][1], 2)
    assert 0 < python_state(page)["kept"] < 300


def test_a_brush_is_moved_resized_and_cleared(visit):
    page = visit()
    drawn = brush(page, "deficit", 0.2, 0.4)["deficit"]
    moved = brush(page, "deficit", 0.3, 0.5)["deficit"]
    assert moved[0] == pytest.approx(drawn[1], abs=0.05)
    assert moved[1] - moved[0] == pytest.approx(drawn[1] - drawn[0], abs=0.05)
    assert brush(page, "deficit", 0.6, 1.02)["deficit"] == [moved[0], None]
    with rerun(page) as state:
        page.mouse.click(*axis_point(page, "deficit", 0.1))
    assert state["limits"] == {}


def test_outliers_zeros_and_a_constant_can_all_be_brushed(visit):
    page = visit("axes=5")
    assert brush(page, "shortfall", 0.5, 0)["shortfall"][1] < 1
    assert brush(page, "shortfall", 0.5, 0.95)["shortfall"][1] > 2
    brush(page, "low_level", 0.5, 0)
    assert brush(page, "low_level", 0.5, -0.01)["low_level"] == [None, 0]
    kept = python_state(page)["kept"]
    lowest, highest = brush(page, "constant", 0.4, 0.6)["constant"]
    assert lowest < 640 < highest and python_state(page)["kept"] == kept > 0


def test_limits_from_python_are_adopted_but_never_undo_a_drag(visit):
    page = visit()
    page.mouse.move(*axis_point(page, "energy", 0.2))
    page.mouse.down()
    page.mouse.move(*axis_point(page, "energy", 0.7), steps=3)
    page.get_by_role("button", name="Only zero").dispatch_event("click")
    expect(page.get_by_test_id("stText")).to_contain_text("low_level")
    with rerun(page) as state:
        page.mouse.up()
    assert set(state["limits"]) == {"low_level", "energy"}
    with rerun(page) as state:
        page.get_by_role("button", name="Only zero").click()
    assert state["limits"] == {"low_level": [None, 0]}


def test_a_brush_that_python_refuses_springs_back(visit):
    assert brush(visit("brush=refused"), "energy", 0.2, 0.5) == {}


def test_lines_are_still_picked_with_brushing_off(visit):
    page = visit("brush=off")
    drag_brush(page, "energy", 0.2, 0.5)
    with rerun(page) as state:
        name = click_line(page)
    assert (state["runs"], state["kept"], state["picked"]) == (2, 300, name)
    assert name in json.loads(page.locator(PLOT).get_attribute("data-marked"))


def test_a_finger_brushes_on_an_axis_and_scrolls_beside_it(visit):
    page = visit(viewport=PHONE, touch=True, pixel_ratio=2)
    with rerun(page) as state:
        click_line(page)
    assert state["picked"]
    assert brush(page, "energy", 0.6, 0)["energy"][1] is None
    left, right = list(plot_axes(page).values())[:2]
    x = (left["x"] + right["x"]) / 2
    drag(page, (x, left["bottom"]), (x, left["top"]))
    page.wait_for_function("document.querySelector('[data-testid=stMain]').scrollTop > 0")


def test_the_saved_picture_is_opaque_and_has_a_legend(visit):
    page = visit()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save picture").click()
    with Image.open(download.value.path()) as file:
        assert file.format == "PNG"
        picture = file.convert("RGBA")
    assert picture.getpixel((0, 0)) == (255, 255, 255, 255)
    legend = {colour for _, colour in picture.crop((0, 0, picture.width, 72)).getcolors(100_000)}
    assert {(0x28, 0x78, 0xB5, 255), (0xE0, 0x8A, 0x1E, 255)} <= legend


def test_markup_in_names_stays_text(visit):
    page = visit("markup=1")
    with rerun(page) as state:
        name = click_line(page)
    assert name.startswith("<img") and state["picked"] == name
    expect(page.locator(".legend")).to_contain_text("<img")
    assert page.locator(f"{PLOT} img").count() == 0


@pytest.mark.parametrize("lines", [0, 1])
def test_next_to_no_policies_still_draw(visit, lines):
    page = visit(f"lines={lines}&axes=2")
    assert "deficit" in brush(page, "deficit", 0.2, 0.8)


@pytest.mark.parametrize("bounds", [[2, 1], [1], "12", ["1", 2], [True, 2], [float("nan"), 1], [0, 10**400], None])
def test_malformed_bounds_are_refused(bounds):
    assert parse_limits({"energy": bounds}, ["energy"]) is None


def test_limits_keep_zero_drop_open_pairs_and_refuse_unknown_axes():
    assert parse_limits({"a": [None, 0], "b": [None, None]}, ["a", "b"]) == {"a": (None, 0.0)}
    assert parse_limits({"c": [0, 1]}, ["a", "b"]) is None
