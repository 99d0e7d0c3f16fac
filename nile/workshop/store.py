"""One SQLite file for each workshop: a table of JSON documents by kind and name."""

import re
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeVar

from nile.documents import Document
from nile.errors import InputError
from nile.files import check_size, home, write_atomically

SCHEMA_VERSION = 1
LIMIT_MB = 200
_APPLICATION_ID = int.from_bytes(b"Nile")
_TABLE = "CREATE TABLE documents (kind TEXT, name TEXT, body TEXT NOT NULL, PRIMARY KEY (kind, name))"

Stored = TypeVar("Stored", bound=Document)
Row = tuple[str, str, str]


@dataclass(frozen=True)
class Documents:
    """One transaction."""

    connection: sqlite3.Connection
    source: str

    def find(self, kind: type[Stored], name: str = "") -> Stored | None:
        query = "SELECT body FROM documents WHERE kind = ? AND name = ?"
        row = self.connection.execute(query, (kind.__name__, name)).fetchone()
        return row and kind.from_json(str(row[0]).encode(), f"{self.source}: {kind.__name__}")

    def get(self, kind: type[Stored], name: str = "") -> Stored:
        if (document := self.find(kind, name)) is None:
            raise InputError(f"{self.source}: {kind.__name__} {name} is missing")
        return document

    def all(self, kind: type[Stored]) -> dict[str, Stored]:
        rows = self.connection.execute(
            "SELECT name, body FROM documents WHERE kind = ? ORDER BY name", (kind.__name__,)
        )
        return {name: kind.from_json(str(body).encode(), f"{self.source}: {kind.__name__}") for name, body in rows}

    def put(self, document: Document, name: str = "") -> None:
        self.connection.execute("INSERT OR REPLACE INTO documents VALUES (?, ?, ?)", row_of(document, name))

    def delete(self, kind: type[Document], name: str) -> None:
        self.connection.execute("DELETE FROM documents WHERE kind = ? AND name = ?", (kind.__name__, name))


def row_of(document: Document, name: str = "") -> Row:
    return type(document).__name__, name, document.model_dump_json()


def file_bytes(rows: Iterable[Row]) -> bytes:
    """A new file with just these rows, and so with no trace of any other."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(
            f"PRAGMA application_id = {_APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}; {_TABLE}"
        )
        with connection:
            connection.executemany("INSERT INTO documents VALUES (?, ?, ?)", rows)
        return connection.serialize()


def _check_schema(connection: sqlite3.Connection, source: str) -> None:
    (application, version) = (
        connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
    )
    if application == _APPLICATION_ID and version > SCHEMA_VERSION:
        raise InputError(
            f"{source}: schema version {version} needs a newer Nile; this one reads up to {SCHEMA_VERSION}"
        )
    if application != _APPLICATION_ID or connection.execute(
        "SELECT sql FROM sqlite_master WHERE sql NOT NULL"
    ).fetchall() != [(_TABLE,)]:
        raise InputError(f"{source}: not a workshop file")


@contextmanager
def opened(content: bytes, source: str) -> Iterator[Documents]:
    """A file from elsewhere, for reading."""
    check_size(len(content), source, LIMIT_MB)
    if not content.startswith(b"SQLite format 3"):
        raise InputError(f"{source}: not a workshop file")
    try:
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.deserialize(content)
            _check_schema(connection, source)
            if connection.execute("PRAGMA integrity_check").fetchone() != ("ok",):
                raise InputError(f"{source}: the workshop file is damaged")
            yield Documents(connection, source)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise InputError(f"{source}: the workshop file is damaged: {error}") from error


@dataclass(frozen=True)
class Store:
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
        """All of it is on disk when this ends, or none of it."""
        source = f"workshop {self.name}"
        try:
            address = f"{self.path.resolve().as_uri()}?mode=rw"
            with closing(sqlite3.connect(address, timeout=30, isolation_level=None, uri=True)) as connection:
                connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
                _check_schema(connection, source)
                yield Documents(connection, source)
                connection.commit()
        except sqlite3.Error as error:
            raise InputError(f"{source}: {'nothing was saved' if writing else 'cannot be read'}: {error}") from error
