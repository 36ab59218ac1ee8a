"""Reading a matrix of counts, dense or sparse."""

from __future__ import annotations

from typing import Any

import numpy as np

from clusterscore._errors import invalid_parameter
from clusterscore.labels.weights import as_counts
from clusterscore.table.stack import Stack


def matrix_stack(matrix: Any, name: str) -> Stack:
    """A validated copy of the matrix as a single table."""
    if hasattr(matrix, "tocoo"):
        # Rebuilt from its parts, so that SciPy checks the indices and the original stays as it is.
        from scipy.sparse import coo_array

        given = matrix.tocoo()
        _check_shape(given.shape, name)
        matrix = coo_array((as_counts(given.data, name), (given.row, given.col)), given.shape)
        matrix = matrix.tocsr().tocoo()  # adds up repeated entries
        rows, columns, counts = matrix.row, matrix.col, matrix.data
    else:
        if np.isscalar(matrix) or not (hasattr(matrix, "__len__") or hasattr(matrix, "__array__")):
            raise invalid_parameter(name, "an array-like or a sparse matrix", matrix)
        matrix = as_counts(matrix, name)
        _check_shape(matrix.shape, name)
        rows, columns = np.nonzero(matrix)
        counts = matrix[rows, columns]
    return Stack.single(rows.astype(np.int32), columns.astype(np.int32), counts, matrix.shape)


def _check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) != 2:
        raise ValueError(f"Expected 2D array for {name}: shape is {shape!r}")
    if max(shape) >= 2**31:
        raise ValueError(f"{name} must have fewer than 2^31 rows and columns: shape is {shape!r}")
