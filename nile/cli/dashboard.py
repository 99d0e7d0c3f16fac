"""The dashboard command."""

from typing import Annotated

import typer

from nile.files import shipped


def dashboard(port: Annotated[int, typer.Option(min=1, max=65535)] = 8501) -> None:
    """Start the dashboard, for this machine only."""
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(shipped("app") / "main.py"), f"--server.port={port}"], prog_name="streamlit")
