"""What each kind of heatmap is, in a reader's words."""

from dataclasses import dataclass

from tellapart.records.explanations import Method


@dataclass(frozen=True)
class MethodWords:
    name: str
    meaning: str


METHODS: dict[Method, MethodWords] = {
    "activation": MethodWords(
        "Class activation map",
        "This network ends by averaging over the photo, so each part’s share of the score is exact.",
    ),
    "relevance": MethodWords(
        "Relevance map",
        "The score is traced back through DINOv2’s last four blocks, attention included, to the patches "
        "of the photo that it came from. Where ConvNeXt looks too, its own map is added.",
    ),
    "occlusion": MethodWords(
        "Occlusion map",
        "Each part of the photo was covered in turn. The map shows where that lowered the score most.",
    ),
}
