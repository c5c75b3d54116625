"""A file of its own, so that another worker can take it."""

from manual.examples import LADDER_PAGES

import tellapart


def test_the_pages_that_train_every_model_run_as_printed(reader):
    for page in LADDER_PAGES:
        reader.follow(page)
    assert {"pixel-knn", "cnn", "mobilenet", "dinov2"} <= {
        row["model"] for row in tellapart.runs("project").rows()
    }
