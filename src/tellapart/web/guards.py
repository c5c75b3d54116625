"""What every request must pass, and how a refusal is worded: as JSON, `{"detail": "a sentence"}`."""

import asyncio
import hmac
from typing import Any
from urllib.parse import urlsplit

import msgspec
from fastapi import FastAPI, Response
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tellapart.errors import ModelError, ProjectError, StorageError, TellapartError, WeightsError
from tellapart.records.text import printable
from tellapart.web.listening import is_loopback

_STATUS_OF = {ProjectError: 409, ModelError: 409, WeightsError: 409, StorageError: 507}
_GRACE_S = 10.0
_SLOWEST_BYTES_PER_S = 50_000


def new_app(**options: Any) -> FastAPI:
    """An app that sends nothing anywhere, and words a `TellapartError` as a refusal."""
    app = FastAPI(
        # FastAPI's own pages load their scripts from a CDN, and it obeys OTEL_* variables.
        docs_url=None,
        redoc_url=None,
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
        **options,
    )
    app.add_exception_handler(TellapartError, _explain_error)
    return app


def json_of(record: object) -> Response:
    return Response(msgspec.json.encode(record), media_type="application/json")


def refusal(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": printable(detail)}, status, headers)


async def _explain_error(_: Request, error: Exception) -> JSONResponse:
    status = next((status for kind, status in _STATUS_OF.items() if isinstance(error, kind)), 422)
    return refusal(status, str(error))


def same_token(given: str | None, token: str) -> bool:
    """In a time that does not tell how much of it was right."""
    return hmac.compare_digest(printable(given or "").encode(), token.encode())


class LocalOnly:
    """Keeps other sites' pages, open in the user's browser, from using a server on loopback.

    Such a page either sends its own Origin, or has pointed its own name at us and sends that as Host.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and (reason := _why_foreign(Headers(scope=scope))):
            await refusal(403, reason)(scope, receive, send)
        else:
            await self._app(scope, receive, send)


def _why_foreign(headers: Headers) -> str | None:
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        return "This server answers only to the names localhost and 127.0.0.1."
    # An <img> or <script> sends no Origin. A link that the user follows is no threat.
    embedded = headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and (
        headers.get("sec-fetch-dest") != "document"
    )
    if embedded or headers.get("origin", f"http://{host}") != f"http://{host}":
        return "This server does not answer pages from other sites."
    return None


class BodyLimit:
    """413 as soon as a body is known to be too long, and 408 if it stalls or trickles in."""

    def __init__(self, app: ASGIApp, limit_mb: int, grace_s: float = _GRACE_S) -> None:
        self._app, self._limit_bytes, self._grace_s = app, limit_mb * 2**20, grace_s
        self._too_long = f"The request is over {limit_mb:,} MB: send fewer or smaller photos at a time."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif int(Headers(scope=scope).get("content-length", 0)) > self._limit_bytes:
            await refusal(413, self._too_long)(scope, receive, send)
        else:
            await self._app(scope, self._metered(receive), send)

    def _metered(self, receive: Receive) -> Receive:
        size, patience_s, whole = 0, self._grace_s, False
        clock = asyncio.get_running_loop().time

        async def metered() -> Message:
            nonlocal size, patience_s, whole
            if whole:  # A streamed answer waits here for as long as its reader stays.
                return await receive()
            asked_at = clock()
            try:
                async with asyncio.timeout(patience_s):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(
                    408, "The request came too slowly: send it again.", {"Connection": "close"}
                ) from None
            arrived, whole = len(message.get("body", b"")), not message.get("more_body")
            size += arrived
            if size > self._limit_bytes:
                raise HTTPException(413, self._too_long)
            earned_s = arrived / _SLOWEST_BYTES_PER_S - (clock() - asked_at)
            patience_s = min(patience_s + earned_s, self._grace_s)
            return message

        return metered
