"""Putting model files, and the runtime that runs them, inside a page. `static/runner.js` opens them."""

import base64
from collections.abc import Iterator, Mapping
from pathlib import Path

from markupsafe import Markup

from tellapart.errors import SettingError
from tellapart.models.metadata import Metadata
from tellapart.networks.npm import ONNXRUNTIME_WEB, ORT_SCRIPT, ORT_WASM, locate_package

POLICY = Markup(" blob: 'wasm-unsafe-eval'; worker-src blob:")
"""For `page.html`'s block `more_policy`. It allows no request."""

PLACE = Markup("<!-- models -->")
"""Where a template wants them. Users' text is escaped, so it cannot spell this."""

MODELS_AT_MOST_MB = 256
"""A browser needs several times a file's size to open it, and gives WebAssembly 4 GB at most."""

_WORKER_FILES = ("formats.js", "pixels.js", "worker.js")
_PIECE_BYTES = 3 * 2**20  # A multiple of 3, so that each piece is base64 by itself.


def check_fits(size_bytes: int) -> None:
    if size_bytes > MODELS_AT_MOST_MB * 1e6:
        raise SettingError(
            f"The model is {size_bytes / 1e6:,.0f} MB, and a web page can hold {MODELS_AT_MOST_MB} MB: "
            "train a smaller one, such as with --effort standard, or use `tellapart serve`."
        )


def reading_options(metadata: Metadata) -> dict[str, float | None]:
    """The options with which `run` reads a file as `predict` does."""
    return {"minSidePx": metadata.framing.decode_side_px, "whiteLevel": metadata.framing.white_level}


def with_models(page: str, models: Mapping[str, bytes]) -> bytes:
    """The page's file, with each model under its name, and ONNX Runtime Web, hidden at `PLACE`.

    They join it as bytes: as text, every step of rendering would copy them, at two bytes a letter.
    """
    before, _, after = page.encode().partition(PLACE.encode())
    return b"".join([before, *(_hidden_elements(models) if models else ()), after])


def _hidden_elements(models: Mapping[str, bytes]) -> Iterator[bytes]:
    check_fits(sum(map(len, models.values())))
    runtime = locate_package(ONNXRUNTIME_WEB)
    files = {"script": runtime[ORT_SCRIPT].read_bytes(), "wasm": runtime[ORT_WASM].read_bytes()}
    files |= {f"model-{name}": content for name, content in models.items()}
    folder = Path(__file__).parent / "static" / "worker"
    worker = "".join((folder / name).read_text(encoding="utf-8") for name in _WORKER_FILES)
    yield f'<script type="text/plain" data-worker>{worker}</script>'.encode()
    for name, content in files.items():
        yield Markup('\n<div hidden data-embedded="{}" data-size="{}">').format(name, len(content)).encode()
        for start in range(0, len(content), _PIECE_BYTES):
            piece = base64.b64encode(content[start : start + _PIECE_BYTES])
            yield b'\n<script type="text/plain">%b</script>' % piece
        yield b"\n</div>"
