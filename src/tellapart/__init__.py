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
    from tellapart.records.adoption import Adoption
    from tellapart.records.crops import PhotoCrops, SetCrops
    from tellapart.records.experiments import Comparison
    from tellapart.records.explanations import Explanations
    from tellapart.records.exports import Export
    from tellapart.records.findings import Audit, Finding
    from tellapart.records.jobs import Job
    from tellapart.records.logbook import Logbook
    from tellapart.records.predictions import Evaluation, Prediction, Predictions
    from tellapart.records.runs import Opening, Run
    from tellapart.records.scores import Score, TagsScore
    from tellapart.records.search import Search
    from tellapart.records.tour import Tour
    from tellapart.workflows.adopting import adopt
    from tellapart.workflows.auditing import audit
    from tellapart.workflows.comparing import compare
    from tellapart.workflows.cropping import crops
    from tellapart.workflows.demonstrating import demo
    from tellapart.workflows.estimator import PhotoClassifier
    from tellapart.workflows.evaluating import evaluate
    from tellapart.workflows.explaining import explain
    from tellapart.workflows.exporting import export
    from tellapart.workflows.fetching import fetch
    from tellapart.workflows.loading import load
    from tellapart.workflows.logbook import runs
    from tellapart.workflows.opening import test
    from tellapart.workflows.predicting import predict
    from tellapart.workflows.searching import search
    from tellapart.workflows.touring import tour
    from tellapart.workflows.training import train

__all__ = [
    "Adoption",
    "Audit",
    "Comparison",
    "Evaluation",
    "Explanations",
    "Export",
    "Finding",
    "Job",
    "Logbook",
    "Model",
    "Opening",
    "PhotoClassifier",
    "PhotoCrops",
    "Prediction",
    "Predictions",
    "Run",
    "Score",
    "Search",
    "SetCrops",
    "TagsScore",
    "TellapartError",
    "Tour",
    "adopt",
    "audit",
    "compare",
    "crops",
    "demo",
    "evaluate",
    "explain",
    "export",
    "fetch",
    "load",
    "predict",
    "read_photo",
    "runs",
    "search",
    "test",
    "tour",
    "train",
]

# Each is imported on first use, so that a command pays only for the libraries that it needs.
_MODULES = {
    "Adoption": "records.adoption",
    "Audit": "records.findings",
    "Comparison": "records.experiments",
    "Evaluation": "records.predictions",
    "Explanations": "records.explanations",
    "Export": "records.exports",
    "Finding": "records.findings",
    "Job": "records.jobs",
    "Logbook": "records.logbook",
    "Model": "models.model",
    "Opening": "records.runs",
    "PhotoClassifier": "workflows.estimator",
    "PhotoCrops": "records.crops",
    "Prediction": "records.predictions",
    "Predictions": "records.predictions",
    "Run": "records.runs",
    "Score": "records.scores",
    "Search": "records.search",
    "SetCrops": "records.crops",
    "TagsScore": "records.scores",
    "TellapartError": "errors",
    "Tour": "records.tour",
    "adopt": "workflows.adopting",
    "audit": "workflows.auditing",
    "compare": "workflows.comparing",
    "crops": "workflows.cropping",
    "demo": "workflows.demonstrating",
    "evaluate": "workflows.evaluating",
    "explain": "workflows.explaining",
    "export": "workflows.exporting",
    "fetch": "workflows.fetching",
    "load": "workflows.loading",
    "predict": "workflows.predicting",
    "read_photo": "photos.reading",
    "runs": "workflows.logbook",
    "search": "workflows.searching",
    "test": "workflows.opening",
    "tour": "workflows.touring",
    "train": "workflows.training",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'tellapart' has no attribute '{name}'")
        return getattr(import_module(f"tellapart.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
