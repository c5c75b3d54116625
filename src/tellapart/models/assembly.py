"""Joining the network and a head into one file, and running that file's head alone."""

import numpy as np

from tellapart.models.head import Head, add_head
from tellapart.models.metadata import Metadata
from tellapart.networks.extractor import features_type
from tellapart.networks.graph import FLOAT, INT64, Graph, TensorType, cut
from tellapart.networks.runtime import open_session
from tellapart.records.arrays import Floats, Ints
from tellapart.records.examined import Examined


def assemble(network: Graph, head: Head, metadata: Metadata) -> bytes:
    graph = Graph(network)
    add_head(graph, head, metadata.task)
    outputs: dict[str, TensorType] = {
        "probabilities": (FLOAT, [len(metadata.classes)]),
        "status": (INT64, []),
    }
    return graph.serialise(outputs, metadata.to_strings())


def run_head(model_file: bytes, photos: Examined) -> tuple[Floats, Ints]:
    """The file's logits [photos, classes] and statuses [photos], entering at `features`."""
    session = open_session(cut(model_file, {"features": features_type(photos.recipe)}, ["logits", "status"]))
    matrix = photos.features.matrix
    outputs = [session.run(None, {"features": matrix[row : row + 1]}) for row in photos.features.rows]
    return np.concatenate([logits for logits, _ in outputs]), np.array([status for _, status in outputs])
