"""Fitting the fast search's head, and finding each training picture's objects without its help."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tellapart.networks.runtime import in_streams
from tellapart.records.arrays import Floats
from tellapart.records.progress import Progress
from tellapart.records.search import WindowGrid
from tellapart.searching import patches
from tellapart.searching.boxes import Detections, Marked, flipped, jittered
from tellapart.searching.duplicates import without_duplicates
from tellapart.searching.head import SearchHead, candidates, fit_window_head, window_examples
from tellapart.searching.perceptron import Examples, Perceptron, mean_of
from tellapart.searching.pooling import Pooler, Scales
from tellapart.searching.tiles import Piece, Tiling
from tellapart.searching.windows import boxes_of, count_windows

_PATCHES = 80_000
_WINDOWS = 40_000
"""About how many examples each head learns from."""


@dataclass(frozen=True, kw_only=True)
class Scene:
    """A training picture."""

    marked: Marked
    scales: Scales
    grids: tuple[WindowGrid, ...]
    fold: int
    features: Callable[[Tiling], Iterable[Piece]]

    @property
    def tilings(self) -> dict[int, Tiling]:
        return self.scales.tilings(self.grids)


@dataclass(frozen=True)
class _Scored:
    """A scene with the scores of a patch head that never saw it, as a new picture's will be."""

    scene: Scene
    maps: Mapping[int, Floats]

    def pooler(self) -> Pooler:
        return Pooler(self.scene.scales, self.maps)

    def examples(self, boxes: Floats, classes: int) -> Examples:
        """Of these windows, and of their mirror images."""
        marked, scales = self.scene.marked, self.scene.scales

        mirror = Pooler(scales, {level: patches.mirrored(scores) for level, scores in self.maps.items()})
        mirror_marked = replace(marked, boxes=flipped(marked.boxes, scales.size))
        return Examples.joined(
            [
                window_examples(self.pooler(), boxes[::2], marked, classes),
                window_examples(mirror, flipped(boxes[1::2], scales.size), mirror_marked, classes),
            ]
        )

    def candidates(self, head: Perceptron) -> Detections:
        return candidates(head, self.pooler(), boxes_of(self.scene.grids))


def learn(
    scenes: Sequence[Scene], classes: int, seed: int, progress: Progress
) -> tuple[SearchHead, list[Detections]]:
    """The head from every scene, and what heads fitted without its fold find in each."""
    rng = np.random.default_rng(seed)
    each = max(_PATCHES // (len(scenes) * (classes + 2)), 4)
    examples = []
    for scene in scenes:
        examples.append(_patch_examples(scene, classes, each, rng))
        progress("Choosing patches", len(examples), len(scenes))
    progress("Learning to search", 0, None)
    patch_heads = _fit_by_fold(patches.fit_patch_head, examples, scenes, seed)
    scored = [
        _Scored(scene, patches.patch_maps(patch_heads[scene.fold], scene.tilings, scene.features))
        for scene in scenes
    ]

    each = min(max(_WINDOWS // (3 * len(scenes)), 8), 300)
    examples = [one.examples(_first_windows(one.scene, each, rng), classes) for one in scored]
    first_head = fit_window_head(Examples.joined(examples), seed)
    for index, found in enumerate(in_streams(lambda one: one.candidates(first_head), scored)):
        # What it proposes is where it goes wrong: false alarms, and boxes that are fitted badly.
        peaks = without_duplicates(found).boxes[: each // 4]
        mined = np.concatenate([peaks.repeat(2, 0), rng.permutation(found.boxes)[: each // 2]])
        examples[index] = Examples.joined([examples[index], scored[index].examples(mined, classes)])
        progress("Looking for false alarms", index + 1, len(scenes))
    progress("Learning from false alarms", 0, None)
    heads = _fit_by_fold(fit_window_head, examples, scenes, seed)
    held_out = list(in_streams(lambda one: without_duplicates(one.candidates(heads[one.scene.fold])), scored))
    return SearchHead(patches=patch_heads[None], windows=heads[None]), held_out


def _fit_by_fold(
    fit: Callable[[Examples, int], Perceptron], examples: list[Examples], scenes: Sequence[Scene], seed: int
) -> dict[int | None, Perceptron]:
    """By the fold that is left out. The head for new pictures is under None.

    That is the mean of all the others and one fitted to everything, which is steadier than any alone.
    """
    left_out = [*sorted({scene.fold for scene in scenes}), None]

    def without(fold: int | None) -> Perceptron:
        kept = [part for part, scene in zip(examples, scenes, strict=True) if scene.fold != fold]
        return fit(Examples.joined(kept), seed + left_out.index(fold))

    def labels(fold: int | None) -> set[int]:
        return {label for scene in scenes if scene.fold != fold for label in scene.marked.objects.labels}

    heads = dict(zip(left_out, in_streams(without, left_out), strict=True))
    return heads | {None: mean_of([heads[fold] for fold in left_out if labels(fold) == labels(None)])}


def _patch_examples(scene: Scene, classes: int, each: int, rng: np.random.Generator) -> Examples:
    parts, tilings = [], scene.tilings.values()
    for tiling in tilings:
        shape = tiling.down.cells, tiling.across.cells
        marked = replace(scene.marked, boxes=scene.marked.boxes * tiling.cells_per_px)
        targets, weights = patches.patch_targets(marked, shape, classes)
        chosen = np.zeros(shape, bool)
        chosen.flat[patches.choose_patches(targets, classes, -(-each // len(tilings)), rng)] = True
        numbers = np.arange(chosen.size).reshape(shape)
        for place, piece in scene.features(tiling):
            rows = numbers[place][chosen[place]]
            parts.append(Examples(inputs=piece[chosen[place]], targets=targets[rows], weights=weights[rows]))
    return Examples.joined(parts)


def _first_windows(scene: Scene, each: int, rng: np.random.Generator) -> Floats:
    """Some of the plan's windows, and hits and near misses around each class's objects."""
    share = each / count_windows(scene.grids)
    boxes = [some[rng.random(len(some)) < max(share, 4 / len(some))] for some in boxes_of(scene.grids)]
    objects = scene.marked.objects
    if len(objects.boxes):
        chances = 1 / np.bincount(objects.labels)[objects.labels]
        around = rng.choice(objects.boxes, each, p=chances / chances.sum())
        boxes.append(jittered(around, rng.uniform(0.03, 0.3, each), scene.scales.size, rng))
    return rng.permutation(np.concatenate(boxes))
