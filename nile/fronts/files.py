"""Front files: our own JSON, and CSV from EMA Workbench."""

import re
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from nile.basin.files import load_basin
from nile.documents import Document, check_version, parse_json
from nile.errors import InputError
from nile.files import check_size, home, read_bytes, shipped, write_atomically
from nile.fronts.front import Front, Origin, Stamp
from nile.fronts.rules import parse_rule, preset_rules, rule_bytes, rule_front, user_rules
from nile.objective import Objective
from nile.policies.form import Factor, Form
from nile.policies.rule_terms import Rule
from nile.policies.wirings import rbf_form
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import describe
from nile.tables import normalise, read_table

FORMAT_VERSION = 1
LIMIT_MB = 200
MAX_POLICIES = 100_000
_PUBLISHED_COLUMNS = ("egypt_irr", "egypt_low_had", "sudan_irr", "ethiopia_hydro")
_OBJECTIVE_OF = {
    normalise(column): name
    for columns in (OBJECTIVES, _PUBLISHED_COLUMNS)
    for column, name in zip(columns, OBJECTIVES, strict=True)
}


class FrontFile(Document):
    format_version: Literal[1] = 1
    form: Form
    objectives: tuple[Objective, ...] = Field(min_length=1)
    origin: Origin | None = None
    stamp: Stamp | None = None
    values: dict[str, list[float]]
    parameters: list[Annotated[list[Factor], Field(fail_fast=True)]] = Field(
        min_length=1, max_length=MAX_POLICIES, fail_fast=True
    )

    @model_validator(mode="after")
    def sizes_agree(self) -> Self:
        for row, parameters in enumerate(self.parameters):
            if len(parameters) != self.form.parameter_count:
                raise ValueError(f"policy {row} has {len(parameters)} parameters, not {self.form.parameter_count}")
        for name, column in self.values.items():
            if len(column) != len(self.parameters):
                raise ValueError(f"values > {name}: {len(column)} values for {len(self.parameters)} policies")
        for row, parameters in enumerate(self.parameters if self.form.family == "rule" else ()):
            Rule.from_parameters(np.array(parameters), f"policy {row}")
        return self

    @classmethod
    def of(cls, front: Front) -> Self:
        return cls(
            form=front.simulated_form(),
            objectives=front.objectives,
            origin=front.origin,
            stamp=front.stamp,
            values={name: column.tolist() for name, column in front.values.items()},
            parameters=front.parameters.tolist(),
        )

    def front(self, name: str) -> Front:
        values = {column: np.array(numbers) for column, numbers in self.values.items()}
        return Front(name, self.objectives, values, self.form, np.array(self.parameters), self.stamp, self.origin)


def front_bytes(front: Front) -> bytes:
    return FrontFile.of(front).model_dump_json(exclude_none=True).encode() + b"\n"


def save_front(front: Front, path: str | Path) -> None:
    write_atomically(Path(path), front_bytes(front))


def parse_front(content: bytes, source: str) -> Front:
    """The front takes its name from the file's."""
    check_size(len(content), source, LIMIT_MB)
    name = Path(Path(source).name.removesuffix(".gz")).stem
    if source.lower().endswith((".csv", ".csv.gz", ".tsv", ".xlsx")):
        return _parse_table(content, source, name)
    if source.lower().endswith(".toml"):
        return rule_front(name, parse_rule(content, source))
    document = parse_json(content, source)
    check_version(document, source, "front", FORMAT_VERSION)
    return FrontFile.checked(document, source).front(name)


def _parse_table(content: bytes, source: str, name: str) -> Front:
    table = read_table(content, source, lambda heading: heading == "v0" or heading in _OBJECTIVE_OF)
    if not 1 <= len(table) <= MAX_POLICIES:
        raise InputError(f"{source}: has {len(table):,} policies, but a front holds from 1 to {MAX_POLICIES:,}")
    headings = {normalise(heading): heading for heading in table.headings}
    recorded = {_OBJECTIVE_OF[key]: heading for key, heading in headings.items() if key in _OBJECTIVE_OF}
    values = dict(zip(recorded, table.numbers(list(recorded.values())).T.copy(), strict=True)) if recorded else {}
    basin = load_basin("sari-2022")
    objectives, form = describe(basin, OBJECTIVES), rbf_form(basin)
    found = [key for key in headings if re.fullmatch(r"v\d+", key)]
    if not found:
        return Front(name, objectives, values)
    levers = [f"v{index}" for index in range(form.parameter_count)]
    if odd := next((key for key in (*levers, *found) if (key in levers) != (key in found)), None):
        raise InputError(f"{source}: column {odd} is {'missing' if odd in levers else 'unknown'}; expected v0 to v163")
    parameters = table.numbers([headings[lever] for lever in levers])
    if len(outside := np.argwhere(np.abs(parameters) > 1 + 1e-9)):
        row, column = outside[0]
        raise InputError(f"{source}: policy {row}, column v{column}: {parameters[row, column]:g} is outside -1 to 1")
    return Front(name, objectives, values, form, np.ascontiguousarray(parameters), origin=Origin(algorithm="imported"))


def shipped_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("trained_policies").glob("*.json"))}


def research_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("trained_policies") / "research").glob("*.json"))}


def user_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "fronts").glob("*.json"))}


def _taken_names() -> set[str]:
    """A training holds its name until its front is written."""
    stored = shipped_fronts() | research_fronts() | preset_rules() | user_fronts() | user_rules()
    return {name.casefold() for name in (*stored, *(path.name for path in (home() / "runs").glob("*/")))}


def free_name(stem: str) -> str:
    """`stem` with the first number that no front, rule or training has."""
    taken = _taken_names()
    return next(name for number in range(1, len(taken) + 2) if (name := f"{stem}{number}").casefold() not in taken)


def new_front_path(name: str) -> Path:
    """Where a new front of the user's goes. The name must be free, and safe as a file's on any system."""
    if not re.fullmatch(r"\w[\w\-]{0,39}", name) or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name):
        raise InputError("A name is 1 to 40 letters, digits, hyphens or underscores")
    if name.casefold() in _taken_names():
        raise InputError(f"A front, rule or training named {name} exists already; choose another name")
    return home() / "fronts" / f"{name}.json"


def save_new_rule(name: str, rule: Rule) -> None:
    write_atomically(home() / "rules" / f"{new_front_path(name).stem}.toml", rule_bytes(rule))


def load_front(front: str | Path) -> Front:
    """A front or a written rule by its name, or a file."""
    known = user_rules() | user_fronts() | research_fronts() | preset_rules() | shipped_fronts()
    path = Path(front) if Path(front).is_file() or isinstance(front, Path) else known.get(str(front))
    if path is None:
        names = ", ".join(shipped_fronts() | preset_rules() | user_fronts() | user_rules())
        raise InputError(f"{front}: no such file, and the known fronts are {names}")
    return parse_front(read_bytes(path, LIMIT_MB), str(path))
