"""Rule files, and a written rule as a front of one policy."""

from pathlib import Path
from typing import Any

import tomli_w

from nile.documents import check_version, parse_toml
from nile.files import home, read_bytes, shipped
from nile.fronts.front import Front
from nile.language import _
from nile.rules.rule import FORMAT_VERSION, Rule

LIMIT_MB = 1
NO_AGREEMENT = "no-agreement"


def policy_title(policy: str) -> str:
    """What people see."""
    if policy.endswith("-0") and policy.removesuffix("-0") in preset_rules():  # its name ends in a number
        return policy.removesuffix("-0")
    return _("No agreement") if policy == NO_AGREEMENT else policy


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
    """TOML as one would write it by hand: a block for each clause, and a line for each term or row."""
    content = rule.model_dump()
    clauses = content.pop("clauses")
    return "\n[[clauses]]\n".join(map(_lines, (content, *clauses))).encode()


def _lines(fields: dict[str, Any]) -> str:
    return "".join(f"{name} = {_toml(value)}\n" for name, value in fields.items() if value not in ("", ()))


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{name} = {_toml(inner)}' for name, inner in value.items())} }}"
    if isinstance(value, tuple):
        if isinstance(value[0], dict | tuple):
            return "[\n" + "".join(f"    {_toml(row)},\n" for row in value) + "]"
        return f"[{', '.join(map(_toml, value))}]"
    return tomli_w.dumps({"x": value})[len("x = ") : -1].removesuffix(".0")


def rule_front(name: str, rule: Rule) -> Front:
    return Front.of_rules(name, [rule])
