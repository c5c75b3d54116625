"""What the page asks and tells. Each change answers with the new state, once it is on disk."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Depends, Query, Request
from starlette.responses import Response

from tellapart.errors import DataError
from tellapart.project.ledger import Asked
from tellapart.web.guards import json_of
from tellapart.workflows.studio import lists
from tellapart.workflows.studio.batches import batch_view
from tellapart.workflows.studio.browsing import browse, typed_path
from tellapart.workflows.studio.deciding import Action
from tellapart.workflows.studio.intake import Offer
from tellapart.workflows.studio.questions import questions_of
from tellapart.workflows.studio.session import Studio

router = APIRouter()


async def _studio(request: Request) -> Studio:
    studio: Studio = request.app.state.studio
    return studio


Open = Annotated[Studio, Depends(_studio)]


@dataclass
class Decision:
    action: Action
    photos: dict[str, tuple[str, ...]]
    """Each id's labels."""
    asked: Asked = "hand"


@router.get("/state")
def state(studio: Open) -> Response:
    return json_of(studio.state())


@router.get("/photos")
def photos(studio: Open, name: str, start: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> Response:
    return json_of(lists.page_of(studio.desk.standing(), name, start))


@router.post("/cards")
def cards(studio: Open, ids: Annotated[list[str], Body(max_length=2000)]) -> Response:
    return json_of(lists.cards_by_id(studio.desk.standing(), ids))


@router.get("/photos/{photo_id}/look-alikes")
def look_alikes(studio: Open, photo_id: str) -> Response:
    standing = studio.desk.standing()
    return json_of(lists.look_alikes(standing, standing.row_of(photo_id)))


@router.get("/questions")
def questions(studio: Open, queue: str, held: Annotated[tuple[str, ...], Query()] = ()) -> Response:
    return json_of(questions_of(studio.desk.standing(), queue, held))


@router.post("/decisions")
def decide(studio: Open, decision: Decision) -> Response:
    studio.decide(decision.action, decision.photos, decision.asked)
    return state(studio)


@router.post("/undo")
def undo(studio: Open) -> Response:
    if (undone := studio.desk.undo()) is None:
        raise DataError("There is nothing to undo.")
    catalogue = studio.desk.standing().catalogue
    ids = [catalogue.ids[row] for content in undone.contents for row in catalogue.rows_of.get(content, ())]
    return json_of({"description": undone.description, "ids": ids, "state": studio.state()})


@router.post("/classes")
def add_class(studio: Open, name: Annotated[str, Body(embed=True)]) -> Response:
    studio.add_class(name)
    return state(studio)


@router.post("/renames")
def rename_class(studio: Open, old: Annotated[str, Body()], new: Annotated[str, Body()]) -> Response:
    studio.rename_class(old, new)
    return state(studio)


@router.get("/folders")
def folders(studio: Open, path: str = "") -> Response:
    return json_of(browse(path, studio.folder.parent))


@router.get("/batches")
def batches(studio: Open) -> Response:
    standing = studio.desk.standing()
    return json_of([batch_view(standing, batch) for batch in reversed(standing.history.batches)])


@router.post("/batches")
def add_batch(
    studio: Open, path: Annotated[str, Body()], labelled: Annotated[bool, Body()] = False
) -> Response:
    studio.add(Offer(typed_path(path), labelled))
    return state(studio)


@router.post("/batches/{number}/sort")
def sort(studio: Open, number: int) -> Response:
    studio.sort(number)
    return state(studio)


@router.post("/rescan")
def rescan(studio: Open) -> Response:
    studio.add(None)
    return state(studio)


@router.get("/model")
def model(studio: Open) -> Response:
    return json_of(studio.model())


@router.post("/train")
def train(studio: Open) -> Response:
    studio.retrain()
    return state(studio)


@router.post("/test")
def open_test(studio: Open) -> Response:
    studio.open_test()
    return state(studio)


@router.post("/cancel")
def cancel(studio: Open) -> Response:
    studio.jobs.cancel()
    return state(studio)
