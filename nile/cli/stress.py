"""The stress command."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from nile.cli import common
from nile.cli.common import AtLeast, AtMost, BasinName, FrontName, Inflows, InflowUnit, Jobs, Scheduler, TableOut
from nile.errors import InputError


def stress(
    front: FrontName,
    policy: Annotated[list[str] | None, typer.Option(help="A policy's name or row; repeat it. All by default.")] = None,
    stress: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A named stress, or START:YEARS:FACTOR; repeat it. All by default."),
    ] = None,
    assume: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Change an assumption.")] = None,
    indicator: Annotated[list[str] | None, typer.Option(help="A further indicator; repeat it.")] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    futures: Annotated[int, typer.Option(min=1, help="How many futures to generate.")] = 100,
    per_future: Annotated[bool, typer.Option("--per-future", help="One row for each future.")] = False,
    sample: Annotated[int | None, typer.Option(min=1, help="Sample this many futures of deep uncertainty.")] = None,
    between: Annotated[list[str] | None, typer.Option(metavar="NAME=LOW:HIGH", help="A range for --sample.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="For --sample.")] = 0,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: TableOut = None,
) -> None:
    """Run policies through droughts and other stresses, and write one row for each stress and policy."""
    import pandas as pd

    from nile.basin import assumptions
    from nile.basin.scenario import Scenario
    from nile.basin.stresses import NO_STRESS
    from nile.basin.uncertainty import factors
    from nile.decisions.stress import Study, possible_stresses, under_each, where_it_breaks
    from nile.fronts.files import load_front
    from nile.parallel import cluster
    from nile.simulation.indicators import OBJECTIVES

    common.check_table_out(out, [front, basin, inflows])
    if between and not sample:
        raise InputError("--between sets a range for --sample; give that too")
    loaded, limits = load_front(front), common.parse_limits(at_least, at_most)
    policies = [loaded.policies[loaded.row(name)] for name in policy] if policy else loaded.policies
    study = Study(loaded, list(dict.fromkeys(policies)), [*OBJECTIVES, *(indicator or [])], limits, jobs)
    given = common.open_scenario(basin, inflows, unit, futures)
    assumed = assumptions.assume(given.basin, dict(map(common.name_and_number, assume or [])))
    scenario, ranges = Scenario.of(assumed, given.record, futures), dict(map(_range, between or []))
    measure: Callable[[Scenario], pd.DataFrame] = study.by_future if per_future else study.by_policy
    if sample:
        stress, measure = stress or [NO_STRESS], partial(study.sampled, count=sample, ranges=ranges, seed=seed)
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        table = under_each(scenario, stress or possible_stresses(scenario), measure, progress)
    for name, rows in table.groupby("stress", sort=False) if sample and limits else ():
        for each, found in where_it_breaks(rows, factors(scenario, ranges)).items():
            common.note(f"{each}, stress {name}: {found.sentence}")
    common.write_table(table, out)


def _range(text: str) -> tuple[str, tuple[float, float]]:
    start, _, highest = text.partition(":")
    name, lowest = common.name_and_number(start)
    return name, (lowest, common.name_and_number(f"{name}={highest}")[1])
