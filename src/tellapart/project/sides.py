"""Which photos train and which are sealed for the test. A photo never changes sides."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from tellapart.learning.partitions import firsts, join, repeats, with_untagged
from tellapart.learning.splits import (
    FEWEST_GROUPS_TO_TEST,
    FEWEST_PHOTOS_TO_TEST,
    can_spare_test_photos,
    choose_test_photos,
)
from tellapart.photos.names import quoted
from tellapart.project.grouping import find_groups
from tellapart.records.arrays import Ints, Mask
from tellapart.records.examined import Examined
from tellapart.records.groups import Grouping
from tellapart.records.runs import Settings
from tellapart.records.samples import Side

# The source's own split outranks a rule that only guesses, such as a camera's day.
_CERTAIN_LINKS = ("given", "copies")
# A test set that has fallen behind catches up a little with each batch, not all at once.
_CATCHING_UP = 1.5


@dataclass(frozen=True, kw_only=True)
class Sides:
    train: Mask
    test: Mask
    """Photos in neither are left out."""
    sealed: Mask
    """Test photos, with those of them that are left out of this run."""
    notes: tuple[str, ...]

    def subset(self, kept: Mask) -> "Sides":
        return replace(self, train=self.train[kept], test=self.test[kept], sealed=self.sealed[kept])


def assign_sides(
    photos: Examined,
    truth: Mask,
    classes: Sequence[str],
    copies: Ints,
    remembered: Sequence[Side | None],
    settings: Settings,
) -> Sides:
    """With no `classes`, the photos have no labels yet, and a share of them all is sealed."""
    was_train, was_test = (np.array([side == name for side in remembered]) for name in ("train", "test"))
    was_train |= ~was_test & np.array([not sample.scores for sample in photos.samples], bool)
    given_test = np.array([sample.split == "test" for sample in photos.samples])
    new = ~(was_train | was_test)
    sealing = settings.test_fraction > 0 and new.any() and not given_test.any()
    if not (sealing or was_test.any() or given_test.any()):
        return Sides(train=~given_test, test=given_test, sealed=given_test, notes=())
    grouping = find_groups(photos, truth, copies, settings.group_by, look_alikes=sealing)
    if given_test.any():
        return _as_given(photos, grouping, given_test, was_train, was_test)

    # Groups can change, as when --group-by is added. A test photo that is now tied to a trained one sits out.
    test = was_test.copy()
    test[~new] &= ~_tied_to(was_train[~new], _joined(grouping, ~new, tuple(grouping.links)))
    active = was_train | test | new
    known = np.arange(len(new)) + len(new)
    known[active] = _joined(grouping, active, tuple(grouping.links))
    near_test, near_train = _tied_to(test, known), _tied_to(was_train, known)
    undecided = new & ~near_test
    if sealing:
        test |= new & near_test & ~near_train
        chosen, notes = _seal(truth, classes, grouping, undecided, test, settings)
        test |= chosen
    else:
        notes = []
    train = was_train | (undecided & ~test)
    if left_out := int((~train & ~test).sum()):
        notes.append(
            f"Left out, to keep training and test apart: {left_out:,} of the photos, whose groups "
            "reach into both."
        )
    return Sides(train=train, test=test, sealed=test | was_test, notes=tuple(notes))


def _as_given(
    photos: Examined, grouping: Grouping, given_test: Mask, was_train: Mask, was_test: Mask
) -> Sides:
    sealed = was_test | (given_test & ~was_train)
    everyone = np.ones(len(sealed), bool)
    test = sealed & ~_tied_to(~sealed, _joined(grouping, everyone, _CERTAIN_LINKS))
    hashes = np.array(photos.hashes)
    trained_twice = given_test & was_train & np.isin(hashes, hashes[~given_test])
    train = ~sealed & ~trained_twice
    related = test & _tied_to(train, grouping.known)
    counts = {
        "Not tested on, because a copy or the same group is among the training photos": ~train & ~test,
        "Listed for the test, but kept for training because a run learned from them": train & given_test,
        "Listed for training, but kept for the test because they were sealed before": was_test & ~given_test,
        "From the same day or object as training photos, which may flatter the test score": related,
    }
    notes = tuple(f"{what}: {mask.sum():,} of the photos." for what, mask in counts.items() if mask.any())
    return Sides(train=train, test=test, sealed=sealed, notes=notes)


def _seal(
    truth: Mask, classes: Sequence[str], grouping: Grouping, undecided: Mask, test: Mask, settings: Settings
) -> tuple[Mask, list[str]]:
    """Which of the undecided photos join the test set."""
    truth = truth if classes else with_untagged(truth)
    groups, counted = grouping.groups, firsts(repeats(grouping.links["copies"], truth))
    spare = can_spare_test_photos(truth, groups, counted)
    small = list(compress(classes, ~spare))
    too_few = f"under {FEWEST_PHOTOS_TO_TEST} photos or under {FEWEST_GROUPS_TO_TEST} groups"
    # Photos of one class alone could not show that a model tells classes apart.
    if spare.mean() < 0.5 or (len(classes) > 1 and spare.sum() < 2 and (truth.sum(1) == 1).all()):
        note = (
            f"No test set was sealed, because {quoted(small)} {'has' if len(small) == 1 else 'have'} "
            f"{too_few}: add photos from other "
            "days to get one."
        )
        return np.zeros(len(test), bool), [] if test.any() else [note]
    following = undecided & _tied_to(test, groups) & ~_tied_to(~undecided & ~test, groups)
    free = undecided & ~following & ~truth[:, ~spare].any(1)
    # Photos with no tag need their share too. Copies are not counted, but go where their group goes.
    kinds = with_untagged(truth) & counted[:, None]
    lacking = settings.test_fraction * kinds.sum(0) - kinds[test | following].sum(0)
    wanted = np.minimum(lacking, _CATCHING_UP * settings.test_fraction * kinds[undecided].sum(0))
    chosen = following | choose_test_photos(kinds, groups, free, wanted, settings.seed)
    if not (test | chosen).any():
        return chosen, ["No test set was sealed, because no group of new photos can be spared from training."]
    if small:
        return chosen, [f"No new test photos were taken from {quoted(small)}, with {too_few}."]
    return chosen, []


def _joined(grouping: Grouping, among: Mask, rules: Sequence[str]) -> Ints:
    return join(*(link[among] for rule, link in grouping.links.items() if rule in rules))


def _tied_to(some: Mask, groups: Ints) -> Mask:
    return np.isin(groups, groups[some])
