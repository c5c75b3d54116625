"""Words that go with a model's answers."""

from tellapart.models.metadata import Metadata
from tellapart.wording import setting_text


def status_meanings(metadata: Metadata) -> dict[str, str]:
    """Each goes on from the status: "unsure, because…"."""
    limit = setting_text(metadata.thresholds.accept_at)
    every, some = ("every yes and no is", "a yes or no is") if metadata.task == "tags" else ("it is", "it is")
    return {
        "accepted": f"because {every} at least {limit} likely.",
        "unsure": f"because {some} under {limit} likely. Have a person look.",
        "unfamiliar": "because the photo is unlike any that the model learned from. This is only a guess.",
    }


def whole_photo_notes(metadata: Metadata) -> tuple[str, ...]:
    note = (
        "This model learned from boxes, and here it takes all that it is shown for one object. "
        "To find objects in a picture, use `tellapart search`."
    )
    return (note,) if metadata.search and metadata.search.from_boxes else ()
