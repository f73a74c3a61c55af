"""scikit-learn's X and y, from which rows are taken by position."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import _safe_indexing, column_or_1d, indexable

from teachcert.reference import InputError

Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Examples:
    """X keeps its type: an array, a DataFrame, a sparse matrix or a list of texts."""

    X: Any
    y: NDArray[Any]

    @staticmethod
    def of(X: Any, y: Any) -> "Examples":
        """Only a sparse matrix is converted, to CSR, since other formats have no rows to take."""
        try:
            return Examples(*indexable(X, column_or_1d(y)))
        except (TypeError, ValueError) as error:
            raise InputError(f"give rows of features, and one label for each: {error}") from error

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Rows) -> "Examples":
        return Examples(_safe_indexing(self.X, rows), self.y[rows])

    def against(self, rows: Rows) -> "Examples":
        """For a kernel or distances: only the columns that stand for these training rows."""
        X = self.X if hasattr(self.X, "shape") else np.asarray(self.X)
        return Examples(_safe_indexing(X, rows, axis=1), self.y)

    def commonest(self, rows: Rows) -> Any:
        """The commonest label among some rows, and of several the first in order."""
        return pd.Series(self.y[rows]).mode()[0]
