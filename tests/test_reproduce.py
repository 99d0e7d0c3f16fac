from browser import open_page

from nile.reports.thesis import reproduce


def test_the_thesis_result_and_its_cause(reference):
    result = reproduce(reference, effort=0.1)
    energy = {key: max(result.best(*key).values["ethiopia_energy_twh"]) for key in result.fronts}
    assert 3.85 < energy["kontak-2024", "MONES"] < 4  # between requesting nothing and perfect foresight
    assert energy["kontak-2024", "EMODPS"] < 4
    assert energy["sari-2022", "MONES"] > 12
    assert "ran on the published inflow files" in result.page()


def test_the_page_says_when_it_ran_on_means_and_needs_no_network(chromium, tmp_path):
    (path := tmp_path / "page.html").write_text(reproduce(effort=0.01).page(), encoding="utf-8")
    with open_page(chromium, path.as_uri()) as page:
        assert "monthly means" in page.inner_text("body")
        assert page.locator(".js-plotly-plot").count() == 4
        assert "15.125" in page.inner_text("table")
        assert page.traffic.urls == [path.as_uri()]
        assert not page.traffic.errors
