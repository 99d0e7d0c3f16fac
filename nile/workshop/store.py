"""One SQLite file for each workshop: a table of JSON documents by kind and name."""

import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar, cast

from nile.basin.scenario import Scenario, StoredScenario
from nile.documents import Document
from nile.errors import InputError
from nile.files import check_size, home, write_atomically
from nile.fronts.schema import FrontFile
from nile.workshop.amendment import Amendment, MarginSeed, Suggestion, WorkingCopy
from nile.workshop.documents import Ballot, Finding, Link, Position, Room, SearchResult, Unsent
from nile.workshop.migration import SCHEMA_VERSION, migrate
from nile.workshop.minutes import Minute, now
from nile.workshop.passphrase import Passphrase

LIMIT_MB = 200
_KINDS: dict[type[Document], str] = {
    Room: "room",
    StoredScenario: "scenario",
    FrontFile: "front",
    Minute: "minute",
    Ballot: "ballot",
    Position: "position",
    Passphrase: "passphrase",
    SearchResult: "search",
    Finding: "finding",
    Link: "link",
    Amendment: "amendment",
    Suggestion: "suggestion",
    WorkingCopy: "working-copy",
    MarginSeed: "margin-seed",
    Unsent: "unsent",
}
_APPLICATION_ID = int.from_bytes(b"Nile")
_TABLE = "CREATE TABLE documents (kind TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, name))"

Stored = TypeVar("Stored", bound=Document)
Row = tuple[str, str, str]
"""A document's kind, name and JSON."""


def _parsed(kind: type[Stored], body: str, source: str) -> Stored:
    return kind.from_json(body.encode(), f"{source}: {_KINDS[kind]}")


@lru_cache(2000)
def _parsed_once(kind: type[Document], body: str, source: str) -> Document:
    """Only for what holds nothing private, and every screen reads several times a second."""
    return _parsed(kind, body, source)


@dataclass(frozen=True)
class Documents:
    """One transaction."""

    connection: sqlite3.Connection
    source: str

    def find(self, kind: type[Stored], name: str = "") -> Stored | None:
        query = "SELECT body FROM documents WHERE kind = ? AND name = ?"
        row = self.connection.execute(query, (_KINDS[kind], name)).fetchone()
        if row is None:
            return None
        (body,) = row
        if kind in (Room, Link):
            return cast(Stored, _parsed_once(kind, str(body), self.source))
        return _parsed(kind, str(body), self.source)

    def get(self, kind: type[Stored], name: str = "") -> Stored:
        if (document := self.find(kind, name)) is None:
            raise InputError(f"{self.source}: {_KINDS[kind]} {name} is missing")
        return document

    def all(self, kind: type[Stored]) -> dict[str, Stored]:
        rows = self.connection.execute("SELECT name, body FROM documents WHERE kind = ? ORDER BY name", (_KINDS[kind],))
        return {name: _parsed(kind, str(body), self.source) for name, body in rows}

    def scenario(self, name: str) -> Scenario:
        return self.get(StoredScenario, name).scenario()

    def closed_ballots(self, rounds: int) -> tuple[Ballot, ...]:
        """Of the first so many rounds, whose numbers their names begin with."""
        query = "SELECT body FROM documents WHERE kind = 'ballot' AND CAST(name AS INTEGER) <= ? ORDER BY name"
        rows = self.connection.execute(query, (rounds,))
        return tuple(cast(Ballot, _parsed_once(Ballot, str(body), self.source)) for (body,) in rows)

    def names(self, kind: type[Document]) -> list[str]:
        rows = self.connection.execute("SELECT name FROM documents WHERE kind = ? ORDER BY name", (_KINDS[kind],))
        return [name for (name,) in rows]

    def put(self, document: Document, name: str = "") -> None:
        self.connection.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", row_of(document, name))

    def delete(self, kind: type[Document], name: str) -> None:
        self.connection.execute("DELETE FROM documents WHERE kind = ? AND name = ?", (_KINDS[kind], name))

    def is_latest(self, minute: Minute) -> bool:
        """Whether the minutes' last word on this subject is the same."""
        alike = [each for each in self.all(Minute).values() if each.subject == minute.subject]
        latest = next((each for each in reversed(alike) if each.topic == minute.topic), None)
        return latest is not None and latest.changed(at=None) == minute

    def add_minute(self, minute: Minute, name: str | None = None) -> None:
        """With the time. A minute is never changed or removed."""
        if minute.scenario not in self.names(StoredScenario):
            raise InputError("The assumptions have just changed; try again")
        if not self.is_latest(minute):
            self.put(minute.changed(at=now()), name or f"{len(self.names(Minute)):06}")


