"""Scoring labels that live in Dask arrays or Dask data-frame columns.

Everything is one Dask graph of pure tasks, so it runs on Dask's local scheduler or on the current
``distributed.Client``, and the work of a lost worker is simply done again.
"""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from clusterscore._errors import invalid_parameter, missing_extra
from clusterscore._text import counted
from clusterscore._types import Floats
from clusterscore.evaluation.compare import score_summary
from clusterscore.evaluation.scores import Scores
from clusterscore.labels.encode import check_lengths, encode
from clusterscore.labels.join import keyed_ids, same_ids
from clusterscore.labels.policies import Policies
from clusterscore.labels.remarks import Remarks, add_remarks, sentences
from clusterscore.registry import select
from clusterscore.table import pieces
from clusterscore.table.building import SIDES, count_with_policies
from clusterscore.table.counting import LabelledCells, merge
from clusterscore.table.merging import detached
from clusterscore.table.stack import add_spectra
from clusterscore.table.summary import Summary

try:
    import dask
    import dask.bag
except ImportError as error:
    raise missing_extra("dask", error) from error

__all__ = ["compare"]

_HUGE = 2_000_000  # cells: a table that should not be gathered in one place
_FAN_IN = 8
_WHOLE = slice(None)

# A partition of each side, and the rows of each that lie opposite the other.
_Pair = tuple[Any, slice, Any, slice]


def compare(
    labels_true: Any,
    labels_pred: Any,
    metrics: Iterable[str] | str | None = None,
    *,
    missing: str = "error",
    noise: Hashable | None = None,
    noise_policy: str = "singletons",
) -> Scores:
    """`clusterscore.compare` for Dask collections, with the same bits in every score.

    Each partition is counted where it lies and the tables are merged in a tree. A huge table is
    shuffled by label instead, and only its size spectra come back. The overlap and matching
    metrics read cells, so they gather the table however large it is, and say so in the notes;
    bcubed_f, in the default set, is one of them.

    Parameters
    ----------
    labels_true, labels_pred : 1-D Dask array or Dask Series
        Compared by position. Their partitions need not line up.
    metrics, missing, noise, noise_policy
        As in `clusterscore.compare`.

    Returns
    -------
    Scores

    Examples
    --------
    >>> import dask.array as da
    >>> compare(da.arange(1000, chunks=300) % 7, da.arange(1000, chunks=400) % 7, "ari")["ari"]
    1.0
    """
    rows, policies = select(metrics), Policies(missing, noise, noise_policy)
    needs_cells = [row.name for row in rows if row.reads_cells]
    sides = dict(zip(SIDES, (labels_true, labels_pred), strict=True))
    true, pred = (_partitions(labels, name) for name, labels in sides.items())
    # Columns of one frame line up, and finding their lengths first would read them twice.
    lengths_known = all(_known_lengths(labels) for labels in sides.values())
    summary = None
    if len(true) == len(pred) and not lengths_known:
        try:
            pairs = [(a, _WHOLE, b, _WHOLE) for a, b in zip(true, pred, strict=True)]
            summary, notes = _summarize(pairs, policies, needs_cells)
        except _MisalignedError:
            pass
    if summary is None:
        lengths = [
            _known_lengths(labels) or dask.compute(*map(dask.delayed(len), parts))
            for labels, parts in zip(sides.values(), (true, pred), strict=True)
        ]
        summary, notes = _summarize(_aligned(true, pred, *lengths), policies, needs_cells)
    return score_summary(summary, rows, notes)


class _MisalignedError(Exception):
    """Two partitions that were taken to lie opposite each other differ in length."""


@dataclass(frozen=True)
class _Tally:
    """The table of some partitions, or None for one that grew too large to merge."""

    cells: LabelledCells | None
    remarks: Remarks

    def __sizeof__(self) -> int:
        return self.cells.nbytes if self.cells else 0


def _partitions(labels: Any, name: str) -> list[Any]:
    if not dask.is_dask_collection(labels) or not hasattr(labels, "ndim"):
        raise invalid_parameter(name, "a Dask array or a Dask Series", labels)
    if labels.ndim != 1:
        raise ValueError(f"{name} must be 1D, but has {labels.ndim} dimensions.")
    # Optimising two arrays apart would compute their common ancestors twice.
    return list(labels.to_delayed(optimize_graph=not hasattr(type(labels), "chunks")))


def _known_lengths(labels: Any) -> Sequence[int] | None:
    known = hasattr(type(labels), "chunks") and not np.isnan(labels.chunks[0]).any()
    return labels.chunks[0] if known else None


