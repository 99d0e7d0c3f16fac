"""Rule files, and a written rule as a front of one policy."""

from pathlib import Path

import tomli_w

from nile.documents import check_version, parse_toml
from nile.files import home, read_bytes, shipped
from nile.fronts.front import Front
from nile.rules.rule import FORMAT_VERSION, Rule

LIMIT_MB = 1
NO_AGREEMENT = "no-agreement"


def preset_rules() -> dict[str, Path]:
    paths = sorted((shipped("data") / "rules").glob("*.toml"), key=lambda path: (path.stem != NO_AGREEMENT, path))
    return {path.stem: path for path in paths}


def user_rules() -> dict[str, Path]:
    return {path.stem: path for path in sorted((home() / "rules").glob("*.toml"))}


def parse_rule(content: bytes, source: str) -> Rule:
    document = parse_toml(content, source, LIMIT_MB)
    check_version(document, source, "rule", FORMAT_VERSION)
    return Rule.checked(document, source)


def load_rule(rule: str | Path = NO_AGREEMENT) -> Rule:
    """A preset or one of the user's rules by its name, or a file."""
    path = (user_rules() | preset_rules()).get(str(rule), Path(rule))
    return parse_rule(read_bytes(path, LIMIT_MB), str(path))


def rule_bytes(rule: Rule) -> bytes:
    return tomli_w.dumps(rule.model_dump()).encode()


def rule_front(name: str, rule: Rule) -> Front:
    return Front.of_rules(name, [rule])
