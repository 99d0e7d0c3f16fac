"""The train command."""

import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nile.cli import common
from nile.cli.common import BasinName, Inflows, InflowUnit, Jobs
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.training.runs import Run


def train(
    algorithm: Annotated[str, typer.Option(metavar="NAME", help="mones or emodps.")] = "mones",
    basin: BasinName = "eastern-nile",
    inflows: Inflows = None,
    unit: InflowUnit = None,
    evaluations: Annotated[int | None, typer.Option(help="The budget. 50,000 by default.")] = None,
    seconds: Annotated[float | None, typer.Option(help="A budget of search time instead.")] = None,
    seed: int = 0,
    futures: Annotated[int, typer.Option(help="Training futures in one evaluation.")] = 8,
    size: Annotated[int, typer.Option(help="The most policies to keep.")] = 200,
    objective: Annotated[list[str] | None, typer.Option(help="An indicator to optimise; repeat it.")] = None,
    jobs: Jobs = -1,
    out: Annotated[Path | None, typer.Option(help="The front file. By default it joins the dashboard's.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file at --out.")] = False,
    resume: Annotated[str | None, typer.Option(metavar="NAME", help="Carry on an unfinished training.")] = None,
) -> None:
    """Train a front. Ctrl+C saves what it has found."""
    from nile.training.request import Request
    from nile.training.runs import Run, free_name

    if resume:
        return _execute(Run.named(resume), jobs)
    _check_target(out, overwrite)
    common.protect(out, [basin, inflows])
    settings = {"algorithm": algorithm, "evaluations": evaluations, "seconds": seconds, "seed": seed}
    settings |= {"futures": futures, "size": size, "command": _command()}
    request = Request.checked(settings | ({"objectives": objective} if objective else {}), "train")
    scenario = common.open_scenario(basin, inflows, unit)
    return _execute(Run.create(free_name(out.stem if out else algorithm), scenario, request, out), jobs)


def _check_target(out: Path | None, overwrite: bool) -> None:
    if out is None:
        return
    if out.is_dir() or out.suffix.lower() in (".csv", ".gz", ".tsv", ".xlsx", ".toml"):
        raise InputError(f"{out}: a front is written as one JSON file, such as front.json")
    if out.exists() and out.stat().st_size and not overwrite:
        raise InputError(f"{out}: exists already; choose another file, or add --overwrite")


def _command() -> str:
    """Front files are passed around, so they name files but not the folders on this machine."""
    return shlex.join(["nile", *(Path(word).name if "/" in word or "\\" in word else word for word in sys.argv[1:])])


def _execute(run: "Run", jobs: int) -> None:
    out = run.order().out
    common.note(f"Training {run.name}. If it is cut off, carry on with: nile train --resume {shlex.quote(run.name)}")
    interrupt = signal.signal(signal.SIGINT, lambda *_: run.cancel())
    try:
        with common.progress_bar("Training") as progress:
            front = run.execute(jobs, lambda status: progress(status.share))
    finally:
        signal.signal(signal.SIGINT, interrupt)
    assert front.origin is not None
    evaluations, seconds, hypervolume = front.origin.curve[-1]
    common.note(f"{evaluations:,} evaluations in {seconds:.1f} s; hypervolume {hypervolume:.4f} in training.")
    common.note(f"Wrote {len(front)} policies to {out}")
