"""The dashboard command."""

import os
from typing import Annotated

import typer

from nile.cli.common import note
from nile.errors import InputError
from nile.files import shipped


def dashboard(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8501,
    share: Annotated[bool, typer.Option("--share", help="Let the room's network in, by links only.")] = False,
    address: Annotated[str | None, typer.Option(help="With --share: this machine's address in the room.")] = None,
    new_key: Annotated[bool, typer.Option("--new-key", help="With --share: revoke the facilitator's link.")] = False,
) -> None:
    """Start the dashboard, for this machine only unless it is shared."""
    from streamlit.web.cli import main as streamlit

    from nile.workshop.sharing import SHARED, facilitator_key, room_addresses

    options = [f"--server.port={port}"]
    if share:
        address, *others = [address] if address else room_addresses()
        os.environ[SHARED] = "1"
        options += [f"--server.address={address}", f"--browser.serverAddress={address}", "--server.headless=true"]
        options += [f"--server.allowedHosts={address}", "--logger.hideWelcomeMessage=true"]
        note(
            f"The facilitator's link, to keep off the projector:\n\n  http://{address}:{port}/workshop?key={facilitator_key(new_key)}\n"
        )
        if others:
            note(f"If phones cannot reach it, try --address with one of: {', '.join(others)}")
    elif address or new_key:
        raise InputError("--address and --new-key go with --share")
    streamlit(["run", str(shipped("app") / "main.py"), *options], prog_name="streamlit")
