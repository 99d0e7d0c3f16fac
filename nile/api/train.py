"""Training."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nile.api.arguments import as_list, limits_of, refuse
from nile.api.river import BasinSource, Names, Numbers, report_run, scenario_of
from nile.basin.inflows import InflowFiles
from nile.basin.scenario import Scenario
from nile.fronts.evaluation import runs_on
from nile.fronts.files import FrontSource, load_front, shipped_fronts
from nile.fronts.front import Front
from nile.parallel import ALL_CORES, worker_count
from nile.search.loop import Optimiser
from nile.training import train as training
from nile.training.aim import can_vary, check_chosen_starts, starting_front
from nile.training.algorithms import AIMABLE, DEFAULT_ALGORITHM
from nile.training.request import Request


def train(
    algorithm: str = DEFAULT_ALGORITHM,
    scenario: Scenario | None = None,
    *,
    basin: BasinSource | None = None,
    inflows: InflowFiles | None = None,
    without: Names | None = None,
    assume: Numbers | None = None,
    env: str | None = None,
    policy: str | None = None,
    evaluations: int | None = None,
    seconds: float | None = None,
    seed: int = 0,
    futures: int | None = None,
    size: int = 200,
    objectives: Names | None = None,
    at_most: Numbers | None = None,
    at_least: Numbers | None = None,
    deals: bool = False,
    start: FrontSource | Iterable[FrontSource] | None = None,
    keep_start: bool = False,
    preferences: Sequence[Sequence[float]] = (),
    dqn: Mapping[str, Any] | None = None,
    paper: bool = False,
    optimiser: Optimiser | None = None,
    name: str | None = None,
    jobs: int = ALL_CORES,
) -> Front:
    """A front of at most `size` policies, found in this process. Nothing is stored until `save_front`.

    `algorithm` is compass, rules, mones, mones-thesis, emodps, dqn-tlo or dqn-linear, and `policy` another form than
    its own. Your own `optimiser` replaces its search. The budget is in `evaluations`, each on `futures` futures, or in
    `seconds`. The river is given as for `evaluate`; `env` is an MO-Gymnasium id in its place.

    `at_most`, `at_least` and `deals` aim the search, which then starts from the shipped fronts, or from `start`.
    `keep_start` keeps the policies of `start` too. `preferences`, `dqn` and `paper` are DQN's weights or thresholds,
    changes to its settings, and the settings of Nguyen (2018).

    >>> import nile
    >>> front = nile.train("mones", basin="practice-river", evaluations=200, seed=1)
    >>> front.policies[0]
    'mones_seed1-0'
    """
    worker_count(jobs)
    if start is None:
        refuse("give `start` too", keep_start=keep_start)
    if optimiser is not None:
        refuse("`optimiser` replaces DQN", preferences=len(preferences) > 0, dqn=dqn, paper=paper)
    search = {"algorithm": algorithm, "policy": policy, "seed": seed, "size": size, "keep_start": keep_start}
    budget = {"evaluations": evaluations, "seconds": seconds, "futures": futures}
    aims = {"objectives": as_list(objectives), "limits": limits_of(at_least, at_most), "deals": deals}
    learning = {"preferences": preferences, "dqn": dqn or {}, "paper": paper}
    request = Request.checked(search | budget | aims | learning, "train")
    name = name or f"{algorithm}_seed{seed}"
    if env is not None:
        river = {"scenario": scenario, "basin": basin, "inflows": inflows, "without": without, "assume": assume}
        aim = {"objectives": objectives, "at_most": at_most, "at_least": at_least, "deals": deals, "start": start}
        refuse("that is for rivers, not for `env`", **river, **aim)
        return training.train(env, request, name, None, jobs, optimiser)
    if algorithm not in AIMABLE:
        refuse(f"only {' and '.join(AIMABLE)} can start from a front", start=start)
    scenario = scenario_of(scenario, basin, inflows, without, assume)
    report_run([], scenario)
    return training.train(scenario, request, name, start_of(as_list(start), scenario, request), jobs, optimiser)


def start_of(chosen: Sequence[FrontSource], scenario: Scenario, request: Request) -> Front | None:
    """The policies to start from: of the chosen fronts, or for an aimed search of the shipped ones that fit."""
    fronts = [load_front(front) for front in chosen]
    if fronts:
        check_chosen_starts(fronts, request)
    elif request.is_aimed:
        shipped = map(load_front, shipped_fronts().values())
        fronts = [front for front in shipped if runs_on(front, scenario)]
    return start_among(fronts, scenario, request)


def start_among(fronts: Iterable[Front], scenario: Scenario, request: Request) -> Front | None:
    """Fronts that the search cannot vary are passed over. None if that leaves none."""
    usable = [front for front in fronts if can_vary(front, request)]
    return starting_front(usable, scenario, request) if usable else None
