"""Commands that simulate fronts."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nile.cli import common
from nile.cli.common import AsJson, BasinName, FrontName, Inflows, InflowUnit, Jobs, Scheduler, TableOut
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.fronts.front import Front


def _is_for_environment(fronts: "list[Front]", basin: str, inflows: Path | None) -> bool:
    places = {front.environment or "a river" for front in fronts}
    if len(places) > 1:
        raise InputError(f"these fronts are for different problems: {', '.join(sorted(places))}")
    if fronts[0].environment and (inflows or basin != "eastern-nile"):
        raise InputError(f"{fronts[0].name}: is for {fronts[0].environment}, so --basin and --inflows do not apply")
    return fronts[0].environment is not None


def evaluate(
    front: FrontName,
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    every: Annotated[bool, typer.Option("--all", help="Add every further indicator, and the bad tails.")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: TableOut = None,
) -> None:
    """Write each policy's objectives as CSV: their means over the futures."""
    from nile.fronts import evaluation
    from nile.fronts.files import load_front
    from nile.fronts.returns import evaluate_returns
    from nile.parallel import cluster
    from nile.simulation.indicators import OBJECTIVES

    common.check_table_out(out, [front, basin, inflows])
    loaded, names = load_front(front), None if every else list(OBJECTIVES)
    if _is_for_environment([loaded], basin, inflows):
        with cluster(scheduler):
            return common.write_table(evaluate_returns(loaded, jobs).table().reset_index(), out)
    scenario = common.open_scenario(basin, inflows, unit)
    with cluster(scheduler), common.progress_bar("Simulating") as progress:
        measured = evaluation.evaluate(loaded, scenario, names, jobs, progress)
    return common.write_table(measured.table(names).reset_index(), out)


def replay(
    front: FrontName,
    policy: Annotated[str, typer.Argument(metavar="POLICY", help="The policy's name, or its row counted from 0.")],
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    future: Annotated[int, typer.Option(min=1, help="Which future, counted from 1.")] = 1,
    all_futures: Annotated[bool, typer.Option("--all-futures", help="Every future.")] = False,
    out: TableOut = None,
) -> None:
    """Write one policy's levels, flows and energy as CSV, month by month."""
    from nile.fronts.evaluation import replay_policy
    from nile.fronts.files import load_front
    from nile.fronts.returns import path_table

    common.check_table_out(out, [front, basin, inflows])
    loaded = load_front(front)
    if _is_for_environment([loaded], basin, inflows):
        return common.write_table(path_table(loaded, policy, future - 1), out)
    scenario = common.open_scenario(basin, inflows, unit)
    if future > len(scenario.futures):
        raise InputError(f"--future {future}: there are only {len(scenario.futures)}")
    return common.write_table(replay_policy(loaded, policy, scenario).table(None if all_futures else future - 1), out)


def compare(
    fronts: Annotated[list[str], typer.Argument(metavar="FRONT...", help="Fronts' names or files.")],
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    as_recorded: Annotated[bool, typer.Option("--as-recorded", help="Take the files' values unverified.")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Compare fronts by hypervolume, additive ε and IGD+, after simulating them on the same futures."""
    import pandas as pd

    from nile.fronts import evaluation
    from nile.fronts.files import load_front
    from nile.fronts.quality import Yardstick
    from nile.fronts.returns import evaluate_returns
    from nile.parallel import cluster
    from nile.simulation.indicators import OBJECTIVES
    from nile.simulation.summary import describe

    loaded = [load_front(front) for front in fronts]
    if as_recorded:
        common.note("Unverified: these are the files' own values, which may come from different basins and futures.")
        objectives = loaded[0].objectives
    elif _is_for_environment(loaded, basin, inflows):
        with cluster(scheduler):
            loaded = [evaluate_returns(front, jobs) for front in loaded]
        objectives = loaded[0].objectives
    else:
        scenario = common.open_scenario(basin, inflows, unit)
        objectives = describe(scenario.basin, OBJECTIVES)
        with cluster(scheduler):
            loaded = [evaluation.evaluate(front, scenario, OBJECTIVES, jobs) for front in loaded]
    costs = [front.costs(objectives) for front in loaded]
    yardstick = Yardstick(costs)
    rows = [
        {"front": name, **asdict(yardstick.measure(points)), "verified": not as_recorded}
        for name, points in zip(fronts, costs, strict=True)
    ]
    typer.echo(json.dumps(rows, indent=2) if as_json else pd.DataFrame(rows).to_string(index=False))
