"""Pictures inside array files."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray


def read_row(file: Path, row: int) -> NDArray[Any]:
    raise NotImplementedError
