"""The facilitator's key, and this machine's address in the room."""

import ipaddress
import secrets
import socket

import psutil

from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically

SHARED = "NILE_SHARED"
"""Set in the environment of a dashboard that only links can enter."""

EVERY_NETWORK = "0.0.0.0"
"""An address to listen on, which no browser can open."""

MADE_CERTIFICATE = "NILE_MADE_CERTIFICATE"
"""Names the certificate's file in the environment of a dashboard that made its own."""


def facilitator_key(renew: bool = False) -> str:
    """It outlasts a restart, so that the facilitator's browser finds its way back."""
    path = home() / "facilitator.key"
    if renew or not path.exists():
        write_atomically(path, secrets.token_urlsafe(18).encode(), private=True)
    return read_bytes(path, 1).decode(errors="replace").strip()


def is_facilitator_key(key: str) -> bool:
    return bool(key) and secrets.compare_digest(key.encode(), facilitator_key().encode())


def check_address(address: str) -> None:
    """Links and the certificate carry this address, so it must be one that this machine has."""
    try:
        resolved = ipaddress.IPv4Address(socket.gethostbyname(address.encode("ascii").decode()))
    except (OSError, UnicodeError) as error:
        raise InputError(f"--address {address}: not an IPv4 address, or a host name that has one") from error
    if not resolved.is_loopback and resolved not in _own_addresses():
        raise InputError(f"--address {address}: {resolved} is not an address of this machine")


def _own_addresses() -> list[ipaddress.IPv4Address]:
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    return [
        ipaddress.IPv4Address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    ]


def room_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, the likeliest for a room's router first."""
    usable = [str(address) for address in _own_addresses() if not (address.is_loopback or address.is_link_local)]
    if not usable:
        raise InputError("this machine is on no network; join the room's, or leave out --share")
    return sorted(usable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))