def row_of(document: Document, name: str = "") -> Row:
    return _KINDS[type(document)], name, document.model_dump_json()


def file_bytes(rows: Iterable[Row]) -> bytes:
    """A new file with just these rows, and so with no trace of any other."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; {_TABLE}"
        )
        with connection:
            connection.executemany("INSERT INTO documents VALUES (?, ?, ?)", rows)
        return connection.serialize()


def _schema_version(connection: sqlite3.Connection, source: str) -> int:
    (application, version) = (
        connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if application == _APPLICATION_ID and version > SCHEMA_VERSION:
        raise InputError(
            f"{source}: schema version {version} needs a newer Nile; this one reads up to {SCHEMA_VERSION}"
        )
    tables = connection.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
    if application != _APPLICATION_ID or version < 1 or tables != [(_TABLE,)]:
        raise InputError(f"{source}: not a workshop file")
    return int(version)


@contextmanager
def opened(content: bytes, source: str) -> Iterator[Documents]:
    """A file from elsewhere, for reading."""
    check_size(len(content), source, LIMIT_MB)
    if not content.startswith(b"SQLite format 3"):
        raise InputError(f"{source}: not a workshop file")
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            # These two bytes of the header say "no write-ahead log", which a database in memory cannot have.
            connection.deserialize(content[:18] + b"\1\1" + content[20:])
            version = _schema_version(connection, source)
            if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise InputError(f"{source}: the workshop file is damaged")
            migrate(connection, version, source)
            yield Documents(connection, source)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise InputError(f"{source}: the workshop file is damaged: {error}") from error


@dataclass(frozen=True)
class Store:
    """A workshop's file. It checks no role: a `Seat` does."""

    path: Path

    @classmethod
    def named(cls, name: str) -> Self:
        if not re.fullmatch(r"[\w\-]{1,80}", name):
            raise InputError("There is no such workshop")
        return cls(home() / "workshops" / f"{name}.sqlite")

    @classmethod
    def create(cls, rows: Iterable[Row]) -> Self:
        store = cls.named(secrets.token_hex(4))
        write_atomically(store.path, file_bytes(rows), private=True)
        return store

    @classmethod
    def all(cls) -> list[Self]:
        """The most recently changed first."""
        paths = (home() / "workshops").glob("*.sqlite")
        return [cls(path) for path in sorted(paths, key=lambda path: -path.lstat().st_mtime)]

    @property
    def name(self) -> str:
        return self.path.stem

    @contextmanager
    def transaction(self, writing: bool = False) -> Iterator[Documents]:
        """All of it is on disk when this ends, or none of it. A file of an older schema changes only when written."""
        source = f"workshop {self.name}"
        failure = f"{source}: {'nothing was saved' if writing else 'cannot be read'}"
        try:
            self.path.stat()  # SQLite would create a missing file, and its URIs, which can forbid that, take no share
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as connection:
                if writing:
                    self._make_private()
                    connection.execute("PRAGMA secure_delete = ON")
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                version = _schema_version(connection, source)
                if version < SCHEMA_VERSION and not writing:
                    with opened(connection.serialize(), source) as documents:
                        yield documents
                    return
                migrate(connection, version, source)
                yield Documents(connection, source)
                connection.commit()
        except sqlite3.Error as error:
            raise InputError(f"{failure}: {error}") from error
        except OSError as error:
            raise InputError(f"{failure}: {error.strerror}") from error

    def _make_private(self) -> None:
        for path in (self.path, self.path.with_name(f"{self.path.name}-wal")):
            with suppress(FileNotFoundError):
                if (mode := path.stat().st_mode) & 0o077:
                    path.chmod(mode & 0o700)
