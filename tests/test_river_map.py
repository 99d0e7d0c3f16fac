"""The chart of the river in one month."""

from itertools import pairwise

import numpy as np
import pytest

from nile.basin.scenario import load_scenario
from nile.charts.river_layout import has_map, river_layout
from nile.charts.schematic import onward_flows_m3s, river_schematic
from nile.policies.wirings import network_form
from nile.simulation.replay import SEA, replay

RIVERS = [
    ("eastern-nile", []),
    ("eastern-nile", ["GERD", "Atbara", "MainNile", "Gezira", "Khartoum", "HAD"]),
    ("practice-river", []),
    ("practice-river", ["Reed"]),
    ("kontak-2024", []),
]


@pytest.fixture(params=RIVERS, ids=str)
def replayed(request):
    scenario = load_scenario(request.param[0], count=1, without=request.param[1])
    form = network_form(scenario.basin)
    return replay(form, np.zeros(form.parameter_count), scenario)


def test_the_drawn_flows_are_the_simulators(replayed):
    basin = replayed.scenario.basin
    for month in range(24):
        flows_m3s = onward_flows_m3s(replayed, 0, month)
        assert flows_m3s[basin.river[-1].name] == pytest.approx(replayed.series[SEA][0, month], abs=1e-6)
        for part in basin.parts:
            if quantity := {"dam": "inflow_m3s", "gauge": "flow_m3s"}.get(part.kind):
                arriving_m3s = sum(flows_m3s[each.name] for each in basin.network.feeders(part))
                assert arriving_m3s == pytest.approx(replayed.series[f"{part.name}_{quantity}"][0, month], abs=1e-6)


def test_every_part_has_a_label_and_none_covers_another(replayed):
    layout = river_schematic(replayed, 0, 7).to_dict()["layout"]
    labels = layout["annotations"]
    for part in replayed.scenario.basin.river:
        assert any(part.label in label["text"] for label in labels)
    halves_px = [(label["y"], 7 * (1 + label["text"].count("<br>"))) for label in labels]
    edges_px = [edge for y, half in sorted(halves_px) for edge in (y - half, y + half)]
    assert all(lower <= upper for lower, upper in pairwise([0, *edges_px, layout["height"]]))


def test_a_tributary_runs_beside_the_main_stem_and_places_make_a_map(basin):
    practice = load_scenario("practice-river", count=1).basin
    paths = river_layout(practice).onward
    assert not has_map(practice)
    assert paths["Reed"][0, 0] > paths["Crown"][0, 0] == paths["Harbour"][0, 0]
    assert paths["Reed"][-1].tolist() == paths["Crown"][-1].tolist() == paths["Twin Fords"][0].tolist()

    paths = river_layout(basin.with_part("Gezira", place=None)).onward
    assert paths["GERD"][0, 0] > paths["HAD"][0, 0]
    assert paths["GERD"][0, 1] < paths["HAD"][0, 1]
    assert paths["Gezira"][0].tolist() == paths["Dinder"][0].tolist()
