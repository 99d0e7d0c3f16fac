"""Validated documents: basins, fronts and settings share one base and one way to word a mistake."""

import hashlib
import tomllib
from typing import Any, Self

import pydantic_core
from pydantic import BaseModel, ConfigDict, ValidationError

from nile.errors import InputError
from nile.files import check_size, decode

_PLAIN_WORDS = {
    "extra_forbidden": "unknown field",
    "too_short": "needs at least {min_length}, and has {actual_length}",
    "too_long": "takes at most {max_length}",
    "string_too_short": "cannot be empty",
    "string_too_long": "takes at most {max_length:,} characters",
    "tuple_type": "must be a list, such as [1, 2]",
    "model_type": "must be a table of named fields",
    "model_attributes_type": "must be a table of named fields",
    "dict_type": "must be a table of named values",
    "union_tag_not_found": "needs a kind",
    "union_tag_invalid": "there is no kind {tag}; choose from {expected_tags}",
}


class Document(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, content: Any, source: str) -> Self:
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise InputError(f"{source}: {_describe(error, content)}") from error

    @classmethod
    def from_json(cls, content: bytes, source: str) -> Self:
        return cls.checked(parse_json(content, source), source)

    def changed(self, **fields: Any) -> Self:
        """A validated copy with some fields replaced."""
        own = {name: getattr(self, name) for name in type(self).model_fields}
        return self.checked(own | fields, getattr(self, "name", type(self).__name__))


def parse_toml(content: bytes, source: str, limit_mb: int) -> dict[str, Any]:
    check_size(len(content), source, limit_mb)
    try:
        return tomllib.loads(decode(content, source))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{source}: not valid TOML: {error}") from error


def parse_json(content: bytes, source: str) -> Any:
    text = decode(content, source)
    try:
        return pydantic_core.from_json(text)
    except ValueError as error:
        raise InputError(f"{source}: damaged, or not one of Nile's JSON files: {error}") from error


def check_version(content: Any, source: str, kind: str, newest: int) -> None:
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{source}: not a {kind} file: it needs a format_version that is a whole number")
    if version > newest:
        raise InputError(f"{source}: format version {version} needs a newer Nile; this one reads up to {newest}")


def digest(*parts: str | bytes) -> str:
    encoded = (part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:16]


def _is_branch_of_union(key: int | str, content: Any) -> bool:
    """Pydantic names the alternative that it tried, which is no field of the file."""
    return content.get("kind") == key if isinstance(content, dict) else isinstance(key, str) and content is not None


def _describe(error: ValidationError, content: Any) -> str:
    # A misspelt field is both unknown and missing, and the unknown spelling is what the user can find.
    first = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    place = []
    for key in first["loc"]:
        if isinstance(key, int) and isinstance(content, list | tuple):
            content = content[key] if key < len(content) else None
            name = content.get("name") if isinstance(content, dict) else None
            place.append(name if isinstance(name, str) else f"entry {key + 1}")
        elif not _is_branch_of_union(key, content):
            content = content.get(key) if isinstance(content, dict) else None
            place.append(str(key))
    wording = _PLAIN_WORDS.get(first["type"])
    cause = wording.format(**first.get("ctx", {})) if wording else first["msg"].removeprefix("Value error, ")
    return f"{' > '.join(place)}: {cause}" if place else cause
