"""Rule files, and a written rule as a front of one policy."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import tomli_w

from nile.basin.files import load_basin
from nile.files import home, read_bytes, shipped
from nile.fronts.front import Front
from nile.policies.rule import rule_form
from nile.policies.rule_terms import Rule
from nile.simulation.indicators import OBJECTIVES
from nile.simulation.summary import describe

FORMAT_VERSION = 1
LIMIT_MB = 1
NO_AGREEMENT = "no-agreement"


def preset_rules() -> dict[str, Path]:
    paths = sorted((shipped("data") / "rules").glob("*.toml"), key=lambda path: (path.stem != NO_AGREEMENT, path))
    return {path.stem: path for path in paths}


def user_rules() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "rules").glob("*.toml"))}


def parse_rule(content: bytes, source: str) -> Rule:
    return Rule.from_toml(content, source, FORMAT_VERSION, LIMIT_MB)


def load_rule(rule: str | Path = NO_AGREEMENT) -> Rule:
    """A preset or one of the user's rules by its name, or a file."""
    path = (user_rules() | preset_rules()).get(str(rule), Path(rule))
    return parse_rule(read_bytes(path, LIMIT_MB), str(path))


def rule_bytes(rule: Rule) -> bytes:
    return tomli_w.dumps(rule.model_dump()).encode()


@cache
def _empty_front() -> Front:
    basin = load_basin()
    return Front("", describe(basin, OBJECTIVES), {}, rule_form(basin))


def rule_front(name: str, rule: Rule) -> Front:
    return replace(_empty_front(), name=name, values={}, parameters=rule.parameters[None])
