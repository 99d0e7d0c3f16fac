"""The reproduce command."""

from pathlib import Path
from typing import Annotated

import typer

from nile.cli import common
from nile.errors import InputError
from nile.files import write_atomically


def reproduce(
    published: Annotated[
        Path | None, typer.Argument(metavar="[FOLDER]", help="Holds kontak-2024/inflows.csv and sari-2022/inflows.csv.")
    ] = None,
    out: Annotated[Path, typer.Option(help="The HTML page to write.")] = Path("reproduction.html"),
    jobs: common.Jobs = -1,
) -> None:
    """Rerun the MONES thesis, and write its tables and figures beside ours."""
    from nile.reports import thesis

    if out.suffix.lower() not in (".html", ".htm", ""):
        raise InputError(f"{out}: the result is one HTML page, such as reproduction.html")
    common.protect(out, [])
    common.protect_documents(out)
    if published is None:
        common.note("No folder of published inflows was given, so this runs on the basins' monthly means.")
    with common.progress_bar("Training 18 fronts") as progress:
        result = thesis.reproduce(published, jobs, progress)
    write_atomically(out, result.page().encode())
    common.note(f"Wrote {out}")
