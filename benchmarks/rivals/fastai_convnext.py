"""fastai as an expert would use it: ConvNeXt from ImageNet-22k, augmented, in bfloat16, on every photo.

python fastai_convnext.py train PHOTOS WEIGHTS
python fastai_convnext.py predict WEIGHTS PHOTOS OUT.csv
"""

import csv
import json
import sys
from pathlib import Path

import fastai.vision.all as fast
import torch
from safetensors.torch import load_file, save_model

NETWORK, SIDE_PX, EPOCHS = "convnext_tiny.fb_in22k", 224, 4


class Bfloat16(fast.Callback):
    """fastai's own mixed precision is for GPUs."""

    def before_batch(self) -> None:
        self.casting = torch.autocast("cpu", torch.bfloat16)
        self.casting.__enter__()

    def after_pred(self) -> None:
        self.casting.__exit__(None, None, None)
        self.learn.pred = self.pred.float()


def learner_for(photos: str) -> fast.Learner:
    loaders = fast.DataBlock(
        (fast.ImageBlock, fast.CategoryBlock),
        get_items=fast.get_image_files,
        get_y=fast.parent_label,
        splitter=fast.IndexSplitter([]),
        item_tfms=fast.Resize(SIDE_PX, "squish"),
        batch_tfms=fast.aug_transforms(size=SIDE_PX, min_scale=0.75),
    ).dataloaders(photos, bs=16, num_workers=0)
    learner = fast.vision_learner(loaders, NETWORK, cbs=Bfloat16())
    learner.model.to(memory_format=torch.channels_last)
    return learner


def train(photos: str, weights: str) -> None:
    fast.set_seed(0)
    learner = learner_for(photos)
    with learner.no_bar():
        learner.fine_tune(EPOCHS)
    save_model(learner.model.to(memory_format=torch.contiguous_format), weights)
    Path(f"{weights}.json").write_text(json.dumps(photos))


def predict(weights: str, photos: str, out: str) -> None:
    learner = learner_for(json.loads(Path(f"{weights}.json").read_text()))
    learner.model.load_state_dict(load_file(weights))
    paths = fast.get_image_files(photos)
    with learner.no_bar():
        scores, _ = learner.get_preds(dl=learner.dls.test_dl(paths))
    with Path(out).open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["path", "label"])
        table.writerows(zip(paths, learner.dls.vocab[scores.argmax(1).tolist()], strict=True))


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])
