"""How many planted faults the audit finds, beside cleanlab and CleanVision.

    python benchmarks/audit.py DATA [--only copies|flips|off_topic|clean|fixed_camera] [--peers PYTHON]

DATA holds the sets, each as `train/<class>/`. PYTHON is the interpreter of a separate environment
with `cleanlab[datalab]` and `cleanvision`. Exits with 1 if a target is missed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from audit_planting import fixed_camera_frames, name_of, plant_copies, plant_flips, plant_off_topic

from tellapart.auditing.checks import audit_photos, ranked
from tellapart.auditing.copies import find_copies
from tellapart.learning.calibration import probabilities_of
from tellapart.learning.partitions import repeats
from tellapart.models.development import Development
from tellapart.models.fitting import fit
from tellapart.models.recipes import recipe_for
from tellapart.networks.cache import Cache
from tellapart.networks.extractor import Extractor
from tellapart.networks.layout import emphasis, meaning_columns
from tellapart.photos.sources import open_source
from tellapart.project.grouping import find_groups
from tellapart.records.examined import Examined
from tellapart.records.findings import Finding
from tellapart.records.progress import no_progress
from tellapart.records.runs import Settings
from tellapart.records.samples import SourceOptions
from tellapart.workflows.examining import Examiner

SETS = ("flowers", "trash", "fruit", "leaves", "coins", "dogs")
KINDS = {"copies": ("duplicate", "conflict"), "flips": ("suspect_label",), "off_topic": ("off_topic",)}
TARGETS = {"copies": 0.95, "flips": 0.9, "off_topic": 0.9}
MOST_OTHERS_CALLED_COPIES = 0.01
OURS = "tellapart"


@dataclass(frozen=True)
class Audited:
    photos: Examined
    labels: np.ndarray
    folds: np.ndarray
    findings: tuple[Finding, ...]


def audit(folder: Path, examiner: Examiner) -> Audited:
    photo_set = open_source(folder, SourceOptions(), no_progress)
    photos, classes = examiner.examine(photo_set.samples)[0], photo_set.names
    truth, copies = photos.truth(classes), find_copies(photos)
    grouping = find_groups(photos, truth, copies, ())
    development = Development(
        task="classes",
        classes=classes,
        recipe=photos.recipe,
        features=photos.features,
        truth=truth,
        repeats=repeats(copies, truth),
        known=grouping.known,
        groups=grouping.groups,
    )
    fitted = fit(development, accept_at=0.9, catch={}, seed=0)
    probabilities = probabilities_of(fitted.similar.logits, "classes")
    found = audit_photos(
        photos, task="classes", classes=classes, grouping=grouping, probabilities=probabilities
    )
    return Audited(photos, truth.argmax(axis=1), fitted.folds, ranked(found))


def ask_peers(python: Path, fault: str, folder: Path, audited: Audited) -> dict[str, list[list[str]]]:
    """The peers get our features: as our head weighs them to fit on, and the class token for distances."""
    photos, arrays, result = audited.photos, folder.with_name("given.npz"), folder.with_name("found.json")
    features = photos.features.copy(slice(len(emphasis(photos.recipe))))
    np.savez(
        arrays,
        names=[sample.path for sample in photos.samples],
        labels=audited.labels,
        features=(features - features.mean(0)) / (features.std(0) + 1e-6) * emphasis(photos.recipe),
        tokens=features[:, meaning_columns(photos.recipe)],
    )
    script = Path(__file__).with_name("audit_peers.py")
    ran = subprocess.run([python, script, fault, folder, arrays, result], capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"The peers failed:\n{ran.stderr}")
    return json.loads(result.read_text(encoding="utf-8"))


def try_once(
    fault: str, name: str, seed: int, options: argparse.Namespace, examiner: Examiner
) -> dict[str, tuple[int, int, int, int]]:
    """For each tool: faults found, faults planted, other photos flagged, and other photos."""
    source, rng = options.data / name / "train", np.random.default_rng([seed, SETS.index(name)])
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "photos")
        if fault == "copies":
            planted = [{copy.name, copy.original} for copy in plant_copies(source, folder, rng)]
        elif fault == "flips":
            planted = [{photo} for photo in plant_flips(source, folder, rng)]
        else:
            others = [options.data / other / "train" for other in SETS if other != name]
            planted = [{photo} for photo in plant_off_topic(source, folder, others, rng)]
        audited = audit(folder, examiner)
        reports = {OURS: [finding.paths for finding in audited.findings if finding.kind in KINDS[fault]]}
        reports |= ask_peers(options.peers, fault, folder, audited) if options.peers else {}

    counts, faulty, photos = {}, set().union(*planted), len(audited.photos)
    for tool, report in reports.items():
        flagged = [set(map(name_of, paths)) for paths in report][: photos // 10 if fault == "flips" else None]
        found = sum(any(wanted <= paths for paths in flagged) for wanted in planted)
        counts[tool] = found, len(planted), len(set().union(*flagged) - faulty), photos - len(faulty)
    return counts


def check_planted(fault: str, options: argparse.Namespace, examiner: Examiner) -> bool:
    totals = defaultdict(lambda: np.zeros((len(SETS), 4)))
    for index, name in enumerate(SETS):
        for seed in range(options.seeds):
            for tool, counts in try_once(fault, name, seed, options, examiner).items():
                totals[tool][index] += counts
    print(f"\n{fault:24}", *(f"{name:>8}" for name in (*SETS, "all")), " others flagged")
    for tool, counts in totals.items():
        found, planted, flagged, others = np.vstack([counts, counts.sum(0)]).T
        print(
            f"{tool:24}", *(f"{share:8.1%}" for share in found / planted), f"{flagged[-1] / others[-1]:8.1%}"
        )
    found, planted, flagged, others = totals[OURS].sum(0)
    print(f"{planted:.0f} planted")
    precise = fault != "copies" or flagged / others < MOST_OTHERS_CALLED_COPIES
    return precise and found / planted >= TARGETS[fault]


def show_clean(data: Path, examiner: Examiner) -> None:
    print("\nFindings with nothing planted")
    for name in (*SETS, "tiles"):
        audited = audit(data / name / "train", examiner)
        kinds = Counter(finding.kind for finding in audited.findings)
        print(
            f"{name:8} {len(audited.photos)} photos:", ", ".join(f"{n} {kind}" for kind, n in kinds.items())
        )


def check_fixed_camera(examiner: Examiner) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        for name, frame in fixed_camera_frames(800, 25, 1, np.random.default_rng(0)):
            Path(scratch, name).parent.mkdir(exist_ok=True)
            frame.save(Path(scratch, name).with_suffix(".jpg"), quality=92)
        audited = audit(Path(scratch), examiner)
    kinds = Counter(finding.kind for finding in audited.findings)
    scratched = np.bincount(audited.folds, audited.labels).astype(int)
    print(f"\nFixed camera: findings {dict(kinds)}; scratched parts in each fold {scratched.tolist()}")
    return not kinds["conflict"] and kinds["duplicate"] < 0.01 * len(audited.photos) and scratched.all()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=[*KINDS, "clean", "fixed_camera"])
    parser.add_argument("--peers", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="how many times each set is planted")
    options = parser.parse_args()
    with Cache() as cache:
        examiner = Examiner(Extractor(recipe_for(Settings())), cache, no_progress)
        met = [check_planted(fault, options, examiner) for fault in KINDS if options.only in (None, fault)]
        if options.only in (None, "clean"):
            show_clean(options.data, examiner)
        if options.only in (None, "fixed_camera"):
            met.append(check_fixed_camera(examiner))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
