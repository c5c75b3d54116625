"""Who is let in, and how many at once. Both are settled before any of the body is read."""

import os
from pathlib import Path

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tellapart.errors import SettingError
from tellapart.web.guards import refusal, same_token
from tellapart.web.listening import is_loopback

OPEN_PATHS = ("/", "/docs", "/openapi.json", "/health")
"""They say nothing of the model."""

_TOKEN_LENGTHS = range(16, 1025)
_MAKE_ONE = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'
_BUSY = "The service is busy: try again in a moment."
_RETRY = {"Retry-After": "1"}


def token_for(host: str, token_file: Path | None) -> str | None:
    """From the file or the environment. On a command line, other users of the machine could see it."""
    token = _first_line(token_file) if token_file else os.environ.get("TELLAPART_TOKEN")
    if token is None:
        if is_loopback(host):
            return None
        raise SettingError(
            f"Other machines can reach '{host}', so it needs a token: set TELLAPART_TOKEN, "
            f"or give --token-file. {_MAKE_ONE}"
        )
    token = token.strip()
    if len(token) not in _TOKEN_LENGTHS or not all("!" <= letter <= "~" for letter in token):
        raise SettingError(
            f"A token is {_TOKEN_LENGTHS[0]} to {_TOKEN_LENGTHS[-1]:,} ASCII letters, digits or signs, "
            f"with no spaces. {_MAKE_ONE}"
        )
    return token


def _first_line(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.readline(2 * _TOKEN_LENGTHS.stop)
    except OSError as error:
        raise SettingError(
            f"Cannot read the token in '{path}' ({str(error.strerror).lower()}): check the path."
        ) from error


class RequireToken:
    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in OPEN_PATHS or self._bears_it(Headers(scope=scope)):
            await self._app(scope, receive, send)
        else:
            detail = "Send the service's token in a header, as 'Authorization: Bearer TOKEN'."
            await refusal(401, detail, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _bears_it(self, headers: Headers) -> bool:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and same_token(given.strip(), self._token)


class Queue:
    """503 once too many uploads, or too many of their bytes, are arriving, waiting or being answered."""

    def __init__(self, app: ASGIApp, requests: int, megabytes: int) -> None:
        self._app, self._places, self._room_bytes = app, requests, megabytes * 2**20

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST":
            await self._app(scope, receive, send)
        elif self._places:
            await self._hold_a_place(scope, receive, send)
        else:
            await refusal(503, _BUSY, _RETRY)(scope, receive, send)

    async def _hold_a_place(self, scope: Scope, receive: Receive, send: Send) -> None:
        held_bytes = 0

        async def counted() -> Message:
            nonlocal held_bytes
            message = await receive()
            arrived = len(message.get("body", b""))
            if arrived > self._room_bytes:
                raise HTTPException(503, _BUSY, _RETRY)
            held_bytes += arrived
            self._room_bytes -= arrived
            return message

        self._places -= 1
        try:
            await self._app(scope, counted, send)
        finally:
            self._places += 1
            self._room_bytes += held_bytes
