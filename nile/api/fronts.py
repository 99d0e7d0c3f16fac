"""Evaluating, replaying and comparing fronts."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import pandas as pd

from nile.api.arguments import as_list, check_whole, log, refuse
from nile.api.river import BasinSource, Names, Numbers, report_run, scenario_of
from nile.basin.files import DEFAULT_BASIN, load_basin
from nile.basin.inflows import InflowFiles
from nile.basin.scenario import Scenario
from nile.basin.schema import Basin
from nile.errors import ArgumentError, InputError
from nile.fronts import evaluation
from nile.fronts.comparison import (
    check_same_problem,
    load_recorded,
    quality_table,
    recorded_objectives,
    shared_objectives,
)
from nile.fronts.files import FrontSource, load_front
from nile.fronts.front import Front, Progress
from nile.fronts.returns import evaluate_returns, path_table
from nile.objective import Objective
from nile.parallel import ALL_CORES, worker_count
from nile.simulation.summary import TAIL, describe


def evaluate(
    front: FrontSource,
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    indicators: Names | None = None,
    jobs: int = ALL_CORES,
    progress: Progress = lambda share: None,
) -> pd.DataFrame:
    """By policy: its objectives, as means over the futures. For an environment's front, its mean returns.

    Give a `scenario`, or `basin`, `inflows`, `without` and `assume` as for `load_scenario`. `indicators` names other
    columns, or is "all". A name that ends in `_tail` is the mean over the worst tenth of the futures.

    >>> import nile
    >>> values = nile.evaluate("compass", assume={"horizon_years": 5})
    >>> values.index[0], values.shape
    ('compass-0', (200, 4))
    """
    loaded = load_front(front)
    worker_count(jobs)
    if loaded.environment:
        river = {"scenario": scenario, "basin": basin, "inflows": inflows, "without": without, "assume": assume}
        refuse(f"{loaded.name} is for {loaded.environment}", **river, indicators=indicators)
        return evaluate_returns(loaded, jobs).table()
    scenario = scenario_of(scenario, basin, inflows, without, assume)
    report_run([loaded], scenario)
    chosen = list(dict.fromkeys(as_list(indicators) or scenario.basin.objective_names))
    names = None if chosen == ["all"] else chosen
    return evaluation.evaluate(loaded, scenario, names, jobs, progress).table(names)


def replay(
    front: FrontSource,
    policy: str | int | None = None,
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    future: int | Literal["all"] = 1,
) -> pd.DataFrame:
    """One policy's levels, flows and energy, with a row for each month. For an environment's front, for each step.

    `policy` is a name, or a row counted from 0; a single rule needs none. `future` is counted from 1, or is "all".
    The river is given as for `evaluate`.

    >>> import nile
    >>> months = nile.replay("compass", 40, future=3)
    >>> len(months), months.columns[:3].tolist()
    (240, ['future', 'year', 'month'])
    """
    loaded = load_front(front)
    if policy is None and len(loaded) > 1:
        raise ArgumentError(f"{loaded.name} holds {len(loaded)} policies; give `policy` as a name or a row")
    policy = 0 if policy is None else policy
    check_whole(1, future=None if future == "all" else future)
    if loaded.environment:
        reason = f"{loaded.name} is for {loaded.environment}"
        refuse(reason, scenario=scenario, basin=basin, inflows=inflows, without=without, assume=assume)
        if future == "all":
            raise ArgumentError(f"{reason}, which has no last episode; give `future` as a number")
        return path_table(loaded, policy, future - 1)
    scenario = scenario_of(scenario, basin, inflows, without, assume)
    report_run([loaded], scenario)
    if future != "all" and future > len(scenario.futures):
        raise ArgumentError(f"`future` {future}: there are only {len(scenario.futures)}")
    return evaluation.replay_policy(loaded, policy, scenario).table(None if future == "all" else future - 1)


def compare(
    fronts: FrontSource | Iterable[FrontSource],
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    objectives: Names | None = None,
    as_recorded: bool = False,
    columns: Mapping[str, str] | None = None,
    jobs: int = ALL_CORES,
) -> pd.DataFrame:
    """By front: its non-dominated policies, hypervolume, additive ε and IGD+, on the scale of all these fronts.

    They are simulated on the same futures, which are given as for `evaluate`. The `objectives` are by default the
    fronts' own, or the basin's if they differ; the table's `attrs["objectives"]` names them. `as_recorded` takes the
    files' values unverified, so it also reads other tools' files, whose headings `columns` maps to objectives.

    >>> import nile
    >>> nile.compare(["mones", "emodps"]).columns.tolist()
    ['size', 'hypervolume', 'epsilon', 'igd_plus']
    """
    sources, chosen = as_list(fronts), list(dict.fromkeys(as_list(objectives)))
    if not sources:
        raise InputError("there is no front to compare")
    worker_count(jobs)
    river = {"scenario": scenario, "inflows": inflows, "without": without, "assume": assume}
    if as_recorded:
        refuse("nothing is simulated", **river, jobs=jobs != ALL_CORES)
        loaded = load_recorded(sources, load_basin(DEFAULT_BASIN if basin is None else basin), columns or {})
        if all(front.form for front in loaded):
            refuse("these fronts name their own objectives", basin=basin)
        measured, axes = loaded, recorded_objectives(loaded, chosen)
        log.warning("Unverified: these are the files' own values, which may come from different basins and futures.")
    else:
        refuse("give `as_recorded` too", columns=columns)
        loaded = [load_front(source) for source in sources]
        check_same_problem(loaded)
        if loaded[0].environment:
            refuse(f"{loaded[0].name} is for {loaded[0].environment}", **river, basin=basin, objectives=objectives)
            measured = [evaluate_returns(front, jobs) for front in loaded]
            axes = measured[0].objectives
        else:
            scenario = scenario_of(scenario, basin, inflows, without, assume)
            report_run(loaded, scenario)
            names = chosen or _usual_objectives(loaded, scenario.basin)
            if len(names) < 2:
                raise ArgumentError("`objectives`: a comparison needs two or more")
            axes = describe(scenario.basin, names)
            measured = [evaluation.evaluate(front, scenario, names, jobs) for front in loaded]
    differ = not chosen and all(front.objectives for front in loaded) and not shared_objectives(loaded)
    _report_objectives(axes, differ, with_directions=as_recorded)
    table = quality_table({row: front.costs(axes) for row, front in enumerate(measured)}, axes)
    table.index = pd.Index([each.name if isinstance(each, Front) else str(each) for each in sources], name="front")
    table.attrs["objectives"] = [each.name for each in axes]
    return table


def _usual_objectives(fronts: Sequence[Front], basin: Basin) -> list[str]:
    own = [each.name for each in shared_objectives(fronts) or () if each.name.removesuffix(TAIL) in basin.indicators]
    return own if len(own) > 1 else list(basin.objective_names)


def _report_objectives(objectives: Sequence[Objective], fronts_differ: bool, with_directions: bool) -> None:
    names = ", ".join(
        f"{each.name} ({'min' if each.lower_is_better else 'max'})" if with_directions else each.name
        for each in objectives
    )
    if fronts_differ:
        log.warning("These fronts were trained for different objectives. Compared on %s.", names)
    else:
        log.info("Compared on %s.", names)
