"""Running each chapter's snippet on this project, and writing it out so that it runs by itself."""

import inspect
import io
import textwrap
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

from tellapart.pages.tour.contents import Contents, Role, Snippet, lead_of
from tellapart.photos.reading import decode
from tellapart.records.progress import Progress
from tellapart.records.samples import Sample
from tellapart.workflows.touring import snippets

_DIGITS = 5


@dataclass(frozen=True, kw_only=True)
class Places:
    """Where the things are that the snippets open."""

    project: Path
    models: Mapping[Role, Path]
    photo: Sample
    search_model: Path
    search_picture: Sample


def run_snippets(contents: Contents, places: Places, progress: Progress) -> dict[str, Snippet]:
    """The project must not be open, since they open it themselves."""
    runs, project, photo, first = contents.runs, _typed(places.project), places.photo, contents.followed[0]
    models = {role: _typed(path) for role, path in places.models.items()}
    networks = [models[role] for role in contents.anatomies]
    temperature, (window, stride) = contents.lead.temperature or 1, contents.searched.start
    calls: list[tuple[Callable[..., None], list[object]]] = [
        (snippets.data, [project, contents.own.number]),
        (snippets.numbers, [models[lead_of(runs)], photo]),
        (snippets.neighbours, [project, runs["colours"].number]),
        (
            snippets.meaning,
            [project, [run.number for run in (runs["pixels"], runs["linear"], contents.lead)]],
        ),
        (snippets.inside, [models["pretrained"], photo]),
        (
            snippets.probabilities,
            [[round(z * temperature, _DIGITS) for z in first.logits.tolist()], round(temperature, _DIGITS)],
        ),
        (snippets.choosing, [project, photo]),
        (snippets.looking, [networks, photo]),
        (snippets.cropping, [models["pretrained"], photo, first.label]),
        (snippets.searching, [_typed(places.search_model), places.search_picture, window, stride]),
        (snippets.mistakes, [project, contents.own.number]),
        (snippets.trying, [networks, photo]),
    ]
    shown = {}
    for done, (function, values) in enumerate(calls, 1):
        shown[function.__name__] = _shown(function, values, contents.own.settings.white_level)
        progress("Running the code samples", done, len(calls))
    return shown


def _shown(function: Callable[..., None], values: list[object], white_level: float | None) -> Snippet:
    """A user's text reaches the running code only as a value, and the shown code only through `repr`."""
    photos = [value for value in values if isinstance(value, Sample)]
    image = decode(photos[0], min_side_px=None, white_level=white_level).image if photos else None
    with redirect_stdout(io.StringIO()) as printed:
        function(*(image if isinstance(value, Sample) else value for value in values))

    body = textwrap.dedent(inspect.getsource(function).partition("\n")[2])
    imports, _, rest = body.rpartition("\n\n")
    assignments = [
        _reading(value, white_level) if isinstance(value, Sample) else f"{name} = {value!r}"
        for name, value in zip(inspect.signature(function).parameters, values, strict=True)
    ]
    if photos and photos[0].row is not None:
        imports += "\nfrom pathlib import Path\nfrom tellapart.photos.arrays import read_row"
    return Snippet(code="\n\n".join([imports, "\n".join(assignments), rest]), printed=printed.getvalue())


def _reading(sample: Sample, white_level: float | None) -> str:
    file = repr(_typed(sample.file))
    if sample.row is not None:
        left, top, right, bottom = sample.crop or (None,) * 4
        return f"photo = read_row(Path({file}), {sample.row})" + (
            f"[{top}:{bottom}, {left}:{right}]" if sample.crop else ""
        )
    level = f", white_level={white_level:g}" if white_level else ""
    return f"photo = tellapart.read_photo({file}{level})" + (f".crop({sample.crop})" if sample.crop else "")


def _typed(path: Path) -> str:
    """From the folder that the command ran in, where it can be, so that the page names no more than that."""
    here, whole = Path.cwd(), path.absolute()
    return (whole.relative_to(here) if whole.is_relative_to(here) else whole).as_posix()
