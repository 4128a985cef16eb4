"""Under which addresses a server is reached: for invitation links, and to tell its own pages from foreign ones."""

import ipaddress
import socket
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlsplit

import psutil

from tricklab.simulator import InvalidInput
from tricklab.simulator.support.errors import quoted

_HOME_DOMAINS = (".local", ".localhost", ".lan", ".home", ".home.arpa", ".internal", ".fritz.box")


def _as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _host_of(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    """Tell whether a host's name or address means this computer alone."""
    return host == "localhost" or ((address := _as_ip(host)) is not None and address.is_loopback)


def url_of(host: str, port: int) -> str:
    """Return the address to open for a host and a port."""
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def checked_url(url: str) -> str:
    """Return a user's public address as a browser sends it for an origin."""
    if (
        not url.lower().startswith(("http://", "https://"))
        or not _host_of(url)
        or any(x.strip("/") for x in urlsplit(url)[2:])
    ):
        raise InvalidInput(f"--url must be like https://cards.example.org, without a path, not {quoted(url)}")
    url = url.lower().rstrip("/")
    return url.removesuffix(":443" if url.startswith("https") else ":80")


def network_url(host: str, port: int) -> str | None:
    """Return the address at which other devices reach a server that listens on `host`, or None if they can't."""
    if (address := _as_ip(host)) is None or not address.is_unspecified:
        return None if is_loopback(host) else url_of(host, port)
    running = {name for name, facts in psutil.net_if_stats().items() if facts.isup}
    own = (x for name, addresses in psutil.net_if_addrs().items() if name in running for x in addresses)
    found = [x.address for x in own if x.family == socket.AF_INET and not is_loopback(x.address)]
    # A home network is likelier than the bridges that containers add. Windows and macOS give an adapter that has no
    # network an address in 169.254.
    found.sort(key=lambda address: (not address.startswith("192.168."), address.startswith("169.254.")))
    return url_of(found[0], port) if found else None


class Addresses(NamedTuple):
    """What a server knows of its own addresses."""

    public: str | None = None  # as the operator has given it
    network: str | None = None  # if it listens on one
    for_friends: str = ""  # the command that would make it listen on one

    def is_foreign(self, headers: Mapping[str, str]) -> bool:
        """Tell whether a request comes from another site's page. One without an Origin is an app's.

        A public name counts only if it is the operator's: any site can point its own name at this computer.
        """
        if (origin := headers.get("origin", "").lower()) == self.public or "origin" not in headers:
            return False
        host = _host_of(origin)
        is_private = _as_ip(host) is not None or "." not in host or host.endswith(_HOME_DOMAINS)
        return not host or not is_private or origin.partition("://")[2] != headers.get("host", "").lower()

    def invitation(self, scheme: str, host: str, path: str) -> tuple[str, bool]:
        """Return the link to give others, for a request to `host`, and whether it works only on this computer."""
        own = f"{'https' if scheme in ('https', 'wss') else 'http'}://{host}"
        base = self.public or (self.network if is_loopback(_host_of(own)) else None) or own
        return base + path, is_loopback(_host_of(base))
