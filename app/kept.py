"""What is too long for a URL. It is kept on disk under its digest, which the URL names."""

import re
from pathlib import Path
from typing import TypeVar

from nile.documents import Document, digest
from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically

_LIMIT_MB = 1000
Kept = TypeVar("Kept", bound=Document)


def _path(folder: str, name: str) -> Path:
    return home() / folder / f"{name}.json"


def keep(folder: str, document: Document) -> str:
    """Returns the name under which it is kept."""
    content = document.model_dump_json().encode()
    name = digest(content)
    write_atomically(_path(folder, name), content)
    return name


def load(folder: str, name: str, kind: type[Kept]) -> Kept:
    if not re.fullmatch(r"[0-9a-f]{16}", name) or not _path(folder, name).exists():
        raise InputError(f"This link names {folder} that do not exist on this computer")
    return kind.from_json(read_bytes(_path(folder, name), _LIMIT_MB), str(_path(folder, name)))
