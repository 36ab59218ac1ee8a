"""Counting into a dense table, and reading its cells and margins."""

from __future__ import annotations

import numpy as np

from clusterscore._kernels.jit import kernel
from clusterscore._types import Array, Ints


@kernel
def count_dense(
    true: Ints, pred: Ints, weights: Array | None, true_low: int, pred_low: int, table: Array
) -> int:
    """Add objects to table[true - true_low, pred - pred_low] until one falls outside it.

    Returns how many were added.
    """
    rows, columns = np.uint64(table.shape[0]), np.uint64(table.shape[1])
    for i in range(len(true)):
        row = np.uint64(np.int64(true[i])) - np.uint64(true_low)
        column = np.uint64(np.int64(pred[i])) - np.uint64(pred_low)
        if row >= rows or column >= columns:
            return i
        if weights is None:
            table[row, column] += 1
        else:
            table[row, column] += weights[i]
    return len(true)


@kernel
def dense_cells(table: Array, rows: Ints, columns: Ints, counts: Array, at: int) -> int:
    """Write the non-zero cells from index `at`, and return the end. Needs one spare entry."""
    end = np.uint64(at)
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            count = table[row, column]
            rows[end], columns[end], counts[end] = row, column, count
            end += np.uint64(count != 0)
    return int(np.int64(end))


@kernel
def add_margin(groups: Ints, counts: Array, sums: Array) -> None:
    """Add each count to the sum of its group."""
    for i in range(len(groups)):
        sums[np.uint32(groups[i])] += counts[i]
