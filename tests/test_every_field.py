"""Each field of a basin file changes a result or something shown, or is refused."""

import os
import typing
from unittest.mock import patch

import pytest
from pydantic import BaseModel
from rivers import random_policies, with_part_before

from nile.basin.files import load_basin
from nile.basin.inflow_columns import InflowNames
from nile.basin.measures import MEASURES
from nile.basin.readers import reader_of
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.basin.stresses import stresses_of, under_stress
from nile.basin.uncertainty import uncertainties
from nile.charts.river_map import river_map
from nile.charts.series import level_chart
from nile.decisions.baseline import operating_limits
from nile.decisions.deals import power_prices
from nile.errors import InputError
from nile.fronts.rule_space import plain_rule
from nile.fronts.rules import rule_front
from nile.policies.wirings import published_rbf_form
from nile.reports.briefing import briefing
from nile.simulation.replay import replay
from nile.simulation.rollout import Simulator
from nile.simulation.summary import describe
from nile.training.request import Request
from nile.training.train import train

ONE_VALUE = ("kind", "format_version")


def models(annotation):
    """Every kind of table that can stand in a field of this type."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from models(field.annotation)
    for argument in typing.get_args(annotation):
        yield from models(argument)


def places(value, model, path=()):
    """The paths to the tables of one kind."""
    if isinstance(value, model):
        yield path
    if isinstance(value, BaseModel | dict):
        for key, inner in dict(value).items():
            yield from places(inner, model, (*path, key))
    elif isinstance(value, tuple):
        for key, inner in enumerate(value):
            yield from places(inner, model, (*path, key))


def with_other_numbers(value, zero=0.0):
    match value:
        case float():
            return 0.99 * value or zero
        case dict():
            return {key: with_other_numbers(inner) for key, inner in value.items()}
        case list():
            return list(map(with_other_numbers, value))
    return value


def others(value, words):
    """Values to try in a field's place. Not all are valid."""
    match value:
        case bool():
            return [not value]
        case int():
            return [value + 1]
        case str() | None:
            return [f"{value}x", *words]
        case {"ar": _}:
            return [{}]
        case list() if value:
            return [with_other_numbers(value), value[:-1], [*value[1::-1], *value[2:]]]
    return [with_other_numbers(value, zero=0.1)]


@pytest.fixture(scope="module")
def full():
    """A basin that uses every field."""
    stress = {
        **{"name": "all", "title": "All", "description": "At once", "spell": {"years": 2, "flow_factor": 0.9}},
        **{"assume": {"evaporation_percent": 110}, "least_growth": 0.05, "fixed_demand_bcm": {"Eastfell": 0.4}},
    }
    basin = load_basin("practice-river").changed(
        horizon_months=60,
        demand_growth=0.01,
        initial_inflow_m3s=300,
        spells=[{"start_year": 1, "years": 3, "flow_factor": 1.1}],
        scale={"best": [3, 1, 0, 0], "worst": [0, 0, 3, 3]},
        stresses=[stress],
        tariff_usd_per_mwh=50,
        translations={"ar": {"Crown": "التاج"}},
        search_limits=[
            {"indicator": "highmark_firm_power_mw", "value": 20},
            {"indicator": "eastfell_energy_twh", "share_of_no_agreement": 1.1},
        ],
    )
    lowest, worst = ({"name": measure, "measure": measure} for measure in ("lowest_yearly_flow", "worst_year_shortage"))
    basin = basin.with_party("Midvale", demand_ceiling_bcm=4.3, indicators=[worst])
    ford = {"kind": "gauge", "name": "Ford", "country": "Midvale", "least_flow_m3s": 200}
    basin = with_part_before(basin, "Long Reach", ford | {"indicators": [lowest]})
    basin = basin.with_part("Orchards", demand_growth=0.1, indicators=[worst | {"name": "worst_in_orchards"}])
    basin = basin.with_part("Long Reach", initial_arrival_m3s=200)
    basin = basin.with_part("Snow River", monthly_cv=[0.4] * 12, other_names=["Top Weir", "Old Bridge"])
    basin = basin.with_part("Crown", least_release_m3s=200, safe_release_m3s=250, storage_scale_mcm=9000)
    basin = basin.with_part(
        "Harbour", initial_storage_mcm=8000, spillway=basin.dams[2].spillway.changed(course=[[9, 14]])
    )
    basin = basin.changed(river=[*basin.river, basin.districts[-1].changed(name="Marsh", country="Seaboard")])
    basin = basin.with_party("Seaboard", demand_growth=0.2)
    basin = basin.changed(river=[*basin.river, basin.districts[-1].changed(name="Shore", country="Coast")])
    placed = [part.changed(place=[at, 9 + at % 3], course=[[at + 0.5, 8]]) for at, part in enumerate(basin.river, 2)]
    return basin.changed(river=placed).with_part("Snow River", headwater=[[1, 10]])


