"""The options that say which river a command runs on, and the scenario that they give."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from nile.cli.common import given, note, texts_by_name
from nile.errors import InputError

if TYPE_CHECKING:
    from nile.basin.futures import Futures
    from nile.basin.scenario import Scenario
    from nile.basin.schema import Basin

BasinName = Annotated[str, typer.Option("--basin", metavar="B", help="A shipped basin's name, or a TOML file.")]
Without = Annotated[list[str] | None, typer.Option("--without", metavar="PART", help="Leave a part out; repeat it.")]
Inflows = Annotated[
    list[str] | None,
    typer.Option(
        "--inflows", metavar="[INFLOW=]FILE", help="Your own flows in place of the basin's futures; repeat it."
    ),
]
InflowUnit = Annotated[
    Literal["m3s", "mcm", "bcm", "mcm-day"] | None, typer.Option("--unit", help="Their unit, if the file names none.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="HEADING=INFLOW", help="Map a column; repeat it. HEADING= leaves one out."),
]
Years = Annotated[str | None, typer.Option("--years", metavar="FIRST:LAST", help="Use only these years of the file.")]
Read = Annotated[
    list[str] | None,
    typer.Option(
        "--read",
        metavar="NAME[=VALUE]",
        help="What the file does not say: sheet, water_year, shift_months, missing, fill_gaps, trust or window_years.",
    ),
]

_OF_FILES = ("unit", "column", "years", "read")
NAMES = ("basin", "without", "inflows", *_OF_FILES)
_LISTS = {"sheet": "sheets", "missing": "missing"}
_SETTINGS = (*_LISTS, "water_year", "shift_months", "fill_gaps", "trust", "window_years")


def _file_and_inflow(text: str) -> tuple[str, str | None]:
    inflow, _, path = text.partition("=")
    return (text, None) if not path or Path(text).exists() else (path, inflow)


def input_files(context: typer.Context) -> list[str]:
    return [context.params["basin"], *(_file_and_inflow(text)[0] for text in context.params["inflows"] or ())]


def column_meanings(texts: list[str] | None) -> dict[str, str]:
    for text in texts or ():
        if "=" not in text:
            raise InputError(f"--column {text}: say what it is, as {text}=NAME, or leave it out, as {text}=")
    return texts_by_name(texts, "--column")


def _settings(texts: Iterable[str]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for text in texts:
        name, has_value, value = text.partition("=")
        name = name.strip().replace("-", "_")
        if name not in _SETTINGS:
            raise InputError(f"--read {text}: choose from {', '.join(_SETTINGS)}")
        if name in _LISTS:
            settings.setdefault(_LISTS[name], []).append(value)
        elif name in settings:
            raise InputError(f"--read names {name} twice; give it once")
        else:
            settings[name] = value if has_value else "true"
    return settings


def _record(options: dict[str, Any], basin: "Basin") -> "Futures":
    from nile.basin.inflows import flow_file, parse_inflows
    from nile.basin.reading import Doubt, Reading

    settings = _settings(options["read"] or ())
    settings |= {"unit": options["unit"], "columns": column_meanings(options["column"])}
    if options["years"] is not None:
        settings["years"] = options["years"].split(":")
        if len(settings["years"]) != 2 or not all(year.strip().isdecimal() for year in settings["years"]):
            raise InputError(f"--years {options['years']}: expected the first and the last, such as 1965:1984")
        if int(settings["years"][0]) > int(settings["years"][1]):
            raise InputError(f"--years {options['years']}: the first comes after the last")
    files = [flow_file(*_file_and_inflow(text)) for text in options["inflows"]]
    try:
        return parse_inflows(files, basin, Reading.checked(settings, "--read"))
    except Doubt as doubt:
        raise InputError(f"{doubt} (with --read, --unit, --years, --column or --inflows INFLOW=FILE)") from doubt


def load_noted(context: typer.Context, count: int | None = None) -> "Scenario":
    """The scenario, after printing what was noticed in its files."""
    from nile.api.river import report_doubts
    from nile.basin.files import load_basin, shipped_basins
    from nile.basin.futures import EVALUATION_FUTURES
    from nile.basin.scenario import Scenario

    options = context.params
    if not options["inflows"] and (idle := given(context, *_OF_FILES)):
        raise InputError(f"{idle[0]} describes an inflow file; give one with --inflows")
    basin = load_basin(options["basin"]).without(options["without"] or ())
    scenario = Scenario.of(basin, _record(options, basin) if options["inflows"] else None, count or EVALUATION_FUTURES)
    if options["basin"] not in shipped_basins():
        note(f"The basin is from {options['basin']}.")
    report_doubts(scenario)
    return scenario


def open_scenario(context: typer.Context) -> "Scenario":
    """As `load_noted`, and it also prints what the command runs on."""
    from nile.api.river import report_run

    scenario = load_noted(context)
    report_run([], scenario)
    return scenario
