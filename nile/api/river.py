"""What a call runs on: a basin, its futures, and the fronts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nile.api.arguments import as_list, check_whole, log, numbers_of, refuse
from nile.basin import files
from nile.basin import scenario as scenarios
from nile.basin.assumptions import assume_under
from nile.basin.doubts import doubts
from nile.basin.files import DEFAULT_BASIN
from nile.basin.futures import EVALUATION_FUTURES
from nile.basin.inflows import InflowFiles
from nile.basin.reading import Reading, Unit
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import ArgumentError, InputError
from nile.fronts.evaluation import notes_on
from nile.fronts.files import FrontSource, load_front
from nile.fronts.front import Front

BasinSource = str | Path | Basin
"""A shipped basin's name, a TOML file, or a loaded basin."""
Names = str | Iterable[str]
Numbers = Mapping[str, float]


def load_basin(
    basin: BasinSource = DEFAULT_BASIN, *, without: Names | None = None, assume: Numbers | None = None
) -> Basin:
    """A shipped basin by its name, or a TOML file, `without` some parts and with some assumptions changed.

    >>> import nile
    >>> nile.load_basin("practice-river", assume={"horizon_years": 5}).horizon_months
    60
    """
    return assume_under(None, files.load_basin(basin).without(as_list(without)), numbers_of("assume", assume))


def load_scenario(
    basin: BasinSource = DEFAULT_BASIN,
    inflows: InflowFiles | None = None,
    *,
    without: Names | None = None,
    assume: Numbers | None = None,
    futures: int | None = None,
    unit: Unit | None = None,
    reading: Reading | Mapping[str, Any] | None = None,
) -> Scenario:
    """A basin with the futures that policies are judged on: those of your files, or else 100 that no training sees.

    `inflows` is a file, several, or a file for each inflow by its name. `unit` and `reading` say what the files do
    not, as in `reading={"years": (1965, 1984)}`. `without` leaves parts out, `assume` changes assumptions by name,
    and `futures` is how many to generate.

    >>> import nile
    >>> scenario = nile.load_scenario(assume={"horizon_years": 5}, futures=10)
    >>> len(scenario.futures), scenario.futures.months
    (10, 60)
    """
    check_whole(1, futures=futures)
    if isinstance(reading, Mapping):
        reading = Reading.checked(dict(reading), "reading")
    given = scenarios.load_scenario(basin, inflows, unit, count=1, without=as_list(without), reading=reading)
    scenario = with_assumptions(given, assume, futures or EVALUATION_FUTURES)
    if not scenario.is_generated:
        refuse(f"this runs on {scenario.futures.label}", futures=futures)
    report_doubts(scenario)
    return scenario


def future_count(scenario: Scenario) -> int:
    """How many futures to generate for a changed copy of it."""
    return len(scenario.futures) if scenario.is_generated else EVALUATION_FUTURES


def with_assumptions(scenario: Scenario, assume: Numbers | None, count: int | None = None) -> Scenario:
    """On as many futures as it has, or on `count` generated ones."""
    basin = assume_under(scenario.record, scenario.basin, numbers_of("assume", assume))
    changed = Scenario.of(basin, scenario.record, count or future_count(scenario))
    return replace(changed, growth_is_fixed=scenario.growth_is_fixed)


def scenario_of(
    scenario: Scenario | None,
    basin: BasinSource | None,
    inflows: InflowFiles | None,
    without: Names | None,
    assume: Numbers | None,
) -> Scenario:
    """The one that was given, or else the one that the other arguments describe."""
    if scenario is None:
        return load_scenario(DEFAULT_BASIN if basin is None else basin, inflows, without=without, assume=assume)
    if not isinstance(scenario, Scenario):
        raise ArgumentError("`scenario` takes what load_scenario returns; a basin goes in `basin`, flows in `inflows`")
    refuse("the scenario already says which river it is", basin=basin, inflows=inflows, without=without)
    return with_assumptions(scenario, assume) if assume else scenario


def load_distinct(fronts: FrontSource | Iterable[FrontSource]) -> list[Front]:
    """Fronts whose policies go into one table, by their names."""
    loaded = [load_front(front) for front in as_list(fronts)]
    if not loaded:
        raise InputError("there is no front to choose from")
    if len({front.name for front in loaded}) < len(loaded):
        raise InputError("two of the fronts have the same name; rename one file")
    return loaded


def report_doubts(scenario: Scenario) -> None:
    for text in (*doubts(scenario.basin), *scenario.futures.notes):
        log.warning("%s", text)


def report_run(fronts: Iterable[Front], scenario: Scenario, label: str | None = None) -> None:
    """What the fronts run on, and what is assumed so that they fit it."""
    log.info("On %s.", label or scenario.label)
    for front in fronts:
        for text in notes_on(front, scenario):
            log.warning("%s", text)
