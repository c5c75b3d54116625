"""Turn a folder of photos into a classifier, with a score that you can defend.

run = tellapart.train("photos", out="project")
predictions = tellapart.load("project").predict("new-photos")
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tellapart.errors import TellapartError
    from tellapart.models.model import Model
    from tellapart.photos.reading import read_photo
    from tellapart.records.findings import Audit, Finding
    from tellapart.records.predictions import Evaluation, Prediction, Predictions
    from tellapart.records.runs import Opening, Run
    from tellapart.records.scores import Score, TagsScore
    from tellapart.workflows.auditing import audit
    from tellapart.workflows.demonstrating import demo
    from tellapart.workflows.estimator import PhotoClassifier
    from tellapart.workflows.evaluating import evaluate
    from tellapart.workflows.fetching import fetch
    from tellapart.workflows.loading import load, predict
    from tellapart.workflows.opening import test
    from tellapart.workflows.training import train

__all__ = [
    "Audit",
    "Evaluation",
    "Finding",
    "Model",
    "Opening",
    "PhotoClassifier",
    "Prediction",
    "Predictions",
    "Run",
    "Score",
    "TagsScore",
    "TellapartError",
    "audit",
    "demo",
    "evaluate",
    "fetch",
    "load",
    "predict",
    "read_photo",
    "test",
    "train",
]

# Each is imported on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "Audit": "records.findings",
    "Evaluation": "records.predictions",
    "Finding": "records.findings",
    "Model": "models.model",
    "Opening": "records.runs",
    "PhotoClassifier": "workflows.estimator",
    "Prediction": "records.predictions",
    "Predictions": "records.predictions",
    "Run": "records.runs",
    "Score": "records.scores",
    "TagsScore": "records.scores",
    "TellapartError": "errors",
    "adopt": "workflows.adopting",
    "audit": "workflows.auditing",
    "compare": "workflows.comparing",
    "crops": "workflows.cropping",
    "explain": "workflows.explaining",
    "export": "workflows.exporting",
    "runs": "workflows.logbook",
    "search": "workflows.searching",
    "tour": "workflows.touring",
    "demo": "workflows.demonstrating",
    "evaluate": "workflows.evaluating",
    "fetch": "workflows.fetching",
    "load": "workflows.loading",
    "predict": "workflows.loading",
    "read_photo": "photos.reading",
    "test": "workflows.opening",
    "train": "workflows.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'tellapart' has no attribute '{name}'")
        return getattr(import_module(f"tellapart.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
