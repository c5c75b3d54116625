"""What a project knows of its model, for commands that show photos."""

from collections import Counter
from dataclasses import dataclass

from tellapart.models.model import Model
from tellapart.photos.names import name_key
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project, open_project
from tellapart.project.ledger import known_sides, renaming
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
    return {content for content, side in known_sides(project.database).items() if side == "test"}


def other_names(model: Model, progress: Progress) -> dict[str, str]:
    """The model's class for each `name_key` that a rename in the studio has tied to it."""
    if not is_project(model.path.parent):
        return {}
    with open_project(model.path.parent, progress) as project:
        if not (number := project.number_of(model.path)):
            return {}
        renames, later = project.ledger.renames(), project.ledger.renames_since(number)
    # As `train` read the source's labels. A later name must stand for one class alone.
    learned = renaming((old for old, _, _ in renames), renames[: len(renames) - len(later)])
    today = renaming(model.classes, later)
    uses = Counter(today.values())
    names = {now: label for label, now in today.items() if uses[now] == 1 and now not in model.classes}
    names |= {given: label for given, label in learned.items() if label in model.classes}
    return {name_key(name): label for name, label in names.items()}
