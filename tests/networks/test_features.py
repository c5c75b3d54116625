import numpy as np
import pytest
import timm
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from transformers import Dinov2Model

from tellapart.networks.extractor import IMAGE, Extractor
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import UINT8, Graph
from tellapart.networks.layout import CONVNEXT, TAPPED_BLOCKS, WIDTHS, parts_of, spot_layout
from tellapart.networks.normalising import IMAGENET_DEVIATION, IMAGENET_MEAN
from tellapart.networks.runtime import in_streams, open_session
from tellapart.networks.weights import WEIGHTS, locate_weights
from tellapart.photos.drawing import draw_part, new_batch
from tellapart.records.framing import WHOLE_PHOTO, Framing, Recipe, View

RANDOM = np.random.default_rng(0)
PHOTO = draw_part("cracked", new_batch(RANDOM), RANDOM).resize((400, 300))
BICUBIC = Image.Resampling.BICUBIC


def normalised(side):
    pixels = np.asarray(PHOTO.resize((side, side), BICUBIC)) / 255
    return torch.tensor((pixels - IMAGENET_MEAN) / IMAGENET_DEVIATION).float().permute(2, 0, 1)[None]


@pytest.mark.parametrize(
    ("network", "side"), [("dinov2-small", 224), ("dinov2-small", 168), ("dinov2-base", 224)]
)
def test_features_match_the_reference_implementation(network, side):
    view = View(network=network, framing=Framing(side_px=side, fit="stretch", region=WHOLE_PHOTO))
    ours = Extractor(Recipe(views=(view,), white_level=None)).features(np.asarray(PHOTO))

    reference = Dinov2Model.from_pretrained(
        WEIGHTS[network].repository, revision=WEIGHTS[network].revision
    ).eval()
    with torch.inference_mode():
        tokens = reference.embeddings(normalised(side))
        parts = []
        for block, layer in enumerate(reference.encoder.layer, 1):
            tokens = layer(tokens)
            if block in TAPPED_BLOCKS:
                normed = reference.layernorm(tokens)[0]
                parts += [normed[0], normed[1:].mean(0)]
        parts += [normed[1:].amax(0), normed[1:].amin(0)]

    cosines = torch.cosine_similarity(torch.tensor(ours).reshape(len(parts), -1), torch.stack(parts))
    assert cosines.min() >= 0.9999


def test_convnext_matches_timms_though_its_weights_are_bytes():
    view = View(network=CONVNEXT, framing=Framing(side_px=160, fit="stretch", region=WHOLE_PHOTO))
    ours = Extractor(Recipe(views=(view,), white_level=None)).features(np.asarray(PHOTO))
    reference = timm.create_model("convnext_tiny.fb_in22k", checkpoint_path=locate_weights(CONVNEXT)).eval()
    with torch.inference_mode():
        stages = reference.forward_intermediates(normalised(160), indices=4, intermediates_only=True)
    cells = [torch.nn.functional.layer_norm(s[0].flatten(1).T, s.shape[1:2], eps=1e-6) for s in stages]
    theirs = [*(stage.mean(0) for stage in cells), cells[2].amax(0)]
    parts = torch.tensor(ours).split([part.width for part in parts_of(view).values()])
    assert min(torch.cosine_similarity(*pair, dim=0) for pair in zip(parts, theirs, strict=True)) >= 0.995


@pytest.mark.parametrize("photo", [PHOTO, Image.new("RGB", (30, 30))])
def test_spots_are_weighed_from_the_most_unusual_down_to_nearly_nothing(photo):
    framing = Framing(side_px=140, fit="stretch", region=WHOLE_PHOTO)
    recipe = Recipe(views=(View(network="dinov2-small", framing=framing, spots=30),), white_level=None)
    features = Extractor(recipe).features(np.asarray(photo))
    weights = features[spot_layout(recipe).weights]
    assert (len(features), np.isfinite(features).all()) == (40 * WIDTHS["dinov2-small"] + 30, True)
    assert weights.sum() == pytest.approx(1, abs=1e-4)
    assert (np.diff(weights) <= 0).all()
    assert 0 <= weights[-1] < 0.005


def framed(photo, fit, region=WHOLE_PHOTO):
    graph = Graph()
    add_framing(
        graph, graph.input("image", IMAGE), Framing(side_px=56, fit=fit, region=region), name="framed"
    )
    session = open_session(graph.serialise({"framed": (UINT8, [1, 56, 56, 3])}, {}))
    return session.run(None, {"image": np.asarray(photo)})[0][0].astype(int)


def padded(photo):
    square = Image.new("RGB", (56, 56), (128, 128, 128))
    square.paste(photo.resize((56, 42), BICUBIC), (0, 7))
    return square


@pytest.mark.parametrize(
    ("fit", "region", "expected"),
    [
        ("stretch", WHOLE_PHOTO, PHOTO.resize((56, 56), BICUBIC)),
        ("crop", WHOLE_PHOTO, PHOTO.crop((50, 0, 350, 300)).resize((56, 56), BICUBIC)),
        ("pad", WHOLE_PHOTO, padded(PHOTO)),
        ("stretch", (0.25, 0.1, 1, 0.5), PHOTO.crop((100, 30, 400, 150)).resize((56, 56), BICUBIC)),
    ],
)
def test_framing_matches_pillow(fit, region, expected):
    assert np.abs(framed(PHOTO, fit, region) - np.asarray(expected)).max() <= 1


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.sampled_from([1, 2, 3, 56, 57, 3000]),
    st.sampled_from([1, 2, 55, 56, 500]),
    st.sampled_from(["stretch", "pad", "crop"]),
    st.sampled_from([WHOLE_PHOTO, (0.9, 0.9, 0.91, 1)]),
)
def test_any_size_of_photo_can_be_framed(width, height, fit, region):
    pixels = framed(Image.new("RGB", (width, height), (200, 40, 90)), fit, region)
    assert pixels[27, 27].tolist() == [200, 40, 90]


def test_streams_keep_order_and_do_not_run_far_ahead():
    taken = []
    results = in_streams(lambda number: -number, (taken.append(n) or n for n in range(100_000)))
    assert [next(results) for _ in range(50)] == [-n for n in range(50)]
    assert len(taken) < 2000
