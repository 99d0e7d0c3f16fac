"""Options and output that commands share."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from nile.errors import InputError
from nile.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

    from nile.basin.scenario import Scenario

FrontName = Annotated[
    str, typer.Argument(metavar="FRONT", help="A front's or rule's name or file, or an EMA Workbench CSV.")
]
BasinName = Annotated[str, typer.Option("--basin", metavar="B", help="A shipped basin's name, or a TOML file.")]
Inflows = Annotated[Path | None, typer.Option("--inflows", help="An inflow file, in place of the basin's futures.")]
InflowUnit = Annotated[
    Literal["m3s", "mcm", "bcm"] | None, typer.Option("--unit", help="The inflow file's unit, if its header has none.")
]
Jobs = Annotated[int, typer.Option("--jobs", help="Parallel jobs; -1 uses every core.")]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")]
AtMost = Annotated[list[str] | None, typer.Option("--at-most", metavar="NAME=VALUE", help="An upper limit; repeat it.")]
AtLeast = Annotated[
    list[str] | None, typer.Option("--at-least", metavar="NAME=VALUE", help="A lower limit; repeat it.")
]
CsvOut = Annotated[Path | None, typer.Option("--out", help="A CSV file to write, in place of standard output.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def note(text: str) -> None:
    typer.echo(text, err=True)


def open_scenario(
    basin: str, inflows: Path | None, unit: Literal["m3s", "mcm", "bcm"] | None, count: int = 100
) -> "Scenario":
    from nile.basin.doubts import doubts
    from nile.basin.scenario import load_scenario

    if unit and not inflows:
        raise InputError("--unit describes an inflow file; give one with --inflows")
    scenario = load_scenario(basin, inflows, unit, count)
    source = "" if basin == scenario.basin.name else f" The basin is from {basin}."
    for text in (f"On {scenario.label}.{source}", *doubts(scenario.basin), *scenario.futures.notes):
        note(text)
    return scenario


def parse_limits(at_least: list[str] | None, at_most: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    lowest, highest = (dict(map(name_and_number, texts or [])) for texts in (at_least, at_most))
    return {name: (lowest.get(name), highest.get(name)) for name in highest | lowest}


def name_and_number(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    with suppress(ValueError):
        if math.isfinite(number := float(value)):
            return name.strip(), number
    raise InputError(f"{text}: expected a name and a number, such as egypt_deficit_bcm=0.5")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda share: bar.update(task, completed=share)


def protect(out: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse to write over a file that the command reads."""
    if out and out.exists() and any(each and Path(each).exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out}: is also an input; choose another file for --out")


def write_csv(table: "pd.DataFrame", out: Path | None) -> None:
    from nile.tables.writing import to_csv

    if out is None:
        sys.stdout.write(to_csv(table))
    else:
        write_atomically(out, to_csv(table).encode())
        note(f"Wrote {out}")
