"""Joining a network and a head into one file."""

from dataclasses import replace

from tellapart.models.head import Head, Voter, add_head
from tellapart.models.metadata import Metadata, Thresholds
from tellapart.networks.extractor import Extractor, build_extractor
from tellapart.networks.graph import FLOAT, INT64, Graph, TensorType
from tellapart.networks.layout import spot_layout
from tellapart.records.runs import AnyRun


def assemble(run: AnyRun, head: Head, extractor: Extractor) -> bytes:
    """The run's model file. `extractor` gives its frozen network, unless the head brings a trained one."""
    graph = build_extractor(run.recipe, head.network) if head.network else Graph(extractor.network())
    add_head(graph, head, run.task, has_spots=spot_layout(run.recipe) is not None)
    return finish(graph, metadata_of(run, head))


def finish(graph: Graph, metadata: Metadata) -> bytes:
    outputs: dict[str, TensorType] = {
        "probabilities": (FLOAT, [len(metadata.classes)]),
        "status": (INT64, []),
    }
    return graph.serialise(outputs, metadata.to_strings())


def metadata_of(run: AnyRun, head: Head) -> Metadata:
    return Metadata(
        task=run.task,
        classes=run.classes,
        framing=run.recipe,
        thresholds=Thresholds(
            accept_at=head.accept_at,
            unfamiliar_beyond=head.familiarity.beyond if head.familiarity else None,
            leans={catch.label: catch.lean for catch in run.catches},
        ),
        weights=run.weights,
        model=run.settings.model,
        holds_examples=isinstance(head.scorer, Voter),
        search=run.windows and replace(run.windows, head=head.search),
    )
