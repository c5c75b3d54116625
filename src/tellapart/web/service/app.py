"""The service's routes, and the guards around them."""

import logging
import re
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, File, Query, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, Response
from fastapi.security import HTTPBearer
from loky import cpu_count
from pydantic import Field

from tellapart.errors import SettingError, TellapartError
from tellapart.models.answering import TOP_SHOWN
from tellapart.models.model import Model
from tellapart.pages.service import service_page
from tellapart.photos.decoders import MAX_PIXELS
from tellapart.records.text import printable
from tellapart.web.guards import BodyLimit, LocalOnly, json_of, new_app, refusal
from tellapart.web.service import answers
from tellapart.web.service.admitting import Queue, RequireToken
from tellapart.web.service.answering import Answerer
from tellapart.web.service.uploads import Upload
from tellapart.wording import clipped
from tellapart.workflows.searching.running import asked_for

_BODY_MB = 64
_PHOTOS_A_REQUEST = 100
_QUEUED_MB = 512
_QUEUED_AT_LEAST = 64
_QUEUED_A_CORE = 4
_NAME_LENGTH = 300
_LARGEST_PX = 65_535
_OPTION = re.compile(r"(?<=\s)--(window|stride|threshold|exact)\b")

# A malformed form is the client's to hear of. With no handler at all, Python would print it here too.
logging.getLogger("python_multipart").addHandler(logging.NullHandler())

_REFUSALS = {
    400: "The form is malformed.",
    408: "The body came too slowly.",
    413: f"The body is over {_BODY_MB} MB.",
    422: "No photo could be read, or a parameter is wrong.",
    503: "The queue is full. Try again after the seconds in Retry-After.",
}


async def _uploads(
    photos: Annotated[
        list[UploadFile],
        File(min_length=1, max_length=_PHOTOS_A_REQUEST, description="One photo or several, as files."),
    ],
) -> list[Upload]:
    return [Upload(name=clipped(printable(p.filename or ""), _NAME_LENGTH), file=p.file) for p in photos]


Uploads = Annotated[list[Upload], Depends(_uploads)]


def create_app(
    model: Model, *, token: str | None = None, max_megapixels: float = 64, queued: int | None = None
) -> FastAPI:
    """Without a token, it answers only programs on this machine. `queued` is the most requests at once."""
    if not 0 < max_megapixels <= MAX_PIXELS / 1e6:
        raise SettingError(f"--max-megapixels is {max_megapixels:g}: give up to {MAX_PIXELS // 10**6}.")
    limits = answers.Limits(body_mb=_BODY_MB, photos=_PHOTOS_A_REQUEST, megapixels=max_megapixels)
    app = new_app(
        title="tellapart",
        version=version("tellapart"),
        description="Labels uploaded photos with one model. It reads no path or URL, and keeps no photo.",
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(
        _routes(Answerer(model, limits)),
        dependencies=[Depends(HTTPBearer(auto_error=False))] if token else [],  # Only so that it is listed.
        responses=_documented(
            {401: "The token is missing or wrong."} if token else {403: "It came from another site's page."}
        ),
    )
    _add_open_routes(app, needs_token=bool(token))
    _word_refusals(app, model)

    # The last one added is the first that a request meets.
    requests = queued or max(_QUEUED_AT_LEAST, _QUEUED_A_CORE * cpu_count())
    app.add_middleware(Queue, requests=requests, megabytes=_QUEUED_MB)
    app.add_middleware(BodyLimit, limit_mb=_BODY_MB)
    if token:
        app.add_middleware(RequireToken, token=token)
    else:
        app.add_middleware(LocalOnly)
    return app


def _routes(answerer: Answerer) -> APIRouter:
    router, refusals = APIRouter(), _documented(_REFUSALS)

    @router.post("/predict", response_model=answers.Predicted, responses=refusals)
    async def predict(
        request: Request,
        uploads: Uploads,
        top: Annotated[int, Query(ge=1, description="How many of the likeliest labels to list.")] = TOP_SHOWN,
    ) -> Response:
        """Labels each photo. Beside photos that can be read, one that cannot gets the status `unreadable`."""
        return json_of(await answerer.predict(request, uploads, top))

    @router.post("/explain", response_model=answers.Explained, responses=refusals)
    async def explain(
        request: Request,
        uploads: Uploads,
        label: Annotated[
            str | None, Query(max_length=1000, description="The label to map, if not the likeliest.")
        ] = None,
        overlay: Annotated[bool, Query(description="Also draw the heatmap on the photo.")] = False,
    ) -> Response:
        """Gives each photo's prediction, and a heatmap of where the model found its label."""
        return json_of(await answerer.explain(request, uploads, label, overlay))

    @router.post("/search", response_model=answers.Searched, responses=refusals)
    async def search(
        request: Request,
        uploads: Uploads,
        window: Annotated[
            list[Annotated[int, Field(ge=1, le=_LARGEST_PX)]] | None,
            Query(
                max_length=8, description="A window's side in pixels, if not the model's. Can be repeated."
            ),
        ] = None,
        stride: Annotated[
            int | None, Query(ge=1, le=_LARGEST_PX, description="Pixels between windows.")
        ] = None,
        threshold: Annotated[
            float | None, Query(gt=0, lt=1, description="The least probability, if not the model's.")
        ] = None,
        exact: Annotated[bool, Query(description="Classify every window by itself.")] = False,
    ) -> Response:
        """Finds and counts objects in each picture."""
        return json_of(await answerer.search(request, uploads, asked_for(window, stride), exact, threshold))

    @router.get("/model", response_model=answers.Described)
    async def model() -> Response:
        """Describes the model, and the service's limits."""
        return json_of(answerer.described)

    return router


def _add_open_routes(app: FastAPI, *, needs_token: bool) -> None:
    @app.get("/health")
    async def health() -> answers.Health:
        """Answers at once, however busy the service is. It needs no token."""
        return answers.Health(status="ok")

    page = service_page(app.openapi(), needs_token=needs_token)

    @app.get("/", include_in_schema=False)
    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(page, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


def _word_refusals(app: FastAPI, model: Model) -> None:
    @app.exception_handler(TellapartError)
    async def refused(_: Request, error: TellapartError) -> Response:
        return refusal(
            422, _OPTION.sub(r"the parameter '\1'", str(error).replace(str(model.path), "the model"))
        )

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        fault = error.errors()[0]
        if fault["loc"][0] == "query":
            return refusal(422, f"The parameter '{fault['loc'][1]}' is wrong: {fault['msg']}.")
        return refusal(
            422,
            f"Upload 1 to {_PHOTOS_A_REQUEST} files in the field 'photos' of a multipart form, "
            "as `curl -F photos=@a.jpg` does. A path or a URL is never read.",
        )


def _documented(refusals: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": answers.Refusal, "description": text} for status, text in refusals.items()}
