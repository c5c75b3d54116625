from shapes import train

import tellapart


def test_compare_ranks_models_without_the_projects_catch(photos, tmp_path):
    scores = {}
    for name, catch in (("plain", None), ("catching", {"circle": 1.0})):
        train(photos, tmp_path / name, catch=catch)
        standings = tellapart.compare(tmp_path / name, model="pixel-linear").standings
        scores[name] = {standing.description: standing.score for standing in standings}
    assert len(scores["plain"]) == 2
    assert scores["plain"].items() < scores["catching"].items()
    assert sum("--catch" in description for description in scores["catching"]) == 1
