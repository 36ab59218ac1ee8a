"""The labels read from one file."""

from __future__ import annotations

from dataclasses import dataclass

from clusterscore._types import Labels
from clusterscore.labels.encode import Keyed


@dataclass(frozen=True, eq=False, repr=False)
class LabelFile(Keyed):
    """One labeling. Pass it wherever labels go; two with ids are joined by id.

    Attributes
    ----------
    labels : Arrow array of text, or the NumPy array of a .npy file
        Null where a label is missing.
    ids : Arrow array of text, or None
    groups : Arrow array of text, or None
        For SemEval keys, each instance's word.
    format : str
    description : str
        How the file was read.
    """

    format: str
    description: str
    groups: Labels | None = None
    _first_missing: str | None = None  # where, as "line 7"

    def __repr__(self) -> str:
        return f"<LabelFile of {len(self):,} objects: {self.description}>"
