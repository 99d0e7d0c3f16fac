"""Fronts on disk: reading, writing and finding them by name."""

import re
from pathlib import Path

from nile.documents import check_version, parse_json
from nile.errors import InputError
from nile.files import check_size, home, read_bytes, shipped, write_atomically
from nile.fronts.front import Front
from nile.fronts.recorded import SETS
from nile.fronts.rules import parse_rule, preset_rules, rule_bytes, rule_front, user_rules
from nile.fronts.schema import FORMAT_VERSION, FrontFile
from nile.fronts.workbench import parse_table
from nile.language import _
from nile.rules.rule import Rule

LIMIT_MB = 200
TABLES = (".csv", ".csv.gz", ".tsv", ".xlsx", ".xls", ".ods")

FrontSource = str | Path | Front
"""A front's or a written rule's name, its file, or a loaded front."""


def front_bytes(front: Front) -> bytes:
    return FrontFile.of(front).model_dump_json(exclude_none=True).encode() + b"\n"


def save_front(front: FrontSource, path: str | Path) -> None:
    """Writes a front as one JSON file, in place of any file that is there.

    >>> import nile
    >>> nile.save_front("mones", "mine.json")
    >>> nile.load_front("mine.json").policies[0]
    'mine-0'
    """
    if str(path).lower().endswith((*TABLES, *SETS, ".toml")):  # it would be read back as another format
        raise InputError(f"{path}: a front is written as one JSON file, such as front.json")
    write_atomically(Path(path), front_bytes(load_front(front)))


def parse_front(content: bytes, source: str) -> Front:
    """The front takes its name from the file's."""
    check_size(len(content), source, LIMIT_MB)
    name = Path(Path(source).name.removesuffix(".gz")).stem
    if source.lower().endswith(TABLES):
        return parse_table(content, source, name)
    if source.lower().endswith(SETS):
        raise InputError(f"{source}: holds values but no policies. It can only be compared: nile compare --as-recorded")
    if source.lower().endswith(".toml"):
        return rule_front(name, parse_rule(content, source))
    document = parse_json(content, source)
    check_version(document, source, "front", FORMAT_VERSION)
    return FrontFile.checked(document, source).front(name)


def shipped_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("trained_policies").glob("*.json"))}


def research_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("trained_policies") / "research").glob("*.json"))}


def user_fronts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "fronts").glob("*.json"))}


def _taken_names(besides: str | None = None) -> set[str]:
    """A training holds its name until its front is written."""
    own = [name for name in user_fronts() | user_rules() if name != besides]
    stored = [*shipped_fronts(), *research_fronts(), *preset_rules(), *own]
    return {name.casefold() for name in (*stored, *(path.name for path in (home() / "runs").glob("*/")))}


def is_taken(name: str) -> bool:
    """Whether a front, a rule or a training has this name."""
    return name.casefold() in _taken_names()


def free_name(stem: str) -> str:
    """`stem` with the first number that no front, rule or training has."""
    taken = _taken_names()
    return next(name for number in range(1, len(taken) + 2) if (name := f"{stem}{number}").casefold() not in taken)


def new_front_path(name: str, present_name: str | None = None) -> Path:
    """Where a new front of the user's goes. The name must be free, and safe as a file's on any system.

    The present name of what is being renamed counts as free.
    """
    if not re.fullmatch(r"\w[\w\-]{0,39}", name) or re.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name):
        raise InputError(_("A name is 1 to 40 letters, digits, hyphens or underscores"))
    if name.casefold() in _taken_names(present_name):
        raise InputError(_("A front, rule or training named {name} exists already; choose another name", name=name))
    return home() / "fronts" / f"{name}.json"


def save_new_rule(name: str, rule: Rule) -> None:
    write_atomically(home() / "rules" / f"{new_front_path(name).stem}.toml", rule_bytes(rule))


def own_rules() -> dict[str, Path]:
    """The user's rules whose names mean nothing else."""
    others = shipped_fronts() | research_fronts() | preset_rules() | user_fronts()
    return {name: path for name, path in user_rules().items() if name not in others}


def replace_rule(name: str, rule: Rule) -> None:
    """Saves over one of the user's own rules."""
    if (path := own_rules().get(name)) is None:
        raise InputError(f"{name} is not one of your rules, so it cannot be replaced")
    write_atomically(path, rule_bytes(rule))


def load_front(front: FrontSource) -> Front:
    """A front or a written rule by its name, or a file: Nile's JSON, a rule's TOML or an EMA Workbench table.

    >>> import nile
    >>> nile.load_front("compass").policies[:2]
    ['compass-0', 'compass-1']
    """
    if isinstance(front, Front):
        return front
    known = user_rules() | user_fronts() | research_fronts() | preset_rules() | shipped_fronts()
    path = Path(front) if Path(front).is_file() or isinstance(front, Path) else known.get(str(front))
    if path is None:
        names = ", ".join(shipped_fronts() | preset_rules() | user_fronts() | user_rules())
        raise InputError(f"{front}: no such file, and the known fronts are {names}")
    return parse_front(read_bytes(path, LIMIT_MB), str(path))
