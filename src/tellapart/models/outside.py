"""The two ends of a model file around a classifier that tellapart did not train."""

from collections.abc import Sequence

from tellapart.models.assembly import finish
from tellapart.models.head import add_decision
from tellapart.models.metadata import Metadata, Thresholds
from tellapart.networks.extractor import IMAGE
from tellapart.networks.framing import add_sizing, framing_of
from tellapart.networks.graph import Graph
from tellapart.records.adoption import Sizing
from tellapart.records.framing import Recipe, View
from tellapart.records.runs import Settings, WeightsCredit
from tellapart.records.samples import Task


def framed_graph(sizing: Sizing) -> Graph:
    """From `image` to `framed`."""
    graph = Graph()
    add_sizing(graph, graph.input("image", IMAGE), sizing, name="framed")
    return graph


def finished(
    graph: Graph,
    sizing: Sizing,
    *,
    model: str,
    classes: Sequence[str],
    weights: Sequence[WeightsCredit],
    task: Task = "classes",
) -> bytes:
    """`graph` reaches `logits`.

    Nothing says what the training photos were like, so the model never answers `unfamiliar`.
    """
    accept_at = Settings().accept_at
    add_decision(graph, task=task, accept_at=accept_at)
    metadata = Metadata(
        task=task,
        classes=tuple(classes),
        framing=Recipe(views=(View(network=model, framing=framing_of(sizing)),), white_level=None),
        thresholds=Thresholds(accept_at=accept_at, unfamiliar_beyond=None, leans={}),
        weights=tuple(weights),
        model=model,
    )
    return finish(graph, metadata)
