"""Stress tests."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from nile.api.arguments import as_list, check_whole, limits_of, log, refuse
from nile.api.river import (
    BasinSource,
    Names,
    Numbers,
    future_count,
    load_distinct,
    report_run,
    scenario_of,
    with_assumptions,
)
from nile.basin.futures import check_future_count
from nile.basin.inflows import InflowFiles
from nile.basin.scenario import Scenario
from nile.basin.stresses import NO_STRESS, described, stress_named
from nile.basin.uncertainty import Ranges, uncertainties
from nile.decisions.stress import Study, possible_stresses, stressed, under_each, where_it_breaks
from nile.errors import ArgumentError
from nile.fronts.files import FrontSource
from nile.fronts.front import Front, Progress
from nile.parallel import ALL_CORES, worker_count


def stress(
    front: FrontSource | Iterable[FrontSource],
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    policies: str | int | Iterable[str | int] | None = None,
    stresses: Names | None = None,
    indicators: Names | None = None,
    at_most: Numbers | None = None,
    at_least: Numbers | None = None,
    futures: int | None = None,
    per_future: bool = False,
    sample: int | None = None,
    between: Ranges | None = None,
    seed: int | None = None,
    jobs: int = ALL_CORES,
    progress: Progress = lambda share: None,
) -> pd.DataFrame:
    """A row for each stress and policy: means, bad tails, regret, and the shares of futures in which limits hold.

    `front` may be several, which then meet the same futures. `policies` are names, or rows of a single front, and
    `stresses` are names or spells written as "START:YEARS:FACTOR"; by default all run. `indicators` replaces the
    basin's objectives, and `at_most` and `at_least` set limits by indicator. The river is given as for `evaluate`.
    `futures` is how many to generate, and `per_future` gives a row for each.

    `sample` instead draws that many futures of deep uncertainty from `seed`, with a row for each, and by default
    under no stress. `between` changes an uncertainty's range. With limits, the table's `attrs["where_it_breaks"]`
    says by stress and policy under which conditions they fail.

    >>> import nile
    >>> table = nile.stress("compass", policies=40, stresses=["none", "drought-now"], futures=20)
    >>> table[["stress", "policy"]].to_numpy().tolist()
    [['none', 'compass-40'], ['drought-now', 'compass-40']]
    """
    check_whole(1, futures=futures, sample=sample)
    check_whole(0, seed=seed)
    worker_count(jobs)
    if sample:
        refuse("`sample` draws its own futures, and gives a row for each", futures=futures, per_future=per_future)
    else:
        refuse("give `sample` too", between=between, seed=seed)
    loaded, limits = load_distinct(front), limits_of(at_least, at_most)
    study = Study(loaded, _policies_named(loaded, policies), as_list(indicators), limits, jobs)

    # One future is enough to check the arguments. Many take gigabytes, so each stress makes its own in turn.
    given = scenario_of(scenario, basin, inflows, without, assume=None)
    scenario = with_assumptions(given, assume, count=1)
    if not scenario.is_generated:
        refuse(f"this runs on {scenario.futures.label}", futures=futures)
    count = sample or futures or (future_count(given) if scenario.is_generated else len(scenario.futures))
    check_future_count(count, scenario.futures.months)
    study.check_size(count)
    names = as_list(stresses) or ([NO_STRESS] if sample else possible_stresses(scenario))
    uncertain = {name: uncertainties(stressed(scenario, name), between) for name in names} if sample else {}
    _report(loaded, scenario, names, f"{count:,} {'sampled' if sample else 'generated'} futures")

    measure: Callable[[Scenario], pd.DataFrame] = study.by_future if per_future else study.by_policy
    if sample:
        measure = partial(study.sampled, count=sample, ranges=between, seed=seed or 0)
    table = under_each(scenario, names, measure, progress, None if sample else count)
    if sample and limits:
        table.attrs["where_it_breaks"] = {
            name: {policy: found.sentence for policy, found in where_it_breaks(rows, uncertain[str(name)]).items()}
            for name, rows in table.groupby("stress", sort=False)
        }
    return table


def _policies_named(fronts: list[Front], policies: str | int | Iterable[str | int] | None) -> list[str]:
    known = [policy for front in fronts for policy in front.policies]
    if policies is None:
        return known
    if not (chosen := as_list(policies)):
        raise ArgumentError("`policies` names no policy; leave it out for all")
    if len(fronts) == 1:
        chosen = [known[fronts[0].row(each)] for each in chosen]
    elif unknown := [each for each in chosen if each not in known]:
        raise ArgumentError(f"`policies`: no policy {unknown[0]}. Of several fronts, give names such as {known[0]}")
    return list(dict.fromkeys(chosen))


def _report(fronts: list[Front], scenario: Scenario, stresses: list[str], generated: str) -> None:
    report_run(fronts, scenario, f"{scenario.basin.label}, {generated}" if scenario.is_generated else None)
    for name in stresses:
        chosen = stress_named(scenario.basin, name)
        if (what_fits := described(chosen, scenario.futures.months)) != chosen.description:
            log.warning("%s: %s.", name, what_fits)
