"""Basin files."""

from pathlib import Path

import tomli_w

from nile.basin.schema import FORMAT_VERSION, Basin
from nile.documents import check_version, parse_toml
from nile.errors import InputError
from nile.files import check_size, read_bytes, shipped

DEFAULT_BASIN = "eastern-nile"
LIMIT_MB = 2


def shipped_basins() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("data").glob("*.toml"))}


def parse_basin(content: bytes, source: str) -> Basin:
    check_size(len(content), source, LIMIT_MB)
    document = parse_toml(content, source)
    check_version(document, source, "basin", FORMAT_VERSION)
    return Basin.checked(document, source)


def basin_bytes(basin: Basin) -> bytes:
    document = basin.model_dump(exclude_none=True)
    return tomli_w.dumps(document, indent=2).encode()


def load_basin(basin: str | Path | Basin = DEFAULT_BASIN) -> Basin:
    """A shipped basin by its name, or a TOML file."""
    if isinstance(basin, Basin):
        return basin
    path = shipped_basins().get(str(basin), Path(basin))
    if not path.exists():
        raise InputError(f"{basin}: no such file, and the shipped basins are {', '.join(shipped_basins())}")
    return parse_basin(read_bytes(path, LIMIT_MB), str(basin))
