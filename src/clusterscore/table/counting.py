"""Counting two encoded labelings by the path that suits them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clusterscore._threads import run
from clusterscore._types import Array
from clusterscore.labels.encode import concatenate
from clusterscore.labels.encoded import MISSING, Encoded, code_range
from clusterscore.labels.factorize import factorize
from clusterscore.labels.weights import as_counts
from clusterscore.table import dense, sparse
from clusterscore.table.dense import Window
from clusterscore.table.stack import Stack


class LabelledCells(NamedTuple):
    """Cells as weighted objects: the form in which tables are merged and sent."""

    true: Encoded
    pred: Encoded
    counts: Array

    @property
    def nbytes(self) -> int:
        """About the memory that they take."""
        names = sum(64 * len(x.names) for x in (self.true, self.pred) if x.names is not None)
        return self.true.codes.nbytes + self.pred.codes.nbytes + self.counts.nbytes + names


class Counted(NamedTuple):
    """A single table, with the label of each of its rows and columns."""

    stack: Stack
    true: Encoded
    pred: Encoded

    def cells(self) -> LabelledCells:
        """The cells, each with its two labels."""
        stack = self.stack
        return LabelledCells(
            self.true.take(stack.rows), self.pred.take(stack.columns), stack.counts
        )


def count(true: Encoded, pred: Encoded, weights: Array | None = None) -> Counted:
    """The table of two labelings of one length. Missing labels get a row or column like any."""
    n = len(true)
    if weights is not None and len(weights) != n:
        raise ValueError("There must be one weight for each object.")
    if len(pred) != n:
        raise ValueError("The labelings must have one length.")
    sides = [true, pred]
    windows = [dense.guess_window(side.codes) for side in sides]
    codes = [side.codes for side in sides]
    found = None
    if dense.fits(windows[0], windows[1], n):
        found = dense.count(codes[0], codes[1], weights, *windows)
    if found:
        return Counted(found[0], _axis(true, found[1]), _axis(pred, found[2]))

    # Codes whose range is out of proportion to their number are renumbered first.
    widest = min(2 * n + 1024, 2**31 - 1)
    for i in (0, 1):
        if windows[i].size <= widest:
            windows[i] = Window.around([code_range(codes[i])])
    wide = [i for i in (0, 1) if windows[i].size > widest]
    axes = [side if i in wide else _axis(side, windows[i]) for i, side in enumerate(sides)]
    numbered = run(lambda i: factorize(codes[i]), wide, parallel=n > 50_000)
    for i, (new_codes, distinct) in zip(wide, numbered, strict=True):
        codes[i], windows[i] = new_codes, Window(0, len(distinct))
        axes[i] = replace(sides[i], codes=distinct)
    if dense.fits(windows[0], windows[1], n):
        found = dense.count(codes[0], codes[1], weights, *windows)
    stack = found[0] if found else sparse.count(codes[0], codes[1], weights, *windows)
    return Counted(stack, *axes)


def merge(parts: Sequence[LabelledCells]) -> Counted:
    """The sum of tables, matched on their label values."""
    true, pred, counts = zip(*parts, strict=True)
    return count(concatenate(true), concatenate(pred), as_counts(np.concatenate(counts), "counts"))


def _axis(side: Encoded, window: Window) -> Encoded:
    """The label of each row of a window."""
    narrow = -(2**31) < window.low < 2**31 - window.size
    codes = np.arange(window.size, dtype=np.int32 if narrow else np.int64)
    codes += window.low
    if side.names is not None:  # the window's slack has no names, and no objects
        codes[(codes < 0) | (codes >= len(side.names) + side.unnamed)] = MISSING
    return Encoded(codes, side.names, side.unnamed, side.dtype)
