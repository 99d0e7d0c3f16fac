"""The dashboard command."""

import os
from pathlib import Path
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
    certificate: Annotated[
        Path | None, typer.Option(help="With --share: your own certificate, as PEM. Without it, one is made.")
    ] = None,
    certificate_key: Annotated[Path | None, typer.Option(help="That certificate's private key, as PEM.")] = None,
    plain_http: Annotated[
        bool, typer.Option("--plain-http", help="With --share: no encryption, so the room's network can read all.")
    ] = False,
) -> None:
    """Start the dashboard, for this machine only unless it is shared."""
    from streamlit.web.cli import main as streamlit

    for_sharing = {
        "--address": address is not None,
        "--new-key": new_key,
        "--certificate": certificate,
        "--certificate-key": certificate_key,
        "--plain-http": plain_http,
    }
    for option, given in for_sharing.items():
        if given and not share:
            raise InputError(f"{option} goes with --share")
    if plain_http and (certificate or certificate_key):
        raise InputError("--plain-http uses no certificate; leave out either it or --certificate and --certificate-key")
    if bool(certificate) != bool(certificate_key):
        raise InputError("--certificate and --certificate-key go together")

    options = [f"--server.port={port}"]
    if share:
        from nile.workshop.sharing import EVERY_NETWORK, SHARED, facilitator_key

        hosts = _hosts(address)
        site = f"{'http' if plain_http else 'https'}://{hosts[0]}:{port}"
        if plain_http:
            note("This is plain HTTP: anyone on the room's network can read links, passphrases, red lines and notes.")
        else:
            options += _encryption(hosts, site, certificate, certificate_key)
        os.environ[SHARED] = "1"
        options += [
            f"--server.address={EVERY_NETWORK if address == EVERY_NETWORK else hosts[0]}",
            f"--browser.serverAddress={hosts[0]}",
            *(f"--server.allowedHosts={host}" for host in hosts),
            "--server.headless=true",
            "--logger.hideWelcomeMessage=true",
        ]
        note(
            f"The facilitator's link, to keep off the projector:\n\n  {site}/workshop?key={facilitator_key(new_key)}\n"
        )
    streamlit(["run", str(shipped("app") / "main.py"), *options], prog_name="streamlit")


def _hosts(address: str | None) -> list[str]:
    """What browsers may call this dashboard. The facilitator's link carries the first."""
    from nile.workshop.sharing import EVERY_NETWORK, check_address, room_addresses

    if address is not None and address != EVERY_NETWORK:
        check_address(address)
        return [address]
    first, *others = room_addresses()
    if others:
        note(f"If phones cannot reach {first}, try --address with one of: {', '.join(others)}")
    return [first, *others] if address == EVERY_NETWORK else [first]


def _encryption(hosts: list[str], site: str, certificate: Path | None, key: Path | None) -> list[str]:
    """Streamlit's options for HTTPS."""
    from nile.workshop.certificates import Authority, check_certificate, made_certificate
    from nile.workshop.sharing import MADE_CERTIFICATE

    if certificate and key:
        check_certificate(certificate, key, hosts[0])
    else:
        certificate = key = made_certificate(*hosts)
        os.environ[MADE_CERTIFICATE] = str(certificate)
        note(f"Browsers warn until they trust this dashboard's certificate. The steps:\n\n  {site}/certificate\n")
        note(f"Its SHA-256 fingerprint:\n\n  {Authority.of(certificate).fingerprint}\n")
    return [f"--server.sslCertFile={certificate}", f"--server.sslKeyFile={key}"]
