"""The address that goes in a QR code. On a phone, a loopback address means the phone itself."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr
from flask import current_app, request

from kesheng.web.context import settings

_VIRTUAL_ADAPTER = re.compile(
    r"(?i)docker|^br-|veth|virbr|vmnet|vmware|virtual|^u?tun|^tap|^wg|vpn"
)


def reachable_host(listening_on: str) -> str | None:
    """Return the machine's address that a classroom's network is likeliest to reach."""
    if not ip_address(listening_on).is_unspecified:
        return listening_on if is_reachable(listening_on) else None
    adapters = sorted(
        ifaddr.get_adapters(), key=lambda adapter: bool(_VIRTUAL_ADAPTER.search(adapter.nice_name))
    )
    hosts = (str(address.ip) for adapter in adapters for address in adapter.ips if address.is_IPv4)
    return next(filter(is_reachable, hosts), None)


def is_reachable(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return "." in host and not host.endswith(".localhost")  # phones know no bare PC names
    return not (address.is_loopback or address.is_unspecified or address.is_link_local)


def url_of(scheme: str, host: str, port: int) -> str:
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def url_for_phones() -> str | None:
    """Return the setting, else the address by which this browser came, else the server's guess."""
    urls = settings().public_url, request.host_url, current_app.config["NETWORK_URL"]
    reachable = (url for url in urls if url and is_reachable(urlsplit(url).hostname or ""))
    return next((url.rstrip("/") for url in reachable), None)
