"""The stress command."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import typer

from nile.cli import common, river_options
from nile.cli.common import AtLeast, AtMost, FrontName, Jobs, Scheduler, TableOut
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError


def stress(
    context: typer.Context,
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
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: TableOut = None,
) -> None:
    """Run policies through droughts and other stresses, and write one row for each stress and policy."""
    import pandas as pd

    from nile.basin.assumptions import assume_under
    from nile.basin.futures import check_future_count
    from nile.basin.scenario import Scenario
    from nile.basin.stresses import NO_STRESS, described, stress_named
    from nile.basin.uncertainty import uncertainties
    from nile.decisions.stress import Study, possible_stresses, stressed, under_each, where_it_breaks
    from nile.fronts.files import load_front
    from nile.parallel import cluster

    common.check_table_out(out, [front, *river_options.input_files(context)])
    if sample:
        common.refuse(context, ["futures", "per_future"], "--sample draws its own futures, and gives a row for each")
    else:
        common.refuse(context, ["between", "seed"], "give --sample too")
    loaded, limits = load_front(front), common.parse_limits(at_least, at_most)
    policies = [loaded.policies[loaded.row(name)] for name in policy] if policy else loaded.policies
    ranges = dict(_range(*each) for each in common.texts_by_name(between, "--between").items())

    # One future is enough to check the options. Many take gigabytes, so each stress makes its own in turn.
    given = river_options.load_noted(context, count=1)
    assumed = assume_under(given.record, given.basin, common.numbers_by_name(assume, "--assume"))
    scenario = Scenario.of(assumed, given.record, count=1)
    indicators = [*assumed.objective_names, *(indicator or [])]
    study = Study(loaded, list(dict.fromkeys(policies)), indicators, limits, jobs)
    if not scenario.is_generated:
        common.refuse(context, ["futures"], f"this runs on {scenario.futures.label}")
    count = sample or (futures if scenario.is_generated else len(scenario.futures))
    check_future_count(count, scenario.futures.months)
    study.check_size(count)
    names = stress or ([NO_STRESS] if sample else possible_stresses(scenario))
    uncertain = {name: uncertainties(stressed(scenario, name), ranges) for name in names}

    label = f"{count:,} {'sampled' if sample else 'generated'} futures"
    common.note(f"On {assumed.label}, {label if scenario.is_generated else scenario.futures.label}.")
    river_options.note_fit([loaded], scenario)
    for name in names:
        chosen = stress_named(assumed, name)
        if described(chosen, scenario.futures.months) != chosen.description:
            common.note(f"{name}: {described(chosen, scenario.futures.months)}.")
    measure: Callable[[Scenario], pd.DataFrame] = study.by_future if per_future else study.by_policy
    if sample:
        measure = partial(study.sampled, count=sample, ranges=ranges, seed=seed)
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        table = under_each(scenario, names, measure, progress, None if sample else count)
    if sample and limits:
        for name, rows in table.groupby("stress", sort=False):
            for each, found in where_it_breaks(rows, uncertain[str(name)]).items():
                common.note(f"{each}, stress {name}: {found.sentence}")
    common.write_table(table, out)


def _range(name: str, text: str) -> tuple[str, tuple[float, float]]:
    try:
        lowest, highest = map(float, text.split(":"))
    except ValueError as error:
        raise InputError(f"--between {name}={text}: expected a range, such as flow_factor=0.9:1.1") from error
    return name, (lowest, highest)
