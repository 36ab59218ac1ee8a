"""Counting labels that arrive in chunks."""

from __future__ import annotations

import threading
from collections.abc import Hashable, Sequence
from dataclasses import astuple
from typing import Any

from clusterscore._errors import invalid_parameter
from clusterscore._types import Labels
from clusterscore.labels.policies import Policies
from clusterscore.labels.remarks import Remarks, add_remarks
from clusterscore.table import storage
from clusterscore.table.building import tabulate
from clusterscore.table.contingency import ContingencyTable
from clusterscore.table.counting import LabelledCells
from clusterscore.table.merging import RunningTotal


class TableAccumulator:
    """A contingency table that grows chunk by chunk, in memory that follows its non-empty cells.

    Chunks may come in any order and from any thread, and may bring new labels of any type.
    Accumulators can be pickled, and combined with `merge` or ``+``.

    Parameters
    ----------
    missing, noise, noise_policy
        As in `compare`; they apply to every chunk.

    Examples
    --------
    >>> stream = TableAccumulator()
    >>> stream.update(["a", "b"], [0, 0]).update(["b", "c"], [0, 1]).table().to_dense().tolist()
    [[1, 0], [2, 0], [0, 1]]
    """

    def __init__(
        self,
        *,
        missing: str = "error",
        noise: Hashable | None = None,
        noise_policy: str = "singletons",
    ) -> None:
        self._policies = Policies(missing, noise, noise_policy)
        self._total = RunningTotal()
        self._remarks: Remarks = {}
        self._join_notes: tuple[str, ...] = ()
        self._lock = threading.Lock()

    def update(
        self, labels_true: Labels, labels_pred: Labels, *, sample_weight: Labels | None = None
    ) -> TableAccumulator:
        """Count one chunk and return the accumulator. A chunk that is refused changes nothing."""
        counted, remarks, notes = tabulate(labels_true, labels_pred, sample_weight, self._policies)
        return self._add([counted.cells()], remarks, notes)

    def merge(self, other: TableAccumulator) -> TableAccumulator:
        """Add what another accumulator with the same policies has counted; return this one."""
        if not isinstance(other, TableAccumulator):
            raise invalid_parameter("other", "a TableAccumulator", other)
        if other._policies != self._policies:
            raise ValueError(f"Cannot merge under {self._policies} with {other._policies}.")
        return self._add(*other._contents())

    def table(self) -> ContingencyTable:
        """The table of all chunks so far. Later updates do not change it."""
        with self._lock:
            return ContingencyTable._of(self._total.counted(), self._remarks, self._join_notes)

    def __add__(self, other: TableAccumulator) -> TableAccumulator:
        if not isinstance(other, TableAccumulator):
            return NotImplemented
        total = TableAccumulator.__new__(TableAccumulator)
        total.__setstate__(self.__getstate__())
        return total.merge(other)

    def __getstate__(self) -> dict[str, Any]:
        return {**storage.dump(*self._contents()), "policies": astuple(self._policies)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        contents = storage.load(state)
        missing, noise, noise_policy = state["policies"]
        TableAccumulator.__init__(self, missing=missing, noise=noise, noise_policy=noise_policy)
        self._add(*contents)

    def _contents(self) -> tuple[list[LabelledCells], Remarks, tuple[str, ...]]:
        with self._lock:
            return self._total.parts, self._remarks, self._join_notes

    def _add(
        self, parts: Sequence[LabelledCells], remarks: Remarks, notes: Sequence[str]
    ) -> TableAccumulator:
        with self._lock:
            self._total.add(*parts)
            self._remarks = add_remarks([self._remarks, remarks])
            self._join_notes = tuple(dict.fromkeys([*self._join_notes, *notes]))
        return self
