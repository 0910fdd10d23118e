"""Protection against server-side request forgery: connect to public addresses only.

Suppliers choose the URLs. The check is made where the socket is opened, on the very
address that is connected to, so neither a redirect nor a changing DNS answer gets round it.
"""

import ipaddress
import socket
from collections.abc import Collection, Iterable

import httpcore

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class PrivateAddress(Exception):
    """The host, which is the exception's argument, has a private address."""


def is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def checked_addresses(host: str, port: int, allowed_hosts: Collection[str]) -> list[str]:
    """Return the addresses to dial for a host, or raise PrivateAddress."""
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    addresses = [str(entry[4][0]) for entry in found]
    names = {host.lower(), f"{host.lower()}:{port}"}
    if names.isdisjoint(map(str.lower, allowed_hosts)) and not all(map(is_public, addresses)):
        raise PrivateAddress(host)
    return addresses


class PublicNetwork(httpcore.SyncBackend):
    def __init__(self, allowed_hosts: Collection[str]) -> None:
        self._allowed = allowed_hosts

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[httpcore.SOCKET_OPTION] | None = None,
    ) -> httpcore.NetworkStream:
        *others, last = checked_addresses(host, port, self._allowed)
        for address in others:
            try:
                return super().connect_tcp(address, port, timeout, local_address, socket_options)
            except (httpcore.ConnectError, httpcore.ConnectTimeout):
                continue
        return super().connect_tcp(last, port, timeout, local_address, socket_options)
