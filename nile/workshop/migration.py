"""From one schema version to the next. Each step spells out its own names, because the code's may change."""

import json
import re
import sqlite3
from collections.abc import Callable
from typing import Any

from nile.documents import parse_json

_KINDS_IN_1 = {
    "Room": "room",
    "StoredScenario": "scenario",
    "FrontFile": "front",
    "Position": "position",
    "Ballot": "ballot",
    "Link": "link",
}
_STEPS_IN_1 = (
    *("assumptions", "starting-points", "red-lines", "common-ground", "proposals"),
    *("stress-tests", "written-rule", "vote", "record"),
)
_COUNTRIES_IN_1 = ("Egypt", "Ethiopia", "Sudan")

JsonObject = dict[str, Any]


def _from_1(connection: sqlite3.Connection, source: str) -> None:
    """Schema 1 named kinds after Python's classes and the step by its position, had three seats, and kept no minutes.

    Its basins, fronts and rules carry their own format versions, and are brought up to date when they are read.
    """
    for old, new in _KINDS_IN_1.items():
        connection.execute("UPDATE documents SET kind = ? WHERE kind = ?", (new, old))
    _rewrite(connection, "room", _room_from_1, source)
    _rewrite(connection, "link", _link_from_1, source)
    for (name,) in connection.execute("SELECT name FROM documents WHERE kind = 'ballot'").fetchall():
        key = re.sub(r"^(\d+ \w+) ", r"\1=", str(name))
        connection.execute("UPDATE documents SET name = ? WHERE kind = 'ballot' AND name = ?", (key, name))


def _room_from_1(room: JsonObject) -> JsonObject:
    step = _STEPS_IN_1[int(room["step"])] if room.get("step") in range(len(_STEPS_IN_1)) else room.get("step")
    return room | {"step": step, "countries": _COUNTRIES_IN_1, "has_all_minutes": False}


def _link_from_1(link: JsonObject) -> JsonObject:
    return {"role": "delegation", "country": link["role"]} if link.get("role") in _COUNTRIES_IN_1 else link


def _rewrite(
    connection: sqlite3.Connection, kind: str, change: Callable[[JsonObject], JsonObject], source: str
) -> None:
    """What is malformed stays, so that validation can name it."""
    for name, body in connection.execute("SELECT name, body FROM documents WHERE kind = ?", (kind,)).fetchall():
        content = parse_json(str(body).encode(), f"{source}: {kind}")
        if isinstance(content, dict):
            query = "UPDATE documents SET body = ? WHERE kind = ? AND name = ?"
            connection.execute(query, (json.dumps(change(content)), kind, name))


_MIGRATIONS = {1: _from_1}
SCHEMA_VERSION = max(_MIGRATIONS) + 1


def migrate(connection: sqlite3.Connection, version: int, source: str) -> None:
    """Within the caller's transaction."""
    for old in range(version, SCHEMA_VERSION):
        _MIGRATIONS[old](connection, source)
        connection.execute(f"PRAGMA user_version = {old + 1}")
