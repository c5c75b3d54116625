"""The DINOv2 probe with its network in bfloat16, on PyTorch or on OpenVINO. All else is the script's own.

python faster_probe.py convert NETWORK.xml
python faster_probe.py bfloat16|NETWORK.xml dinov2_probe.py train|predict ARGUMENTS...
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from runpy import run_path
from unittest.mock import MagicMock

import numpy as np

sys.modules["openvino_telemetry"] = None  # OpenVINO reports its use unless this import fails.


def convert(network: str) -> None:
    """Done once and not timed, as a download is not."""
    import openvino
    import torch
    from transformers import Dinov2Model

    class ClassToken(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.body = Dinov2Model.from_pretrained("facebook/dinov2-small").eval()

        def forward(self, pixels: torch.Tensor) -> torch.Tensor:
            return self.body(pixels).pooler_output

    example = torch.zeros(1, 3, 224, 224)
    openvino.save_model(
        openvino.convert_model(ClassToken(), example_input=example, input=example.shape), network
    )


def with_autocast(script: str, command: str, *arguments: str) -> None:
    import torch

    with torch.autocast("cpu", torch.bfloat16):
        run_path(script)[command](*arguments)


def on_openvino(network: str, script: str, command: str, *arguments: str) -> None:
    # Its user would not wait for these two to load.
    sys.modules.update(torch=MagicMock(), transformers=MagicMock())
    work = run_path(script)[command]
    del sys.modules["torch"], sys.modules["transformers"]
    import openvino

    # It chooses bfloat16 by itself where the processor has that.
    model = openvino.compile_model(network, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT"})
    idle, streams = SimpleQueue(), model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
    for _ in range(streams):
        idle.put(model.create_infer_request())

    def token(path: Path) -> np.ndarray:
        pixels, request = work.__globals__["read"](path), idle.get()
        features = request.infer(pixels[None])[0]
        idle.put(request)
        return features

    with ThreadPoolExecutor(streams) as pool:
        work.__globals__["embed"] = lambda paths: np.concatenate(list(pool.map(token, paths)))
        work(*arguments)


if __name__ == "__main__":
    mode, *rest = sys.argv[1:]
    if mode == "convert":
        convert(*rest)
    elif mode == "bfloat16":
        with_autocast(*rest)
    else:
        on_openvino(mode, *rest)
