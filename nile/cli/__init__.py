"""The command line. Commands import what they need themselves, so that --help answers at once."""

import io
import re
import sys
from typing import Any

import typer
from typer.core import TyperCommand

from nile.cli import bargain, brief, common, dashboard, fronts, reproduce, stress, train
from nile.errors import ArgumentError, InputError

_OPTION_OF_ARGUMENT = {"objectives": "objective", "columns": "column"}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuses a second value for an option that takes one, which would silently replace the first."""
        typed = self.make_parser(ctx).parse_args(list(args))[2]
        for option in typed:
            if typed.count(option) > 1 and not option.multiple and not getattr(option, "is_flag", False):
                raise InputError(f"{option.opts[0]} is given twice; give it once")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        """Prints what the library reports, and spells the arguments that it refuses as options."""
        options = {parameter.name: parameter.opts[0] for parameter in self.params}

        def as_option(argument: re.Match[str]) -> str:
            return options.get(_OPTION_OF_ARGUMENT.get(argument[1], argument[1]), argument[0])

        try:
            with common.printing_reports():
                return super().invoke(ctx)
        except ArgumentError as error:
            raise InputError(re.sub(r"`(\w+)`", as_option, str(error))) from error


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
    bargain.baseline,
    bargain.clauses,
    brief.brief,
    reproduce.reproduce,
):
    app.command(cls=_Command)(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # a pipe on Windows has a narrow code page
    try:
        app(prog_name="nile")
    except (InputError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
    except MemoryError:
        typer.echo("Error: this machine has too little memory for that; use fewer futures, policies or years", err=True)
        sys.exit(1)
