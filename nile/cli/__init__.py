"""The command line. Commands import what they need themselves, so that --help answers at once."""

import io
import sys

import typer

from nile.cli import bargain, dashboard, fronts, reproduce, stress, train
from nile.errors import InputError

app = typer.Typer(
    help="Simulate, train and compare operating policies for the Eastern Nile's dams.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    dashboard.dashboard,
    train.train,
    fronts.evaluate,
    fronts.replay,
    fronts.compare,
    stress.stress,
    bargain.bargain,
    bargain.clauses,
    reproduce.reproduce,
):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows has a narrow code page
    try:
        app(prog_name="nile")
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
