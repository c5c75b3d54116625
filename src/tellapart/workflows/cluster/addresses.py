"""What `--ray` may be given. Nothing heavy is imported, so that the command line can ask."""

import re
from importlib.util import find_spec

from tellapart.errors import SettingError

LOCAL = "local"
AUTO = "auto"

_HOST_AND_PORT = re.compile(r"\[?([\w.:-]+?)\]?:(\d{1,5})")


def host_and_port(address: str) -> tuple[str, int] | None:
    parts = _HOST_AND_PORT.fullmatch(address)
    return (parts[1], int(parts[2])) if parts else None


def looks_like_an_address(word: str) -> bool:
    return word in (LOCAL, AUTO) or "://" in word or host_and_port(word) is not None


def address_of(ray: bool | str | None) -> str | None:
    """From the `ray` option, checked before any work starts. None for no Ray."""
    if ray is None or ray is False:
        return None
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise SettingError(
            '--ray needs the ray extra: run `pip install ".[ray]"` in your clone of tellapart.'
        )
    address = LOCAL if ray is True else ray
    place = host_and_port(address)
    if address not in (LOCAL, AUTO) and not (place and 1024 <= place[1] <= 65535):
        raise SettingError(
            f"--ray is '{address}': give the HOST:PORT that `ray start --head` printed, 'auto' for the "
            "cluster that this machine belongs to, or nothing to start one here."
        )
    return address
