"""The train command."""

import re
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nile.cli import common
from nile.cli.common import AtLeast, AtMost, BasinName, Inflows, InflowUnit, Jobs, Scheduler
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.training.runs import Run


def train(
    algorithm: Annotated[
        str, typer.Option(metavar="NAME", help="compass, rules, mones, mones-thesis, emodps, dqn-tlo or dqn-linear.")
    ] = "compass",
    basin: BasinName = "eastern-nile",
    env: Annotated[
        str | None, typer.Option(metavar="ID", help="An MO-Gymnasium environment, in place of a basin.")
    ] = None,
    inflows: Inflows = None,
    unit: InflowUnit = None,
    evaluations: Annotated[
        int | None, typer.Option(help="The budget: 50,000 on a river, 3,000 on an environment. For DQN, steps.")
    ] = None,
    seconds: Annotated[float | None, typer.Option(help="A budget of search time instead.")] = None,
    seed: int = 0,
    futures: Annotated[int | None, typer.Option(help="Futures in one evaluation: 8, or 32 with limits.")] = None,
    size: Annotated[int, typer.Option(help="The most policies to keep.")] = 200,
    objective: Annotated[list[str] | None, typer.Option(help="An indicator to optimise; repeat it.")] = None,
    at_most: AtMost = None,
    at_least: AtLeast = None,
    start: Annotated[
        list[str] | None,
        typer.Option(metavar="FRONT", help="Start from it. With limits, the shipped fronts by default."),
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
    from nile.fronts.files import free_name, load_front, shipped_fronts
    from nile.parallel import cluster
    from nile.simulation.indicators import OBJECTIVES
    from nile.training.aim import starting_front
    from nile.training.request import Request
    from nile.training.runs import Run

    with cluster(scheduler):
        if resume:
            return _execute(Run.named(resume), jobs)
        _check_target(out, overwrite)
        common.protect(out, [basin, inflows])
        limits = common.parse_limits(at_least, at_most)
        settings = {"algorithm": algorithm, "evaluations": evaluations, "seconds": seconds, "seed": seed}
        objectives = list(dict.fromkeys([*(objective or OBJECTIVES), *limits]))
        aims = {"objectives": objectives, "limits": limits, "futures": futures, "size": size, "command": _command()}
        changes = dict(text.partition("=")[::2] for text in dqn or [])
        learning = {"preferences": [text.split(",") for text in preference or []], "dqn": changes, "paper": paper}
        request = Request.checked(settings | aims | learning, "train")
        name = free_name(out.stem if out else algorithm)
        if env:
            if basin != "eastern-nile" or inflows or objective or start:
                raise InputError("--basin, --inflows, --objective and --start are for rivers, not for --env")
            return _execute(Run.create(name, env, request, out), jobs)
        scenario = common.open_scenario(basin, inflows, unit)
        fronts = [load_front(name) for name in start or (shipped_fronts() if limits else [])]
        first = starting_front(fronts, scenario, request) if fronts else None
        return _execute(Run.create(name, scenario, request, out, first), jobs)


def _check_target(out: Path | None, overwrite: bool) -> None:
    if out is None:
        return
    if out.is_dir() or out.suffix.lower() in (".csv", ".gz", ".tsv", ".xlsx", ".toml"):
        raise InputError(f"{out}: a front is written as one JSON file, such as front.json")
    if out.exists() and out.stat().st_size and not overwrite:
        raise InputError(f"{out}: exists already; choose another file, or add --overwrite")


def _command() -> str:
    """Front files are passed around, so they keep neither this machine's folders and addresses nor anyone's limits."""
    command = shlex.join(["nile", *(re.sub(r"^(--[\w-]+=)?.*[/\\]", r"\1", word) for word in sys.argv[1:])])
    return re.sub(r" --(at-most|at-least|scheduler)[ =]('[^']*'|\S+)", r" --\1 …", command)


def _execute(run: "Run", jobs: int) -> None:
    from nile.training.deep_q import preference_report

    out = run.order().out
    common.note(f"Training {run.name}. If it is cut off, carry on with: nile train --resume {shlex.quote(run.name)}")
    interrupt = signal.signal(signal.SIGINT, lambda *_: run.cancel())
    try:
        with common.progress_bar("Training") as progress:
            front = run.execute(jobs, lambda status: progress(status.share))
    finally:
        signal.signal(signal.SIGINT, interrupt)
    evaluations, seconds, hypervolume = front.curve[-1]
    common.note(f"{evaluations:,} evaluations in {seconds:.1f} s; hypervolume {hypervolume:.4f} in training.")
    if (report := preference_report(front)) is not None:
        common.note(report.to_string())
    common.note(f"Wrote {len(front)} policies to {out}")
