"""The sums that metrics share, computed once for every table of a stack when first asked for."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from clusterscore._kernels import expected_mi
from clusterscore._kernels.overlap import OVERLAP_SUMS, fill_overlap
from clusterscore._kernels.sums import SUMS, fill_sums
from clusterscore._threads import run, spans
from clusterscore._types import Floats
from clusterscore.table.stack import Spectra, Stack

_SIZE_PAIRS_A_TASK = 4096


class Overlap(NamedTuple):
    """Sums over objects, each at most n."""

    in_largest_of_cluster: float
    in_largest_of_class: float
    best_f: float
    precision: float
    recall: float
    lesser_of_both: float


class Batch:
    """Tables that are scored together. Without `stack`, only their spectra are known."""

    def __init__(self, spectra: Spectra, stack: Stack | None, whole: bool) -> None:
        self.spectra, self.stack, self.whole = spectra, stack, whole
        self.sums = np.empty((len(spectra.offsets) // 3, SUMS))
        fill_sums(*spectra, self.sums)
        self._chance: tuple[list[float], list[float], list[int]] | None = None
        self._overlap: list[list[float]] | None = None

    @classmethod
    def of(cls, stack: Stack) -> Batch:
        """The batch of a stack's tables."""
        stack = stack if stack.whole else stack.rescaled()
        return cls(stack.spectra(), stack, stack.whole)

    def spectrum(self, table: int, kind: int) -> Floats:
        """The spectrum of a table's rows (0), columns (1) or cells (2)."""
        values, offsets = self.spectra
        return values[offsets[3 * table + kind] : offsets[3 * table + kind + 1]]

    def overlap(self, table: int) -> Overlap:
        """The overlap sums of a table."""
        if self._overlap is None:
            assert self.stack is not None
            out = np.empty((len(self.sums), OVERLAP_SUMS))
            fill_overlap(*self.stack, self.sums, out)
            self._overlap = out.tolist()
        return Overlap(*self._overlap[table])

    def chance(self, table: int) -> tuple[float, float]:
        """n EMI without the groups of one object on the finer side, and how many those are."""
        if self._chance is None:
            self._chance = self._row_terms()
        singletons, terms, offsets = self._chance
        return math.fsum(terms[offsets[3 * table] : offsets[3 * table + 2]]), singletons[table]

    def _row_terms(self) -> tuple[list[float], list[float], list[int]]:
        values, offsets = self.spectra
        terms = np.zeros(len(values))
        singletons = np.zeros(len(self.sums))
        small = len(self.sums) > 1 or offsets[1] * (offsets[2] - offsets[1]) <= _SIZE_PAIRS_A_TASK
        expected_mi.fill_stack_terms(values, offsets, self.sums, small, terms, singletons)
        if not small:
            side = expected_mi.finer_side(values, offsets, self.sums, 0)
            rows, columns = self.spectrum(0, side), self.spectrum(0, 1 - side)
            n, out = self.sums[0, 0], terms[offsets[side] :]
            step = min(_SIZE_PAIRS_A_TASK // 2 // len(columns) + 16, len(rows) // 2 + 1)
            run(
                lambda span: expected_mi.fill_row_terms(rows, columns, n, *span, out),
                spans(len(rows), step)[::-1],
            )
        return singletons.tolist(), terms.tolist(), offsets.tolist()
