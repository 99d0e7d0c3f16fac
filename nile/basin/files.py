"""Basin files."""

import re
from pathlib import Path

import tomli_w

from nile.basin.schema import FORMAT_VERSION, Basin
from nile.documents import check_version, parse_toml
from nile.errors import InputError
from nile.files import read_bytes, shipped

DEFAULT_BASIN = "eastern-nile"
LIMIT_MB = 2


def shipped_basins() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("data").glob("*.toml"))}


def parse_basin(content: bytes, source: str) -> Basin:
    document = parse_toml(content, source, LIMIT_MB)
    if "river" in document:  # nothing but parts is a whole basin
        document = {"format_version": 2, "name": Path(source).stem[:80].strip() or "basin"} | document
    check_version(document, source, "basin", FORMAT_VERSION)
    return Basin.checked(document, source)


def basin_bytes(basin: Basin) -> bytes:
    """Empty lists are left out."""
    document = basin.model_dump(exclude_none=True)
    for table in (document, *document["river"], *document["parties"], *document["stresses"]):
        for field in [field for field, value in table.items() if value in ((), {})]:
            del table[field]
    return tomli_w.dumps(document, indent=2).encode()


def basin_file_name(basin: Basin) -> str:
    return (re.sub(r"[^\w\-]+", "-", basin.name).strip("-") or "basin") + ".toml"


def load_basin(basin: str | Path | Basin = DEFAULT_BASIN) -> Basin:
    """A shipped basin by its name, or a TOML file."""
    if isinstance(basin, Basin):
        return basin
    path = shipped_basins().get(str(basin), Path(basin))
    if not path.exists():
        raise InputError(f"{basin}: no such file, and the shipped basins are {', '.join(shipped_basins())}")
    return parse_basin(read_bytes(path, LIMIT_MB), str(basin))
