"""Options and output that commands share."""

import logging
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from nile.api.arguments import limits_of, log
from nile.errors import InputError
from nile.files import check_writable, write_atomically

if TYPE_CHECKING:
    import pandas as pd


_SNIFFED_BYTES = 65_536


def _check_jobs(jobs: int) -> int:
    if jobs == 0:
        raise InputError("--jobs must be 1 or more, or -1 for every core")
    return jobs


FrontName = Annotated[
    str, typer.Argument(metavar="FRONT", help="A front's or rule's name or file, or an EMA Workbench CSV.")
]
Jobs = Annotated[int, typer.Option("--jobs", help="Parallel jobs; -1 uses every core.", callback=_check_jobs)]
Scheduler = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Simulate on this Dask cluster.")]
AtMost = Annotated[list[str] | None, typer.Option("--at-most", metavar="NAME=VALUE", help="An upper limit; repeat it.")]
AtLeast = Annotated[
    list[str] | None, typer.Option("--at-least", metavar="NAME=VALUE", help="A lower limit; repeat it.")
]
TableOut = Annotated[
    Path | None, typer.Option("--out", help="A .csv, .csv.gz, .tsv or .xlsx file, in place of standard output.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def note(text: str) -> None:
    typer.echo(text, err=True)


class _Printer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # a progress bar swaps the stream, to keep lines above itself


@contextmanager
def printing_reports() -> Iterator[None]:
    printer, level = _Printer(), log.level
    log.addHandler(printer)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(printer)
        log.setLevel(level)


def given(context: typer.Context, *names: str) -> list[str]:
    """Of the parameters with these Python names, the options that the user typed, as they are spelt there."""
    spellings = {parameter.name: parameter.opts[0] for parameter in context.command.params}
    sources = {name: context.get_parameter_source(name) for name in names}
    return [spellings[name] for name, source in sources.items() if source and source.name == "COMMANDLINE"]


def typed(context: typer.Context, name: str) -> Any:
    """The option's value, or None if it was left at its default."""
    return context.params[name] if given(context, name) else None


def refuse(context: typer.Context, names: Iterable[str], reason: str) -> None:
    """An option either takes effect or is refused."""
    if idle := given(context, *names):
        raise InputError(f"{' and '.join(idle)} would have no effect: {reason}")


def parse_limits(at_least: list[str] | None, at_most: list[str] | None) -> dict[str, tuple[float | None, float | None]]:
    return limits_of(numbers_by_name(at_least, "--at-least"), numbers_by_name(at_most, "--at-most"))


def texts_by_name(texts: list[str] | None, option: str) -> dict[str, str]:
    """From the NAME=VALUE pairs of a repeated option."""
    values: dict[str, str] = {}
    for text in texts or []:
        name, _, value = text.partition("=")
        if name.strip() in values:
            raise InputError(f"{option} names {name.strip()} twice; give it once")
        values[name.strip()] = value
    return values


def numbers_by_name(texts: list[str] | None, option: str) -> dict[str, float]:
    return dict(name_and_number(f"{name}={value}") for name, value in texts_by_name(texts, option).items())


def name_and_number(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    with suppress(ValueError):
        if math.isfinite(number := float(value)):
            return name.strip(), number
    raise InputError(f"{text}: expected a name and a number, such as NAME=0.5")


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(title), total=1)
        yield lambda share: bar.update(task, completed=share)


def protect(out: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, a file that cannot be written or that the command reads."""
    if out is None:
        return
    if out.exists() and any(each and Path(each).exists() and out.samefile(each) for each in inputs):
        raise InputError(f"{out}: is also an input; choose another file for --out")
    check_writable(out)


def protect_documents(out: Path | None) -> None:
    """A result may replace an earlier result, but never a front, a basin, a rule or a workshop."""
    if out is None or not out.is_file():
        return
    with out.open("rb") as file:
        start = file.read(_SNIFFED_BYTES)
    if start.startswith(b"SQLite format") or re.search(rb'(?m)^\W*(format_version"?\s*[=:]|river\W*$)', start):
        raise InputError(f"{out}: holds a front, a basin, a rule or a workshop; choose another file for --out")


def check_table_out(out: Path | None, inputs: Iterable[str | Path | None]) -> None:
    from nile.tables.writing import check_table_name

    protect(out, inputs)
    protect_documents(out)
    if out is not None:
        check_table_name(out.name)


def write_table(table: "pd.DataFrame", out: Path | None) -> None:
    from nile.tables.writing import table_bytes, to_csv

    if out is None:
        sys.stdout.write(to_csv(table))
    else:
        write_atomically(out, table_bytes(table, out.name))
        note(f"Wrote {out}")
