"""The train command."""

import re
import shlex
import signal
import sys
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nile.cli import common, river_options
from nile.cli.common import AtLeast, AtMost, Jobs, Scheduler
from nile.cli.river_options import BasinName, Columns, Inflows, InflowUnit, Read, Without, Years
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.training.documents import Status
    from nile.training.runs import Run

_ON_RESUME = ("resume", "out", "overwrite", "jobs", "scheduler")


def train(
    context: typer.Context,
    algorithm: Annotated[
        str, typer.Option(metavar="NAME", help="compass, rules, mones, mones-thesis, emodps, dqn-tlo or dqn-linear.")
    ] = "compass",
    policy: Annotated[
        str | None, typer.Option(metavar="FORM", help="network, rbf, rules, or a published form. By default its own.")
    ] = None,
    basin: BasinName = "eastern-nile",
    env: Annotated[
        str | None, typer.Option(metavar="ID", help="An MO-Gymnasium environment, in place of a basin.")
    ] = None,
    inflows: Inflows = None,
    unit: InflowUnit = None,
    column: Columns = None,
    years: Years = None,
    read: Read = None,
    without: Without = None,
    evaluations: Annotated[
        int | None,
        typer.Option(help="The budget: 400,000 episodes' worth on a river, 3,000 on an environment. For DQN, steps."),
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="A budget of search time instead.")] = None,
    seed: int = 0,
    futures: Annotated[
        int | None, typer.Option(help="Futures or episodes in one evaluation: 8; 4 for compass; 32 with limits or DQN.")
    ] = None,
    size: Annotated[int, typer.Option(help="The most policies to keep.")] = 200,
    objective: Annotated[list[str] | None, typer.Option(help="An indicator to optimise; repeat it.")] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    deals: Annotated[bool, typer.Option("--deals", help="Aim at what leaves no party noticeably worse off.")] = False,
    keep_start: Annotated[bool, typer.Option("--keep-start", help="Keep the policies of --start too.")] = False,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="FRONT", help="Start from it. With limits or deals, the shipped fronts by default."),
    ] = None,
    preference: Annotated[
        list[str] | None, typer.Option(metavar="A,B,...", help="DQN: one policy's weights or thresholds; repeat it.")
    ] = None,
    dqn: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="DQN: a setting, such as dueling=true.")
    ] = None,
    paper: Annotated[bool, typer.Option("--paper", help="DQN: the settings of Nguyen (2018).")] = False,
    jobs: Jobs = -1,
    scheduler: Scheduler = None,
    out: Annotated[Path | None, typer.Option(help="The front file. By default it joins the dashboard's.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file at --out.")] = False,
    resume: Annotated[str | None, typer.Option(metavar="NAME", help="Carry on an unfinished training.")] = None,
) -> None:
    """Train a front. Ctrl+C saves what it has found."""
    from nile.api.train import start_of
    from nile.fronts.files import free_name
    from nile.parallel import cluster, worker_count
    from nile.training.request import Request
    from nile.training.runs import Run

    _refuse_idle_options(context)
    worker_count(jobs)
    _check_format(out)
    common.protect(out, [*river_options.input_files(context)])
    with cluster(scheduler):
        if resume is not None:
            (run := Run.named(resume)).reopen(out, overwrite)
            return _execute(run, jobs)
        limits = common.parse_limits(at_least, at_most)
        settings = {
            "algorithm": algorithm,
            "policy": policy,
            "evaluations": evaluations,
            "seconds": seconds,
            "seed": seed,
        }
        objectives = list(dict.fromkeys(objective or []))
        aims = {"objectives": objectives, "limits": limits, "futures": futures, "size": size, "command": _command()}
        changes = common.texts_by_name(dqn, "--dqn")
        learning = {"preferences": [text.split(",") for text in preference or []], "dqn": changes, "paper": paper}
        request = Request.checked(settings | aims | learning | {"deals": deals, "keep_start": keep_start}, "train")
        name = free_name(out.stem if out else algorithm)
        if env is not None:
            return _execute(Run.create(name, env, request, out, overwrite=overwrite), jobs)
        scenario = river_options.open_scenario(context)
        first = start_of(start or [], scenario, request)
        return _execute(Run.create(name, scenario, request, out, first, overwrite, shows_finds=True), jobs)


