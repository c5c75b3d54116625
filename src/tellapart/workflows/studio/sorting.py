"""The project's model answers for the photos of a batch that nobody has decided."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tellapart.errors import ProjectError
from tellapart.learning.blocks import chunks
from tellapart.models.answering import prediction_from
from tellapart.models.file_head import FileHead
from tellapart.models.model import Model
from tellapart.project.folder import Project
from tellapart.project.ledger import Answer
from tellapart.records.predictions import Prediction
from tellapart.records.progress import Progress
from tellapart.workflows.loading import load
from tellapart.workflows.studio.catalogue import Catalogue


def sort_batch(project: Project, catalogue: Catalogue, number: int, progress: Progress) -> None:
    """Earlier answers are dropped, and with them the sample that checked them: the model may know it now."""
    run = project.chosen_number()
    if run is None:
        raise ProjectError("There is no model to sort with yet: train one first.")
    batch = next(batch for batch in project.ledger.batches() if batch.number == number)
    arrivals = [arrival for arrival in project.ledger.arrivals() if arrival.batch == number]
    decided = {c for c, label in project.ledger.labels().items() if label.exclude or label.labels is not None}
    waiting = catalogue.holdings.outside_source.keys() - decided
    contents = [arrival.content for arrival in arrivals if arrival.content in waiting]

    progress("Sorting", 0, len(contents))
    answers = {}
    for content, said in zip(contents, _predictions(load(project.folder), catalogue, contents), strict=True):
        if said.probability is not None:
            answers[content] = Answer(said.labels, said.probability, said.status)
        progress("Sorting", len(answers), len(contents))
    project.ledger.put_batch(
        replace(batch, sorted_by=run), (a._replace(answer=answers.get(a.content)) for a in arrivals)
    )
    project.database.commit()


def _predictions(model: Model, catalogue: Catalogue, contents: Sequence[str]) -> Iterator[Prediction]:
    """Where the model's features are the studio's own, the photos need not be read again."""
    metadata, examined = model.metadata, catalogue.examined
    row_of = {content: row for row, content in enumerate(examined.hashes)}
    if metadata.framing != examined.recipe or not row_of.keys() >= set(contents):
        yield from model.stream([catalogue.holdings.outside_source[content] for content in contents])
        return
    head = FileHead(model.file, holds_examples=metadata.holds_examples)
    for chunk in chunks(len(contents)):
        outputs = head.run(examined.features.subset(np.array([row_of[c] for c in contents[chunk]])))
        for probabilities, status in zip(outputs.probabilities, outputs.statuses, strict=True):
            yield prediction_from(probabilities, int(status), metadata, path=None, top=1)
