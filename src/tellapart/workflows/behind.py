"""What a project knows of its model, for commands that show photos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from tellapart.auditing.copies import copies_by_pixels
from tellapart.errors import UnreadablePhotoError
from tellapart.models.inputs import InMemory, decode_for
from tellapart.models.model import Model
from tellapart.networks.runtime import in_streams
from tellapart.photos.facts import describe
from tellapart.photos.names import name_key
from tellapart.photos.reading import from_memory
from tellapart.photos.walking import is_project
from tellapart.project.folder import Project, open_project
from tellapart.project.ledger import known_sides, renaming
from tellapart.project.stored import StoredSample
from tellapart.records.framing import Recipe
from tellapart.records.progress import Progress
from tellapart.records.runs import AnyRun
from tellapart.records.samples import PhotoFacts, PhotoHeader, Sample

SEALED_WARNING = "This is a sealed test photo. Acting on what you see would flatter the test's score."


@dataclass(frozen=True)
class Behind:
    run: AnyRun
    training: list[StoredSample]
    sealed: set[str]
    """Content hashes."""
    likenesses: dict[str, PhotoFacts]
    """Of the sealed photos."""

    def are_sealed(self, photos: Sequence[Sample | InMemory], contents: Sequence[object]) -> list[bool]:
        """Copies count too. `contents` has the hash of each photo that has one."""
        sealed = [content in self.sealed for content in contents]
        known = self.sealed | {stored.content for stored in self.training}
        new = [row for row, content in enumerate(contents) if self.likenesses and content not in known]
        described = in_streams(partial(_facts_of, recipe=self.run.survey), [photos[row] for row in new])
        if facts := {row: found for row, found in zip(new, described, strict=True) if found}:
            everyone, names = (
                [*facts.values(), *self.likenesses.values()],
                [*map(str, facts), *self.likenesses],
            )
            copies = copies_by_pixels(everyone, names).tolist()
            of_sealed = set(copies[len(facts) :])
            for row, copy in zip(facts, copies, strict=False):
                sealed[row] = copy in of_sealed
        return sealed


def _facts_of(photo: Sample | InMemory, recipe: Recipe) -> PhotoFacts | None:
    if not isinstance(photo, Sample):
        image = from_memory(photo, white_level=recipe.white_level)
        return describe(image, PhotoHeader(width_px=image.width, height_px=image.height, format=""))
    try:
        decoded = decode_for(photo, recipe)
    except UnreadablePhotoError:
        return None
    return describe(decoded.image, decoded.header)


def training_behind(model: Model, progress: Progress) -> Behind | None:
    """None for a model that no project's run wrote."""
    if not is_project(model.path.parent):
        return None
    with open_project(model.path.parent, progress) as project:
        number, database = project.number_of(model.path), project.database
        if not number:
            return None
        training = database.training_samples(number)
        # A final run learned from the sealed ones too.
        sealed = sealed_contents(project) - {stored.content for stored in training}
        return Behind(database.run(number), training, sealed, database.facts(sealed))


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
