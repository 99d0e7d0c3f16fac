import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.igd_plus import IGDPlus
from rivers import random_policies

from nile.basin.files import load_basin
from nile.basin.scenario import load_scenario
from nile.decisions.baseline import operating_limits
from nile.decisions.deals import distinct, is_deal, steps_gained
from nile.decisions.limits import within
from nile.decisions.picks import best_for, compromise_by_rank, compromise_by_value
from nile.errors import InputError
from nile.fronts.evaluation import evaluate, is_current
from nile.fronts.files import front_bytes, load_front, new_front_path, parse_front, shipped_fronts
from nile.fronts.front import Front
from nile.fronts.quality import Quality, QualityScale, coverage
from nile.objective import Objective
from nile.policies.wirings import published_rbf_form
from nile.search.pareto import non_dominated, scaled
from nile.simulation.summary import describe


@pytest.fixture(scope="module")
def front():
    form, scenario = published_rbf_form(load_basin("sari-2022")), load_scenario()
    objectives = describe(scenario.basin, scenario.basin.objective_names)
    return evaluate(
        Front("emodps", objectives, {}, form, random_policies(form, 3).clip(0), origin=load_front("emodps").origin),
        scenario,
    )


@pytest.fixture(scope="module")
def alone():
    return evaluate(load_front("no-agreement"), load_scenario()).table().iloc[0]


@pytest.mark.parametrize("name", ["compass", "mones", "emodps", "rules"])
def test_a_shipped_search_had_the_stated_budget(name):
    front = load_front(name)
    futures = re.fullmatch(r"eastern-nile, (\d+) generated futures", front.origin.trained_on)[1]
    assert 50 <= len(front) <= 300
    assert front.curve[-1][0] * int(futures) >= 400_000


@pytest.mark.parametrize("name", shipped_fronts())
def test_shipped_policies_keep_the_operating_limits_and_few_are_beaten_by_no_agreement(name, alone):
    front, limits = load_front(name), operating_limits(load_scenario())
    table = front.table()
    assert len(limits) == 2
    assert np.all([each.gain(table[each.name], end) >= 0 for each, end in limits.items()], axis=0).mean() >= 0.95
    gains = np.array([each.gain(table[each.name], alone[each.name]) for each in front.objectives])
    assert len(gains) == 4
    assert (gains <= 0).all(axis=0).mean() < 0.05
    assert len(np.unique(front.parameters, axis=0)) == len(front)


@pytest.mark.parametrize("name", ["compass", "rules"])
def test_a_recommended_front_holds_thirty_deals_that_people_can_tell_apart(name, alone, basin):
    steps = steps_gained(load_front(name).table(), alone, describe(basin, basin.interests))
    assert len(distinct(steps[is_deal(steps)].to_numpy())) >= 30


@pytest.mark.parametrize("name", shipped_fronts())
def test_shipped_values_are_current_and_true(name):
    front, scenario = load_front(name), load_scenario()
    assert is_current(front, scenario)
    assert front.origin.command.startswith("nile train")
    pd.testing.assert_frame_equal(evaluate(replace(front, stamp=None), scenario).table(), front.table(), atol=1e-3)


def test_a_front_survives_its_file(front):
    again = parse_front(front_bytes(front), "folder/emodps.json")
    assert (again.identity, again.origin, again.policies) == (front.identity, front.origin, front.policies)
    assert is_current(again, load_scenario())


