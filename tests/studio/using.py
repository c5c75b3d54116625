"""A studio as its page uses it."""

import csv
import io
import shutil
from contextlib import contextmanager

from fastapi.testclient import TestClient
from shapes import SIZE

from tellapart.web.studio.app import studio_app
from tellapart.workflows.studio.intake import Offer, Wishes
from tellapart.workflows.studio.session import Studio

TOKEN = "made-for-this-test"


def flattened(class_folders, folder):
    folder.mkdir()
    for file in class_folders.glob("*/*"):
        shutil.copy(file, folder / f"{file.parent.name}-{file.name}")
    return folder


def shape_of(name):
    return name.rpartition("/")[2].partition("-")[0]


class Client:
    def __init__(self, studio):
        self.studio, self.folder = studio, studio.folder
        self.http = TestClient(studio_app(studio, TOKEN), base_url="http://127.0.0.1")

    @classmethod
    @contextmanager
    def opening(cls, folder, photos=None, *, tags=False, **settings):
        wishes = Wishes(settings={"size": SIZE, **settings}, tags=tags)
        with Studio(folder, photos and Offer(photos, labelled=True), wishes) as studio:
            client = cls(studio)
            client.wait()
            yield client

    def fetch(self, path, **query):
        return self.http.get(path, params={"token": TOKEN, **query})

    def send(self, route, /, **body):
        return self.http.post(f"/api/{route}", params={"token": TOKEN}, json=body)

    def get(self, route, /, **query):
        return self.fetch(f"/api/{route}", **query).raise_for_status().json()

    def post(self, route, /, **body):
        response = self.send(route, **body)
        assert response.is_success, response.text
        return response.json()

    def wait(self):
        self.studio.jobs.wait()
        assert self.studio.jobs.latest.error is None

    def run(self, route, /, **body):
        self.post(route, **body)
        self.wait()

    @property
    def summary(self):
        return self.get("state")["summary"]

    def cards(self, name="all"):
        cards, start = [], 0
        while start is not None:
            page = self.get("photos", name=name, start=start)
            cards += [card for section in page["sections"] for card in section["cards"]]
            start = page["next"]
        return cards

    def label(self, cards, label=None, asked="hand"):
        photos = {card["id"]: [label or shape_of(card["name"])] for card in cards}
        self.post("decisions", action="label", photos=photos, asked=asked)

    def exclude(self, cards):
        self.post("decisions", action="exclude", photos={card["id"]: [] for card in cards})

    def answer(self, queue, most, label_of=shape_of):
        """Returns the questions."""
        asked = []
        while len(asked) < most and (cards := self.get("questions", queue=queue)["cards"]):
            for card in cards[: most - len(asked)]:
                self.label([card], label_of(card["name"]), card["asked"])
                asked.append(card)
        return asked

    def table(self, name):
        text = self.fetch(f"/downloads/{name}").raise_for_status().content.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))