def _refuse_idle_options(context: typer.Context) -> None:
    from nile.training.algorithms import AIMABLE, QLearning, algorithm_named

    options = context.params
    if options["scheduler"] is not None:
        common.refuse(context, ["jobs"], "a cluster uses all its workers")
    if options["resume"] is not None:
        fixed = [name for name in options if name not in _ON_RESUME]
        return common.refuse(context, fixed, "a resumed training keeps the settings that it began with")
    if not options["start"]:
        common.refuse(context, ["keep_start"], "give --start too")
    if options["out"] is None:
        common.refuse(context, ["overwrite"], "without --out, a front gets a new name")
    if options["env"] is not None:
        for_rivers = (*river_options.NAMES, "objective", "start", "at_most", "at_least", "deals")
        common.refuse(context, for_rivers, "that is for rivers, not for --env")
    if isinstance(algorithm_named(options["algorithm"]), QLearning):
        common.refuse(context, ["objective"], "DQN learns only the basin's own objectives")
    else:
        common.refuse(context, ["preference", "dqn", "paper"], "that is only for dqn-tlo and dqn-linear")
    if options["algorithm"] not in AIMABLE:
        reason = f"only {' and '.join(AIMABLE)} can start from a front, or be aimed at limits"
        common.refuse(context, ["start", "at_most", "at_least", "deals"], reason)
    return None


def _check_format(out: Path | None) -> None:
    if out and (out.is_dir() or out.suffix.lower() in (".csv", ".gz", ".tsv", ".xlsx", ".toml")):
        raise InputError(f"{out}: a front is written as one JSON file, such as front.json")


def _command() -> str:
    """Front files are passed around, so they keep neither this machine's folders and addresses nor anyone's limits."""
    command = shlex.join(["nile", *(re.sub(r"^(--[\w-]+=)?.*[/\\]", r"\1", word) for word in sys.argv[1:])])
    return re.sub(r" --(at-most|at-least|scheduler)[ =]('[^']*'|\S+)", r" --\1 …", command)


def _execute(run: "Run", jobs: int) -> None:
    from nile.training.deep_q import preference_report

    order = run.order()
    out, keeps_start = order.out, order.request.keep_start
    common.note(f"Training {run.name}. If it is cut off, carry on with: {run.resume_command}")
    interrupted = has_found = False

    def watch(progress: Callable[[float], None], status: "Status") -> None:
        nonlocal has_found
        progress(status.share)
        if any(status.finds.values()) and not has_found:
            has_found = True
            common.note("First find: " + ", ".join(f"{name} {values[0]:.4g}" for name, values in status.finds.items()))

    def stop(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        run.cancel()

    previous = signal.signal(signal.SIGINT, stop)
    try:
        with common.progress_bar("Training") as progress:
            front = run.execute(jobs, partial(watch, progress))
    except BrokenExecutor:
        if not interrupted:
            raise
        front = run.execute(jobs=1)  # a worker that is still starting dies of Ctrl+C
    finally:
        signal.signal(signal.SIGINT, previous)
    evaluations, seconds, hypervolume = front.curve[-1]
    quality = f"hypervolume {hypervolume:.4f} in training"
    if len(front) == 1:
        quality = "the front is a single policy, so it shows no trade-off"
    if not keeps_start:  # its curve is then that of the front that it started from
        common.note(f"{evaluations:,} evaluations in {seconds:.1f} s; {quality}.")
    if (report := preference_report(front)) is not None:
        common.note(report.to_string())
    common.note(f"Wrote {len(front)} {'policy' if len(front) == 1 else 'policies'} to {out}")
    if (status := run.status()).stage == "cancelled":
        common.note(f"The training is unfinished, at {status.share:.0%}. Carry on with: {run.resume_command}")
