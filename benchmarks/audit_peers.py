"""cleanlab and CleanVision on one planted set. `audit.py` runs this in the peers' own environment.

python audit_peers.py copies|flips|off_topic PHOTOS ARRAYS.npz RESULT.json
"""

import json
import sys
from pathlib import Path

import numpy as np
from cleanlab import Datalab
from cleanvision import Imagelab
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict


def main(fault: str, folder: str, arrays: str, result: str) -> None:
    given = np.load(arrays)
    names, labels = given["names"], given["labels"]
    lab = Datalab({"label": labels}, label_name="label", verbosity=0)
    if fault == "copies":
        lab.find_issues(features=given["tokens"], issue_types={"near_duplicate": {}})
        near = lab.get_issues("near_duplicate").near_duplicate_sets
        images = Imagelab(data_path=folder, verbose=False)
        images.find_issues({"exact_duplicates": {}, "near_duplicates": {}}, n_jobs=1, verbose=False)
        found = {
            "cleanlab": [names[[row, *rows]].tolist() for row, rows in enumerate(near) if len(rows)],
            "CleanVision": images.info["exact_duplicates"]["sets"] + images.info["near_duplicates"]["sets"],
        }
    elif fault == "flips":
        model, folds = LogisticRegression(max_iter=500), StratifiedKFold(5, shuffle=True, random_state=0)
        probabilities = cross_val_predict(model, given["features"], labels, cv=folds, method="predict_proba")
        lab.find_issues(pred_probs=probabilities, issue_types={"label": {}})
        found = rankings(lab, "label", names)
    else:
        lab.find_issues(features=given["tokens"], issue_types={"outlier": {}})
        found = rankings(lab, "outlier", names)
    Path(result).write_text(json.dumps(found), encoding="utf-8")


def rankings(lab: Datalab, issue: str, names: np.ndarray) -> dict[str, list[list[str]]]:
    issues = lab.get_issues(issue).sort_values(f"{issue}_score")
    return {
        "cleanlab": names[issues.index[issues[f"is_{issue}_issue"]], None].tolist(),
        "cleanlab's worst tenth": names[issues.index[: len(names) // 10], None].tolist(),
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
