"""What a project knows of its model, for commands that show photos."""

from dataclasses import dataclass

from tellapart.models.model import Model
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project, open_project
from tellapart.project.stored import StoredSample
from tellapart.records.progress import Progress
from tellapart.records.runs import AnyRun

SEALED_WARNING = "This is a sealed test photo. Acting on what you see would flatter the test's score."


@dataclass(frozen=True)
class Behind:
    run: AnyRun
    training: list[StoredSample]
    sealed: set[str]
    """Content hashes."""


def training_behind(model: Model, progress: Progress) -> Behind | None:
    """None for a model that no project's run wrote."""
    if not is_project(model.path.parent):
        return None
    with open_project(model.path.parent, progress) as project:
        number, database = project.number_of(model.path), project.database
        if not number:
            return None
        training = [stored for stored in database.samples(number) if stored.side == "train"]
        # A final run learned from the sealed ones too.
        sealed = sealed_contents(project) - {stored.content for stored in training}
        return Behind(database.run(number), training, sealed)


def sealed_contents(project: Project) -> set[str]:
    """With those that the studio sealed as they arrived, which no run may have met yet."""
    sides = project.ledger.sides() | project.database.sides()
    return {content for content, side in sides.items() if side == "test"}