def test_values_are_simulated_again_after_any_change(front, basin):
    assert not is_current(front, load_scenario(basin.with_party("Sudan", demand_growth=0.03)))
    assert not is_current(front, load_scenario(count=101))
    assert not is_current(front, load_scenario(without=["Gezira"]))
    assert is_current(front, load_scenario(basin.with_part("HAD", title="High Dam", place=None)))
    document = json.loads(front_bytes(front))
    document["values"]["egypt_deficit_bcm"][0] = -1
    edited = parse_front(json.dumps(document).encode(), "emodps.json")
    pd.testing.assert_frame_equal(evaluate(edited, load_scenario()).table(), front.table())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda file: file["parameters"][1].pop(), "policy 1 has 163 parameters, not 164"),
        (lambda file: file["parameters"][2].__setitem__(0, float("nan")), "parameters > entry 3 > entry 1"),
        (lambda file: file["values"]["had_low_fraction"].pop(), "had_low_fraction: 2 values for 3 policies"),
        (lambda file: file["form"].update(family="forest"), "form > family"),
        (lambda file: file.update(format_version=99), "needs a newer Nile"),
        (lambda file: file.pop("format_version"), "not a front file"),
    ],
)
def test_a_damaged_front_is_refused_with_the_place(front, edit, message):
    edit(document := json.loads(front_bytes(front)))
    with pytest.raises(InputError, match=f"^mine.json: .*{message}"):
        parse_front(json.dumps(document).encode(), "mine.json")


def test_a_table_of_parameters_imports_and_its_mistakes_are_named(front):
    table = pd.DataFrame(front.parameters).add_prefix("v")
    for text in (table.to_csv(), table.iloc[:, ::-1].to_csv(sep=";", decimal=",", index=False)):
        assert parse_front(text.encode(), "theirs.csv").identity == front.identity
    for bad, message in ((table.drop(columns="v7"), "v7 is missing"), (table.assign(v9=3.0), "policy 0, column v9")):
        with pytest.raises(InputError, match=message):
            parse_front(bad.to_csv().encode(), "theirs.csv")


@pytest.mark.parametrize("name", ["MONES", "../up", "", "a b", "nul"])
def test_a_taken_or_unsafe_name_is_refused(name):
    with pytest.raises(InputError):
        new_front_path(name)


def test_indicators_worked_out_by_hand():
    ends, middle = np.array([[0.0, 10], [10, 0], [10, 10]]), np.array([[5.0, 5]])
    quality_scale = QualityScale([ends, middle])
    assert tuple(vars(quality_scale.measure(ends)).values()) == pytest.approx((2, 0.44, 0.5, 0.5 / 3))
    assert tuple(vars(quality_scale.measure(middle)).values()) == pytest.approx((1, 0.49, 0.5, 1 / 3))
    assert quality_scale.measure(ends[:1]).hypervolume == pytest.approx(0.24)
    assert quality_scale.measure(ends[:0]) == Quality(0)
    assert QualityScale([middle]).measure(middle) == Quality(1)


def test_igd_plus_is_pymoos_and_coverage_is_weak_dominance():
    a, b = np.random.default_rng(0).integers(0, 6, (2, 60, 4)).astype(float)
    quality_scale, kept = QualityScale([a, b]), b[non_dominated(b)]
    expected = IGDPlus(quality_scale.reference_set)(scaled(kept, quality_scale.best, quality_scale.worst))
    assert quality_scale.measure(b).igd_plus == pytest.approx(expected)
    assert coverage(a, b) == pytest.approx((a[:, None] <= kept).all(axis=2).any(axis=0).mean())
    assert coverage(a, a) == 1


def test_picks_worked_out_by_hand():
    table = pd.DataFrame({"short": [0, 1, 2, 3, 40, 100], "power": [0, 1, 2, 3, 70, 100]}, list("abcdef"), dtype=float)
    objectives = [
        Objective(name="short", title="", country="Egypt"),
        Objective(name="power", title="", country="Ethiopia", lower_is_better=False),
    ]
    assert [best_for(table, objectives, country) for country in ("Egypt", "Ethiopia")] == ["a", "f"]
    assert compromise_by_value(table, objectives) == "e"
    assert compromise_by_rank(table.drop("a"), objectives) == "d"
    assert list(within(table, {"short": (None, 0.0)}).index) == ["a"]
    assert list(within(table, {"short": (1, 40), "power": (3, None)}).index) == ["d", "e"]
