"""Each chosen photo's way through every model."""

import numpy as np
from PIL import Image

from tellapart.explaining.crop_steps import crop_photo
from tellapart.explaining.crops import open_photo
from tellapart.explaining.heatmaps import Explainer
from tellapart.learning.nearest import nearest
from tellapart.models.inputs import pixels_of
from tellapart.networks.runtime import in_streams
from tellapart.pages.tour.contents import Anatomy, Followed, Labelled, Role, Runs, lead_of
from tellapart.records.arrays import Floats, Ints
from tellapart.records.crops import DEFAULT_CROP_SIZE, DEFAULT_FOCUS_X
from tellapart.records.progress import Progress
from tellapart.workflows.loading import load
from tellapart.workflows.touring.casting import Cast
from tellapart.workflows.touring.inside import Convolutions, Probe, main_directions

IMAGENET = "imagenet/mobilenetv2"
_NEIGHBOURS = 5
_LONGEST_SIDE_PX = 1200


def follow(cast: Cast, runs: Runs, progress: Progress) -> tuple[list[Followed], dict[Role, Anatomy]]:
    follower, followed = _Follower(cast, lead_of(runs)), []
    for photo in in_streams(follower.follow, range(len(cast.rows))):
        followed.append(photo)
        progress("Following photos through the models", len(followed), len(cast.rows))
    return followed, {role: network.anatomy for role, network in follower.networks.items()}


class _Follower:
    def __init__(self, cast: Cast, lead: Role) -> None:
        self._cast, self._lead, models = cast, lead, cast.models
        self.networks = {
            role: Convolutions(model.file, model.metadata.framing.views[0].framing.side_px)
            for role, model in models.items()
            if role != "default"
        }
        self._explainers = {role: Explainer(model) for role, model in models.items()}
        self._probe = Probe(models[lead].file, ["framed", "feature_map", "logits"])
        self._imagenet = load(IMAGENET)
        self._by_pixels, self._by_features = self._nearest(cast.pixels), self._nearest(cast.directions)

    def follow(self, number: int) -> Followed:
        cast, row = self._cast, self._cast.rows[number]
        sample, pretrained = cast.training.samples[row], cast.models["pretrained"]
        pixels = {role: pixels_of(sample, model.metadata.framing) for role, model in cast.models.items()}
        framed, feature_map, logits = self._probe.read(pixels[self._lead])
        photo, truth = open_photo(sample, pretrained.metadata), pretrained.classes.index(sample.labels[0])
        crops = crop_photo(
            pretrained, photo, focus_x=DEFAULT_FOCUS_X, crop_size=DEFAULT_CROP_SIZE, truth=truth
        )
        image = photo.image.copy()
        image.thumbnail((_LONGEST_SIDE_PX, _LONGEST_SIDE_PX), Image.Resampling.BICUBIC)
        blue, green = cast.colours[row].tolist()
        return Followed(
            path=sample.path,
            label=sample.labels[0],
            image=image,
            framed=framed,
            colours=(blue, green),
            by_pixels=self._labelled(self._by_pixels[number]),
            by_features=self._labelled(self._by_features[number]),
            outputs={role: network.outputs(pixels[role]) for role, network in self.networks.items()},
            patches=main_directions(feature_map) if self._lead == "default" else None,
            logits=logits,
            answers={role: explainer.explain(pixels[role]) for role, explainer in self._explainers.items()},
            imagenet=self._imagenet.predict(sample, top=3)[0],
            crops=crops,
        )

    def _nearest(self, points: Floats) -> Ints:
        """Among the photos that the models learned from."""
        others = np.flatnonzero(~self._cast.held_out)
        return others[nearest(points[others], points[self._cast.rows], min(_NEIGHBOURS, len(others)), "l2")]

    def _labelled(self, rows: Ints) -> list[Labelled]:
        samples = self._cast.training.subset(rows).samples
        return [Labelled(sample.path, sample.labels[0]) for sample in samples]
