"""Each field of a basin file changes a result, or is refused."""

import copy
import typing

import pytest
from pydantic import BaseModel

from nile.basin.files import load_basin
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.charts.series import level_chart
from nile.errors import InputError
from nile.fronts.evaluation import replay_policy
from nile.fronts.files import load_front
from nile.training.request import Request
from nile.training.train import train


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


def other(value):
    match value:
        case bool():
            return not value
        case int():
            return value + 1
        case float():
            return 0.9 * value or 0.1
        case str():
            return {"Sudan": "Egypt"}.get(value, value + "x")
        case dict():
            return {key: other(inner) for key, inner in value.items()}
        case None:
            return 100.0
    return [other(inner) for inner in value]


@pytest.fixture(scope="module")
def full():
    """A basin that uses every field."""
    basin = load_basin().changed(horizon_months=60, spells=[{"start_year": 1, "years": 3, "flow_factor": 1.1}])
    unknown = basin.dams[1].changed(name="Extra", default_rule={"inflow_share": 0.5, "demand_share": 1, "fixed_m3s": 9})
    return basin.changed(river=[*basin.river[:4], unknown, *basin.river[4:]])


def results(basin):
    scenario = Scenario.of(basin, count=8)
    trained = train(scenario, Request(evaluations=64, size=2), jobs=1)
    replay = replay_policy(load_front("emodps"), 100, scenario)
    charts = [level_chart({"": replay}, 0, dam).layout for dam in basin.dams]
    words = scenario.label, basin.description
    return (
        list(replay.series),
        replay.table().to_numpy().tobytes(),
        replay.water_balance().to_csv(),
        trained.curve[-1][2],
        charts,
        words,
    )


@pytest.fixture(scope="module")
def usual(full):
    return results(full)


FIELDS = {f"{model.__name__}.{name}": (model, name) for model in models(Basin) for name in model.model_fields}


@pytest.mark.parametrize(("model", "field"), FIELDS.values(), ids=FIELDS)
def test_a_field_changes_a_result_or_is_refused(full, usual, model, field):
    def has_an_effect(path):
        table = document = copy.deepcopy(full.model_dump(mode="json"))
        for key in path:
            table = table[key]
        table[field] = other(table[field])
        try:
            return results(Basin.checked(document, "edited")) != usual
        except InputError:
            return True

    assert any(map(has_an_effect, places(full, model)))


def test_the_results_repeat(full, usual):
    assert results(full) == usual
