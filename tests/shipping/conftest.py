import csv
import io
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

import tellapart
from tellapart.models.metadata import Metadata, Thresholds
from tellapart.networks.framing import add_framing
from tellapart.networks.graph import FLOAT, INT64, UINT8, Graph
from tellapart.records.framing import WHOLE_PHOTO, Framing, Recipe, View

PATIENCE_MS = 180_000


@pytest.fixture(scope="session")
def model(trained):
    return tellapart.load(trained[0])


@pytest.fixture(scope="session")
def exported(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    tellapart.export(model, web=folder / "page.html", check=folder)
    return folder


@pytest.fixture(scope="session")
def colour_model(tmp_path_factory):
    """Makes a model file that is quick to open: each of three scores is the brightness of one channel."""

    def make(tags=("red", "green", "blue"), task="tags", network="colours", **fields):
        graph = Graph()
        view = View(network=network, framing=Framing(side_px=32, fit="stretch", region=WHOLE_PHOTO))
        image = graph.input("image", (UINT8, ["height", "width", 3]))
        pixels = graph.op("Cast", add_framing(graph, image, view.framing, name="framed"), to=FLOAT)
        means = graph.op("ReduceMean", pixels, graph.ints([0, 1, 2]), keepdims=0)
        scaled = graph.op("Div", graph.op("Sub", means, graph.floats(128)), graph.floats(32))
        logits = graph.op("Unsqueeze", scaled, graph.ints([0]), name="logits")
        decision = "Sigmoid" if task == "tags" else "Softmax"
        graph.op(decision, graph.op("Squeeze", logits, graph.ints([0])), name="probabilities")
        graph.op("Identity", graph.ints(1), name="status")
        metadata = Metadata(
            task=task,
            classes=tags,
            framing=Recipe(views=(view,), white_level=None),
            thresholds=Thresholds(accept_at=0.9, unfamiliar_beyond=None, leans={}),
            weights=(),
            model="adopted",
            **fields,
        )
        path = tmp_path_factory.mktemp("colours") / "model.onnx"
        outputs = {"probabilities": (FLOAT, [3]), "status": (INT64, [])}
        path.write_bytes(graph.serialise(outputs, metadata.to_strings()))
        return path

    return make


class Labeller:
    """Uses an exported page as a person would."""

    def __init__(self, page):
        self.page = page
        expect(page.locator("#state")).to_have_text("Ready.", timeout=PATIENCE_MS)

    def label(self, files, into="#photos"):
        """The rows of the CSV for these files alone."""
        if self.page.is_visible("#clear"):
            self.page.click("#clear")
        self.page.set_input_files(into, files)
        return self.rows()

    def rows(self):
        expect(self.page.locator("#state")).to_contain_text("done.", timeout=PATIENCE_MS)
        with self.page.expect_download() as download:
            self.page.click("#download")
        self.csv = download.value.path().read_bytes()
        return list(csv.DictReader(io.StringIO(self.csv.decode("utf-8-sig"), newline="")))


@pytest.fixture(scope="module")
def opening(browser):
    """Opens a page with the network off. Any other request, or any console error, is a fault."""

    @contextmanager
    def opening(address):
        context, faults = browser.new_context(offline=address.startswith("file:")), []
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda r: r.url.startswith((address, "data:", "blob:")) or faults.append(r.url))
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        yield Labeller(page)
        context.close()
        assert faults == []

    return opening


@pytest.fixture
def noise():
    return np.random.default_rng(0).integers(0, 256, (40, 64, 3), dtype=np.uint8)
