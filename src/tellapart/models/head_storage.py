"""A head as the safetensors bytes that a project keeps, so that any run's file can be written again."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load, save

from tellapart.learning.calibration import Calibration
from tellapart.learning.ridge import Linear
from tellapart.learning.spots import Templates
from tellapart.models.head import Familiarity, Head, Scorer, Voter
from tellapart.models.spotting import Spotter
from tellapart.models.voting import Vote
from tellapart.networks.layout import direction_columns, spot_layout
from tellapart.networks.ready import Network
from tellapart.records.runs import AnyRun


def head_to_bytes(head: Head) -> bytes:
    scorer, familiarity = head.scorer, head.familiarity
    arrays: dict[str, NDArray[Any]] = {
        "leans": head.leans,
        "thresholds": np.array([head.accept_at, *([familiarity.beyond] if familiarity else [])]),
    }
    if isinstance(scorer, Voter):
        vote = scorer.vote
        arrays |= {"examples": vote.examples, "truth": vote.truth, "k": np.array([vote.k])}
        arrays |= vars(scorer.calibration)
    elif isinstance(scorer, Spotter):
        templates = scorer.templates
        arrays |= vars(scorer.linear)
        arrays |= {"spot_centre": templates.centre, "templates": templates.templates, "gains": scorer.gains}
    else:
        arrays |= vars(scorer)
    if familiarity:
        arrays["centres"] = familiarity.centres
    if head.network:
        arrays["network"] = np.frombuffer(head.network.onnx, np.uint8)
    if head.search:
        arrays["search"] = np.frombuffer(head.search, np.uint8)
    return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def head_from_bytes(stored: bytes, run: AnyRun) -> Head:
    arrays, columns = load(stored), direction_columns(run.recipe)
    accept_at, *beyond = arrays["thresholds"].tolist()
    scorer: Scorer
    if "examples" in arrays:
        vote = Vote(
            arrays["examples"],
            arrays["truth"],
            int(arrays["k"][0]),
            "l1" if run.model_settings["metric"] == "l1" else "l2",
        )
        calibration = Calibration(scale=arrays["scale"], offset=arrays["offset"])
        scorer = Voter(vote=vote, columns=columns, calibration=calibration)
    else:
        scorer = Linear(centre=arrays["centre"], weights=arrays["weights"], bias=arrays["bias"])
        if "templates" in arrays and (layout := spot_layout(run.recipe)):
            templates = Templates(centre=arrays["spot_centre"], templates=arrays["templates"])
            scorer = Spotter(linear=scorer, templates=templates, gains=arrays["gains"], layout=layout)
    network = None
    if "network" in arrays:
        network = Network(onnx=arrays["network"].tobytes(), width=len(arrays["centre"]), weights=run.weights)
    return Head(
        scorer=scorer,
        leans=arrays["leans"],
        familiarity=columns and Familiarity(centres=arrays["centres"], columns=columns, beyond=beyond[0]),
        accept_at=accept_at,
        network=network,
        search=arrays["search"].tobytes() if "search" in arrays else None,
    )
