"""The studio as an ASGI app: its page, and who may use it."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tellapart import pages
from tellapart.web.guards import BodyLimit, LocalOnly, new_app, refusal, same_token
from tellapart.web.studio import downloads, routes
from tellapart.workflows.studio.session import Studio
from tellapart.workflows.studio.standing import UnknownPhotoError

_STATIC = Path(__file__).parent / "static"
_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cache-Control": "no-store",
}


def studio_app(studio: Studio, token: str) -> FastAPI:
    app = new_app(openapi_url=None)
    app.state.studio = studio
    app.add_exception_handler(UnknownPhotoError, _not_found)
    app.include_router(routes.router, prefix="/api")
    app.include_router(downloads.router)

    @app.get("/")
    def page() -> Response:
        return HTMLResponse(
            (_STATIC / "index.html").read_bytes(), headers={"Content-Security-Policy": _POLICY}
        )

    @app.get("/static/page.css")
    def shared_styles() -> Response:
        return FileResponse(Path(pages.__file__).parent / "static" / "page.css", media_type="text/css")

    mimetypes.add_type("text/javascript", ".js")  # Windows's registry may call it text/plain.
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(BodyLimit, limit_mb=8)
    app.add_middleware(_TokenOnly, token=token)
    app.add_middleware(LocalOnly)
    return app


async def _not_found(_: Request, error: Exception) -> Response:
    return refusal(404, str(error))


class _TokenOnly:
    """Everything but the page's own code needs the token, in the address.

    A cookie would be sent to every other server on this machine, whatever its port.
    """

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "http" and not self._may_pass(HTTPConnection(scope)):
            reason = "Open the whole address that `tellapart studio` printed, with its token."
            await refusal(403, reason)(scope, receive, with_headers)
        else:
            await self._app(scope, receive, with_headers)

    def _may_pass(self, request: HTTPConnection) -> bool:
        is_code = request.scope["path"].startswith("/static/")
        return is_code or same_token(request.query_params.get("token"), self._token)
