"""What each kind of audit finding is called, and what to do about it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tellapart.records.findings import Finding, Kind
from tellapart.wording import counted, listed


@dataclass(frozen=True)
class KindWords:
    heading: str
    singular: str
    plural: str
    advice: str


KINDS: dict[Kind, KindWords] = {
    "unreadable": KindWords(
        "Unreadable files",
        "unreadable file",
        "unreadable files",
        "These were skipped. Replace any that matter.",
    ),
    "leak": KindWords(
        "On both sides of the split",
        "picture on both sides of the split",
        "pictures on both sides of the split",
        "A model that is tested on a picture that it learned from looks better than it is. Keep one side.",
    ),
    "conflict": KindWords(
        "One picture, different labels",
        "picture with conflicting labels",
        "pictures with conflicting labels",
        "Keep the copy with the right label. If both labels are true, the set needs tags.",
    ),
    "suspect_label": KindWords(
        "Suspect labels",
        "suspect label",
        "suspect labels",
        "Often the photo is only hard and its label is right, so look before you change it.",
    ),
    "off_topic": KindWords(
        "Off topic",
        "off-topic photo",
        "off-topic photos",
        "These are unlike the rest of the set. Exclude strays, and keep unusual photos that do belong.",
    ),
    "duplicate": KindWords(
        "Copies",
        "set of copies",
        "sets of copies",
        "Training keeps copies together and counts them once, so they can stay.",
    ),
    "poor_quality": KindWords(
        "Poor quality",
        "poor photo",
        "poor photos",
        "Blank, dark, blurred or tiny for this set. Keep them if the model will meet photos like them.",
    ),
    "shortcut": KindWords(
        "Shortcuts",
        "possible shortcut",
        "possible shortcuts",
        "Something besides the subject gives the label away. Photograph every class in the same ways.",
    ),
    "small_class": KindWords(
        "Small classes",
        "small class",
        "small classes",
        "Add photos, best of all from other days or places.",
    ),
}


def findings_sentence(findings: Sequence[Finding]) -> str:
    counts = Counter(finding.kind for finding in findings)
    parts = [
        counted(counts[kind], words.singular, words.plural) for kind, words in KINDS.items() if counts[kind]
    ]
    return f"The audit found {listed(parts) or 'nothing to look at'}."
