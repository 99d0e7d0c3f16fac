"""The facilitator's key, and this machine's address in the room."""

import ipaddress
import secrets
import socket

import psutil

from nile.errors import InputError
from nile.files import home, read_bytes, write_atomically

SHARED = "NILE_SHARED"
"""Set in the environment of a dashboard that only links can enter."""


def facilitator_key(renew: bool = False) -> str:
    """It outlasts a restart, so that the facilitator's browser finds its way back."""
    path = home() / "facilitator.key"
    if renew or not path.exists():
        write_atomically(path, secrets.token_urlsafe(18).encode(), private=True)
    return read_bytes(path, 1).decode(errors="replace").strip()


def is_facilitator_key(key: str) -> bool:
    return bool(key) and secrets.compare_digest(key.encode(), facilitator_key().encode())


def room_addresses() -> list[str]:
    """This machine's IPv4 addresses on its networks, the likeliest for a room's router first."""
    running = {name for name, state in psutil.net_if_stats().items() if state.isup}
    addresses = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in running and entry.family == socket.AF_INET
    ]
    usable = [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
    if not usable:
        raise InputError("this machine is on no network; join the room's, or leave out --share")
    return sorted(usable, key=lambda address: (not address.startswith("192.168."), not address.startswith("10.")))
