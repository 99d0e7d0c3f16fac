"""From one schema version to the next. Each step spells out its own names, because the code's may change."""

import json
import sqlite3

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


def _from_1(connection: sqlite3.Connection, source: str) -> None:
    """Schema 1 named kinds after Python's classes and the step by its position, and kept no minutes."""
    connection.executemany("UPDATE documents SET kind = ? WHERE kind = ?", [pair[::-1] for pair in _KINDS_IN_1.items()])
    for name, body in connection.execute("SELECT name, body FROM documents WHERE kind = 'room'").fetchall():
        room = parse_json(str(body).encode(), f"{source}: room")
        if isinstance(room, dict) and room.get("step") in range(len(_STEPS_IN_1)):
            room |= {"step": _STEPS_IN_1[int(room["step"])], "has_all_minutes": False}
            query = "UPDATE documents SET body = ? WHERE kind = 'room' AND name = ?"
            connection.execute(query, (json.dumps(room), name))


_MIGRATIONS = {1: _from_1}
SCHEMA_VERSION = max(_MIGRATIONS) + 1


def migrate(connection: sqlite3.Connection, version: int, source: str) -> None:
    """Within the caller's transaction."""
    for old in range(version, SCHEMA_VERSION):
        _MIGRATIONS[old](connection, source)
        connection.execute(f"PRAGMA user_version = {old + 1}")
