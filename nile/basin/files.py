"""Basin files."""

import re
from pathlib import Path

import tomli_w

from nile.basin.schema import FORMAT_VERSION, Basin
from nile.errors import InputError
from nile.files import read_bytes, shipped

DEFAULT_BASIN = "eastern-nile"
LIMIT_MB = 2


def shipped_basins() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("data").glob("*.toml"))}


def parse_basin(content: bytes, source: str) -> Basin:
    return Basin.from_toml(content, source, FORMAT_VERSION, LIMIT_MB)


def basin_bytes(basin: Basin) -> bytes:
    document = basin.model_dump(exclude_none=True)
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