@pytest.fixture(scope="module")
def policies(full):
    return (form := published_rbf_form(full)), random_policies(form, 4)


@pytest.fixture(scope="module")
def extended(full):
    """With two dams that the policies do not know."""
    limits = {"storage_mcm": [0, 2000], "min_m3s": [0, 100], "max_m3s": [0, 900]}
    rule = {"inflow_share": 0.2, "demand_share": 0.5, "fixed_m3s": 9}
    by_rule = full.dams[1].changed(name="By rule", limits=limits, default_rule=rule)
    by_curve = full.dams[1].changed(name="By curve", rule_curve_m=[450] * 12)
    return with_part_before(with_part_before(full, "Plains", by_curve), "Plains", by_rule)


def results(basin, form, parameters):
    """The quick ones first."""
    yield basin.label, basin.description, describe(basin), basin.objective_names, published_rbf_form(basin)
    yield [(each.name, each.title, each.description) for each in stresses_of(basin).values()]
    yield [InflowNames(basin).inflow_in(heading) for heading in ("Top Weir", "Old Bridge")]
    yield reader_of("ar", basin).names.get("Crown")
    scenario = Scenario.of(basin, count=8)
    yield uncertainties(scenario)
    for each in (basin, *(under_stress(basin, stress) for stress in basin.stresses)):
        simulator = Simulator(each, form, list(basin.indicators))
        yield simulator.run(parameters, Scenario.of(each, count=8).futures).values.tobytes()
    months = replay(form, parameters[0], scenario)
    yield list(months.series), months.table().to_numpy().tobytes(), months.water_balance().to_csv()
    yield [level_chart({"": months}, 0, dam).layout for dam in basin.dams], river_map({"": months}, 0)
    alone = dict.fromkeys(basin.indicators, 1.0)
    yield power_prices(dict.fromkeys(basin.indicators, 0.0), alone, basin)
    with patch("nile.decisions.baseline.work_out", lambda scenario: plain_rule(scenario.basin)):  # it is slow
        limits = operating_limits(scenario)
        front = train(scenario, Request(evaluations=64, size=2), jobs=1)
    yield limits, front.curve[-1][2], front.identity
    rule = plain_rule(basin)
    yield briefing(rule_front("plain", rule), 0, scenario, "Highmark", rule)


@pytest.fixture(scope="module")
def usual(extended, policies, tmp_path_factory):
    with patch.dict(os.environ, NILE_HOME=str(tmp_path_factory.mktemp("home"))):
        return list(results(extended, *policies))


def edits(basin, model, field):
    """The basins with another value in this field that are not refused."""
    words = [*basin.countries, *basin.labels, *MEASURES, "recalled"]
    for path in places(basin, model):
        table = document = basin.model_dump(mode="json")
        for key in path:
            table = table[key]
        for table[field] in others(table[field], words):  # noqa: B020
            try:
                edited = Basin.checked(document, "edited")
            except InputError:
                continue
            if edited != basin:
                yield edited


FIELDS = [
    pytest.param(model, field, id=f"{model.__name__}.{field}")
    for model in dict.fromkeys(models(Basin))
    for field in model.model_fields
]


@pytest.mark.parametrize(("model", "field"), FIELDS)
def test_a_field_changes_a_result_or_is_refused(extended, policies, usual, model, field):
    def has_an_effect(edited):
        try:
            return any(now != before for now, before in zip(results(edited, *policies), usual, strict=True))
        except InputError:
            return False

    if field in ONE_VALUE:
        assert next(edits(extended, model, field), None) is None
    else:
        assert any(map(has_an_effect, edits(extended, model, field)))


def test_the_results_repeat(extended, policies, usual):
    assert list(results(extended, *policies)) == usual
