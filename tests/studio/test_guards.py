"""Who may use the studio, and what it makes of bad input."""

import pytest
from shapes import command
from studio.using import TOKEN

from tellapart.workflows.studio.intake import Offer
from tellapart.workflows.studio.session import Studio


@pytest.mark.parametrize("query", [{}, {"token": ""}, {"token": TOKEN[:-1]}])
def test_nothing_but_the_pages_code_is_served_without_the_token(start, tmp_path, query):
    http = start(tmp_path / "project").http
    for path in ("/", "/api/state", "/api/folders", "/report", "/downloads/labels", "/pictures/0-0/small"):
        assert http.get(path, params=query).status_code == 403
    assert http.post("/api/classes", params=query, json={"name": "new"}).status_code == 403
    assert http.get("/static/main.js", params=query).status_code == 200


def test_the_token_is_not_enough_for_another_site_and_is_not_passed_on(start, tmp_path):
    studio = start(tmp_path / "project")
    for headers in (
        {"Host": "example.com"},
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert studio.http.get("/api/state", params={"token": TOKEN}, headers=headers).status_code == 403
    page = studio.fetch("/")
    assert page.headers["referrer-policy"] == "no-referrer"
    assert "set-cookie" not in page.headers


def test_photos_are_served_by_id_alone(fresh, pile):
    card = fresh.cards()[0]
    assert fresh.fetch(f"/pictures/{card['id']}/whole").content.startswith(b"\xff\xd8")
    for name in (card["name"], str(pile / card["name"]).replace("/", "%2F"), "0" * 20 + "-0"):
        assert fresh.fetch(f"/pictures/{name}/whole").status_code == 404
    (pile / card["name"]).write_bytes((pile / "triangle-5.png").read_bytes())
    assert fresh.fetch(f"/pictures/{card['id']}/whole").status_code == 404


def test_a_bad_decision_is_refused_whole(fresh, tmp_path):
    first, second = (card["id"] for card in fresh.cards()[:2])
    before = fresh.summary
    refused = [
        ("decisions", {"action": "label", "photos": {first: ["circle"], second: ["oval"]}}),
        ("decisions", {"action": "label", "photos": {first: ["circle", "square"]}}),
        ("decisions", {"action": "label", "photos": {first: ["circle"], "nobody": ["circle"]}}),
        ("decisions", {"action": "exclude", "photos": {}}),
        ("classes", {"name": " \u200b"}),
        ("classes", {"name": " CIRCLE"}),
        ("renames", {"old": "oval", "new": "egg"}),
        ("batches", {"path": str(tmp_path / "nowhere")}),
        ("batches/9/sort", {}),
    ]
    for route, body in refused:
        response = fresh.send(route, **body)
        assert response.status_code in (404, 422)
        assert isinstance(response.json()["detail"], str)
    assert fresh.summary == before
    assert fresh.fetch("/downloads/model").status_code == fresh.fetch("/report").status_code == 409


def test_the_command_refuses_to_make_a_project_among_the_photos(pile):
    result = command("studio", pile, "--no-browser")
    assert (result.returncode, result.stdout) == (1, "")
    assert "--photos" in result.stderr
    assert not (pile / "project.db").exists()


def test_a_project_opens_even_if_the_photos_to_add_are_refused(fresh, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    with Studio(fresh.folder, Offer(empty, labelled=True)) as studio:
        studio.jobs.wait()
        state = studio.state()
    assert "empty" in state.job.error
    assert state.summary.photos == fresh.summary["photos"]
