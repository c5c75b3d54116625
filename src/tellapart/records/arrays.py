"""Names for array types. Shapes are given where the arrays are used."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]


@dataclass(frozen=True)
class FeatureRows:
    """Some rows of a [photos, features] matrix that may be too large to copy."""

    matrix: Floats
    rows: Ints

    @classmethod
    def of(cls, matrix: Floats) -> "FeatureRows":
        return cls(matrix, np.arange(len(matrix)))

    def __len__(self) -> int:
        return len(self.rows)

    def subset(self, chosen: Ints | Mask | slice) -> "FeatureRows":
        return FeatureRows(self.matrix, self.rows[chosen])

    def copy(self, columns: slice = slice(None)) -> Floats:
        return self.matrix[self.rows, columns]
