"""The pickled form of tables and accumulators: plain containers and arrays, with a version.

Users keep these pickles, so a change of form needs a new version and a migration in `load`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from clusterscore.labels.encoded import Encoded
from clusterscore.labels.remarks import Remarks
from clusterscore.table.counting import LabelledCells

_VERSION = 1


def dump(
    parts: Sequence[LabelledCells], remarks: Remarks, join_notes: Sequence[str]
) -> dict[str, Any]:
    """The state to pickle."""

    def side(labels: Encoded) -> tuple[Any, ...]:
        return labels.codes, labels.names, labels.unnamed, labels.dtype.str

    return {
        "version": _VERSION,
        "parts": [(side(true), side(pred), counts) for true, pred, counts in parts],
        "remarks": dict(remarks),
        "join_notes": tuple(join_notes),
    }


def load(state: dict[str, Any]) -> tuple[list[LabelledCells], Remarks, tuple[str, ...]]:
    """The arguments that `dump` was given."""
    if state["version"] != _VERSION:
        raise ValueError(
            f"This table was stored in format {state['version']}, by a later clusterscore."
        )

    def side(codes: Any, names: Any, unnamed: int, dtype: str) -> Encoded:
        return Encoded(codes, names, unnamed, np.dtype(dtype))

    parts = [
        LabelledCells(side(*true), side(*pred), counts) for true, pred, counts in state["parts"]
    ]
    return parts, state["remarks"], state["join_notes"]
