"""Pictures and files. A photo is named by its id in the project, never by a path."""

from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import APIRouter
from starlette.responses import HTMLResponse, Response, StreamingResponse

from tellapart.project.layout import MODEL, model_file_of
from tellapart.web.studio.routes import Open
from tellapart.workflows.exporting import export
from tellapart.workflows.studio.batches import COLUMNS, batch_numbered, batch_rows
from tellapart.workflows.studio.handing_over import clean_copy, csv_bytes, labels_table
from tellapart.workflows.studio.pictures import Size

router = APIRouter()


@router.get("/pictures/{photo_id}/{size}")
def picture(studio: Open, photo_id: str, size: Size) -> Response:
    jpeg = studio.pictures.jpeg(studio.desk.latest or studio.desk.standing(), photo_id, size)
    # An id stands for one picture for good, and the page puts the run in a heatmap's address.
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})


@router.get("/report")
def report(studio: Open) -> Response:
    return HTMLResponse(studio.report())


@router.get("/downloads/model")
def model(studio: Open) -> Response:
    # Read whole, since on Windows a run cannot replace a file that a slow download holds open.
    return _attached(model_file_of(studio.folder).read_bytes(), MODEL, "application/octet-stream")


@router.get("/downloads/page")
def web_page(studio: Open) -> Response:
    with TemporaryDirectory() as folder:
        export(studio.folder, web=(page := Path(folder, "classifier.html")))
        return _attached(page.read_bytes(), page.name, "application/octet-stream")


@router.get("/downloads/labels")
def labels(studio: Open) -> Response:
    return _attached(labels_table(studio.desk.standing()), "labels.csv", "text/csv")


@router.get("/downloads/batches/{number}")
def batch(studio: Open, number: int) -> Response:
    standing = studio.desk.standing()
    table = csv_bytes(COLUMNS, batch_rows(standing, batch_numbered(standing, number)))
    return _attached(table, f"batch-{number}.csv", "text/csv")


@router.get("/downloads/photos")
def photos(studio: Open) -> Response:
    return StreamingResponse(
        clean_copy(studio.desk.standing()), headers=_attachment("photos.zip"), media_type="application/zip"
    )


def _attached(content: bytes, name: str, media_type: str) -> Response:
    return Response(content, headers=_attachment(name), media_type=media_type)


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
