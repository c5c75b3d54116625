"""How a batch stands: what is still to ask, how often its accepted answers are wrong, and its table."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from tellapart.errors import DataError
from tellapart.learning.intervals import Dependence, rate
from tellapart.photos.names import quoted
from tellapart.project.ledger import Answer, Batch
from tellapart.project.lottery import drawn
from tellapart.records.predictions import TAG_SEPARATOR
from tellapart.records.scores import Rate
from tellapart.records.tabular import Row
from tellapart.records.text import printable
from tellapart.wording import counted, rate_text
from tellapart.workflows.collecting import Listed
from tellapart.workflows.studio.standing import Standing
from tellapart.workflows.studio.views import BatchView

COLUMNS = ("path", "label", "probability", "status", "confirmed", "reason")

_SAMPLE_SIZE = 30


class Check:
    """A batch's random sample of accepted photos. Sealed ones are no part of it: the model chose these."""

    def __init__(self, standing: Standing, batch: Batch) -> None:
        members, photos = standing.history.members[batch.number], standing.catalogue.photos
        self.rows = [row for row, _ in members]
        doubts = standing.history.doubt_order
        self.doubted: list[int] = doubts[standing.askable[doubts] & np.isin(doubts, self.rows)].tolist()

        eligible = standing.history.training & standing.catalogue.present & ~standing.passed
        accepted = {
            photos[row].content: (row, answer)
            for row, answer in members
            if answer and answer.status == "accepted" and eligible[row]
        }
        decided = {content for content, (row, _) in accepted.items() if not standing.open[row]}
        self.wrong = [_is_wrong(standing, batch, *accepted[content]) for content in drawn(accepted, decided)]
        self.unchecked = [row for row, _ in accepted.values() if standing.open[row]]
        self.due = [row for row, _ in list(accepted.values())[:_SAMPLE_SIZE] if standing.open[row]]
        self.questions = len(self.doubted) + len(self.due)

    @property
    def errors(self) -> Rate | None:
        if not self.wrong:
            return None
        # Each was drawn from the batch by itself, so for this batch's own rate their groups do not matter.
        return rate(np.array(self.wrong), Dependence.none(len(self.wrong)))


def batch_numbered(standing: Standing, number: int | str) -> Batch:
    for batch in standing.history.batches:
        if str(batch.number) == str(number):
            return batch
    raise DataError("This project has no such batch: reload the page.")


def batch_view(standing: Standing, batch: Batch) -> BatchView:
    check, members = Check(standing, batch), standing.history.members[batch.number]
    decided = standing.labelled | standing.excluded
    counts = Counter(
        "decided" if decided[row] else said.status if said else "unsorted" for row, said in members
    )
    counts["unreadable"] += len(batch.skipped)
    sealed, doubts = standing.history.sealed & standing.open, standing.history.doubts
    errors, sentence = check.errors, None
    said = {label for _, answer in members if answer for label in answer.labels}
    if lost := sorted(set(standing.called_now(tuple(said), batch.sorted_by)) - set(standing.classes)):
        errors = None  # As after a rename is undone: right answers would count as wrong.
        sentence = (
            f"Run {batch.sorted_by} answered {quoted(lost)}, which the project no longer has. For an "
            "error rate, retrain and sort again."
        )
    elif errors:
        sentence = (
            f"In a random sample of {counted(errors.photos, 'accepted photo')}, the model got "
            f"{sum(check.wrong) or 'none'} wrong. So the error rate of this batch's accepted "
            f"answers is {rate_text(errors)}."
        )
    return BatchView(
        number=batch.number,
        folder=printable(str(batch.root)),
        added_on=batch.added_at.astimezone().date().isoformat(),
        photos=counts.total(),
        sorted_by=batch.sorted_by,
        counts=dict(counts),
        questions=check.questions,
        unchecked=len(check.unchecked),
        withheld=sum(row in doubts for row, _ in members if sealed[row]),
        errors=errors,
        sentence=sentence,
    )


def batch_rows(standing: Standing, batch: Batch) -> Iterator[Row]:
    """One for each file. A person's label takes the place of the model's."""
    photos, listed = (
        standing.catalogue.photos,
        standing.catalogue.holdings.in_folders.get(batch.root, Listed()),
    )
    members = {photos[row].content: (row, answer) for row, answer in standing.history.members[batch.number]}
    for sample, content in zip(listed.samples, listed.hashes, strict=True):
        if content in members:
            yield {"path": sample.path} | _cells(standing, batch, *members[content])
    for content in sorted(members.keys() - set(listed.hashes)):
        row, answer = members[content]
        reason = None if standing.catalogue.present[row] else "it has gone missing"
        yield {"path": photos[row].sample.path, "reason": reason} | _cells(standing, batch, row, answer)
    for skipped in batch.skipped:
        yield {"path": skipped.path, "status": "unreadable", "confirmed": "no", "reason": skipped.reason}


def _cells(standing: Standing, batch: Batch, row: int, answer: Answer | None) -> Row:
    if standing.excluded[row]:
        return {"status": "excluded", "confirmed": "yes"}
    if (labels := standing.labels[row]) is not None:
        return {"label": TAG_SEPARATOR.join(labels), "status": "labelled", "confirmed": "yes"}
    if answer is None:
        return {"status": "unsorted", "confirmed": "no"}
    label = TAG_SEPARATOR.join(standing.called_now(answer.labels, batch.sorted_by))
    return {"label": label, "probability": answer.probability, "status": answer.status, "confirmed": "no"}


def _is_wrong(standing: Standing, batch: Batch, row: int, answer: Answer) -> bool:
    """Accepting a photo that a person excludes is an error too."""
    said = standing.called_now(answer.labels, batch.sorted_by)
    return bool(standing.excluded[row]) or set(said) != set(standing.labels[row] or ())
