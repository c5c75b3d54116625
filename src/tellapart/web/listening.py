"""Running an ASGI app on uvicorn, on a socket whose address is known before it starts."""

import errno
import ipaddress
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn
from starlette.types import ASGIApp

from tellapart.errors import SettingError

LOOPBACK = "127.0.0.1"

_HIGHEST_PORT = 65535
_GRACE_S = 5


def is_loopback(host: str) -> bool:
    """By its spelling alone, since any other name may resolve elsewhere tomorrow."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def listen(host: str = LOOPBACK, port: int = 0, *, or_any_port: bool = False) -> socket.socket:
    """Port 0 is any free one. With `or_any_port`, so is a port that is taken."""
    if not 0 <= port <= _HIGHEST_PORT:
        raise SettingError(f"--port is {port}: give 1 to {_HIGHEST_PORT}, or 0 for any free port.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # A TypeError is how a host that cannot be encoded is refused.
        if getattr(error, "errno", None) not in (errno.EADDRINUSE, errno.EACCES):
            raise SettingError(
                f"Cannot listen on '{host}': give --host one of this machine's own addresses."
            ) from error
        if or_any_port:
            return listen(host)
        raise SettingError(
            f"Port {port} is taken or reserved: give --port another, or 0 for any free port."
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """As in `http://127.0.0.1:8000`."""
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Serves until Ctrl-C. Requests made since `listen` wait, so the address may be given out first."""
    with listener, suppress(KeyboardInterrupt):
        _server(app).run([listener])


@contextmanager
def running(app: ASGIApp) -> Iterator[str]:
    """Serves on a thread and a free loopback port until the block ends. Gives the address."""
    server = _server(app)
    with listen() as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()


def _server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        ws="none",
        log_level="error",
        access_log=False,  # An address may hold a token.
        server_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=_GRACE_S,
    )
    return uvicorn.Server(config)
