"""The stress command."""

from typing import Annotated

import typer

import nile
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
    from nile.parallel import cluster

    common.check_table_out(out, [front, *river_options.input_files(context)])
    loaded = nile.load_front(front)
    ranges = dict(_range(*each) for each in common.texts_by_name(between, "--between").items())
    # Each stress makes its own futures, so the scenario only has to carry their default number.
    scenario = river_options.load_noted(context, 1 if common.given(context, "futures", "sample") else futures)
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        table = nile.stress(
            loaded,
            scenario,
            assume=common.numbers_by_name(assume, "--assume"),
            policies=policy,
            stresses=stress,
            indicators=[*scenario.basin.objective_names, *(indicator or [])],
            at_most=common.numbers_by_name(at_most, "--at-most"),
            at_least=common.numbers_by_name(at_least, "--at-least"),
            futures=common.typed(context, "futures"),
            per_future=per_future,
            sample=sample,
            between=ranges or None,
            seed=common.typed(context, "seed"),
            jobs=jobs,
            progress=progress,
        )
    for name, sentences in table.attrs.pop("where_it_breaks", {}).items():
        for each, sentence in sentences.items():
            common.note(f"{each}, stress {name}: {sentence}")
    common.write_table(table, out)


def _range(name: str, text: str) -> tuple[str, tuple[float, float]]:
    try:
        lowest, highest = map(float, text.split(":"))
    except ValueError as error:
        raise InputError(f"--between {name}={text}: expected a range, such as flow_factor=0.9:1.1") from error
    return name, (lowest, highest)