def _aligned(
    true: Sequence[Any],
    pred: Sequence[Any],
    true_lengths: Sequence[int],
    pred_lengths: Sequence[int],
) -> list[_Pair]:
    """Cut both sides wherever either has a boundary."""
    check_lengths({SIDES[0]: sum(true_lengths), SIDES[1]: sum(pred_lengths)})
    bounds = [np.cumsum([0, *lengths]) for lengths in (true_lengths, pred_lengths)]
    cuts = np.union1d(*bounds).tolist()

    def stretch(parts: Sequence[Any], own: Any, start: int, stop: int) -> tuple[Any, slice]:
        index = int(np.searchsorted(own, start, "right")) - 1
        return parts[index], slice(start - int(own[index]), stop - int(own[index]))

    pairs = [
        (*stretch(true, bounds[0], *span), *stretch(pred, bounds[1], *span))
        for span in itertools.pairwise(cuts)
    ]
    return pairs or [(true[0], _WHOLE, pred[0], _WHOLE)]


def _summarize(
    pairs: Sequence[_Pair], policies: Policies, needs_cells: Sequence[str]
) -> tuple[Summary, list[str]]:
    """Merge by tree if the table is small or is needed whole; otherwise shuffle."""
    settings = dask.delayed(policies, traverse=False)
    if (
        needs_cells
        or len(pairs) == 1
        or not dask.delayed(_looks_huge)(*pairs[0], settings, len(pairs)).compute()
    ):
        limit = None if needs_cells or len(pairs) == 1 else _HUGE
        level = [dask.delayed(_tally)(*pair, settings) for pair in pairs]
        while len(level) > 1:
            groups = (level[i : i + _FAN_IN] for i in range(0, len(level), _FAN_IN))
            level = [dask.delayed(_merged)(limit, *group) for group in groups]
        total = level[0].compute()
        if total.cells is not None:
            notes, size = sentences(total.remarks), len(total.cells.counts)
            if needs_cells and size > _HUGE:
                notes.append(
                    f"{', '.join(needs_cells)}: needs the whole table, so its "
                    f"{counted(size, 'cell')} were gathered on the client."
                )
            return Summary.of(merge([total.cells]).stack), notes

    buckets = min(len(pairs), max(256, len(pairs) // 16), 2**16)
    cuts = [dask.delayed(_cut, nout=2)(*pair, settings, buckets) for pair in pairs]
    shuffled = dask.bag.from_delayed([own for own, _ in cuts]).groupby(
        attrgetter("bucket"), shuffle="tasks"
    )
    spectra, remarks = dask.compute(
        shuffled.starmap(_bucket_spectra).to_delayed(optimize_graph=False),
        [remarks for _, remarks in cuts],
    )
    kinds = zip(*(bucket for partition in spectra for bucket in partition), strict=True)
    return Summary.of_spectra(*map(add_spectra, kinds), whole=True), sentences(add_remarks(remarks))


def _count(true: Any, true_rows: slice, pred: Any, pred_rows: slice, policies: Policies) -> Any:
    true, pred = getattr(true, "iloc", true)[true_rows], getattr(pred, "iloc", pred)[pred_rows]
    if len(true) != len(pred):
        raise _MisalignedError
    true_ids, pred_ids = keyed_ids(true), keyed_ids(pred)
    table, remarks = count_with_policies(
        encode(true, SIDES[0]), encode(pred, SIDES[1]), None, policies
    )
    if true_ids is not None and pred_ids is not None and not same_ids(true_ids, pred_ids):
        remarks = {
            **remarks,
            "in partitions whose two indexes differ: compared by position.": len(true),
        }
    return table, remarks


def _looks_huge(*arguments: Any) -> bool:
    """From one partition: whether its cells are many and still far from all seen."""
    stack = _count(*arguments[:-1])[0].stack
    cells = len(stack.counts)
    return cells * arguments[-1] > _HUGE and (cells > _HUGE or 10 * cells > stack.counts.sum())


def _tally(*arguments: Any) -> _Tally:
    table, remarks = _count(*arguments)
    return _Tally(detached(table.cells()), remarks)


def _merged(limit: int | None, *tallies: _Tally) -> _Tally:
    parts = [tally.cells for tally in tallies if tally.cells is not None]
    if len(parts) < len(tallies) or (limit and max(len(part.counts) for part in parts) > limit):
        return _Tally(None, {})
    cells = detached(merge(parts).cells())
    too_large = limit and len(cells.counts) > limit
    return _Tally(None if too_large else cells, add_remarks(tally.remarks for tally in tallies))


def _cut(*arguments: Any) -> tuple[list[pieces.Piece], Remarks]:
    table, remarks = _count(*arguments[:-1])
    return pieces.cut(table, arguments[-1]), remarks


def _bucket_spectra(_: int, own: Sequence[pieces.Piece]) -> list[Floats]:
    return pieces.bucket_spectra(own)
