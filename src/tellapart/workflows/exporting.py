"""`export`: a model as a web page, and a picture with which a port can test itself."""

from pathlib import Path

import msgspec

from tellapart.errors import SettingError
from tellapart.explaining.agreement import check_framing
from tellapart.explaining.tracing import open_tracer, with_heatmap
from tellapart.models.model import Model
from tellapart.models.port_check import MARK, port_check
from tellapart.networks.layout import PIXELS
from tellapart.pages.answers import whole_photo_notes
from tellapart.pages.classifier import classifier_page
from tellapart.pages.embedding import check_fits
from tellapart.records.exports import Expected, Export
from tellapart.records.text import printable
from tellapart.storage import write_whole
from tellapart.wording import listed
from tellapart.workflows.loading import as_model
from tellapart.workflows.outputs import check_output, check_page_name
from tellapart.workflows.settings import PathLike

_PICTURE, _ANSWER = "check.png", "check.json"
_MARK_WITHIN_BYTES = 200
_HEAVY_BYTES = 100e6


def export(model: PathLike | Model, *, web: PathLike | None = None, check: PathLike | None = None) -> Export:
    """Write `web`, one page that labels photos in a browser with no network, or `check`, a folder with
    a drawn picture and the model's outputs for it, or both."""
    if web is None and check is None:
        raise SettingError(
            "Say what to export: --web page.html, or --check DIR. The model itself is already one file."
        )
    page, folder = (None if path is None else Path(path) for path in (web, check))
    if page:
        check_output(page, page=True)
        check_page_name(page, "--web")
    if folder:
        _check_folder(folder)
    loaded = as_model(model)
    if page:
        _check_for_a_page(loaded)

    picture, expected = port_check(loaded)
    contents, notes = {}, list(export_notes(loaded))
    if page:
        contents[page] = _page(loaded, picture, expected, notes)
    if folder:
        contents[folder / _PICTURE] = picture
        contents[folder / _ANSWER] = msgspec.json.format(msgspec.json.encode(expected), indent=2) + b"\n"
        if unnoticed := expected.unnoticed():
            notes.append(f"This model gives the check picture the same answer with {listed(unnoticed)}.")
    for path, content in contents.items():
        write_whole(path, content)
    return Export(
        web=printable(str(page)) if page else None,
        page_bytes=len(contents[page]) if page else None,
        check=printable(str(folder)) if folder else None,
        files=tuple(printable(str(path)) for path in contents),
        notes=tuple(notes),
    )


def export_notes(model: Model) -> tuple[str, ...]:
    """What to know before handing the model file to someone else."""
    if not model.metadata.holds_examples:
        return ()
    held = "a small copy" if _holds_pictures(model) else "the features and label"
    return (f"This nearest-neighbour model holds {held} of every training photo, for anyone who has it.",)


def _page(model: Model, picture: bytes, expected: Expected, notes: list[str]) -> bytes:
    file, method = model.file, None
    if tracer := open_tracer(file, model.metadata):
        method = tracer.method
        del tracer  # It holds a copy of the network.
        file = with_heatmap(file, model.metadata)
    else:
        notes.append("The page shows no heatmap, since this model's takes too long for a browser.")
    notes += whole_photo_notes(model.metadata)
    if len(file) > _HEAVY_BYTES:
        notes.append("A browser needs about eight times this model's size in memory, which a phone may lack.")
    return classifier_page(file, model.metadata, method, picture, expected)


def _holds_pictures(model: Model) -> bool:
    return model.metadata.holds_examples and model.metadata.framing.views[0].network == PIXELS


def _check_for_a_page(model: Model) -> None:
    if _holds_pictures(model):
        raise SettingError(
            "This nearest-neighbour model holds a small copy of every training photo, and a page never "
            "holds those: export another model, or use `tellapart serve`."
        )
    check_fits(len(model.file))
    check_framing(model)


def _check_folder(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise SettingError(f"'{folder}' is a file: give --check a folder.")
    taken = [path for path in (folder / _PICTURE, folder / _ANSWER) if path.exists()]
    if taken and not _is_check_picture(folder / _PICTURE):
        raise SettingError(f"Will not write over '{taken[0]}': give --check another folder.")


def _is_check_picture(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(_MARK_WITHIN_BYTES)
