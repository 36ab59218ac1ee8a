"""Cutting tables into pieces by label, so that pieces of many tables can be summed apart."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

from clusterscore._types import Array, Floats
from clusterscore.labels.encoded import Encoded
from clusterscore.table.counting import Counted, LabelledCells, merge
from clusterscore.table.stack import spectrum

_SPREAD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


@dataclass(frozen=True)
class Piece:
    """Some row sums, some column sums and some cells of one table, each as cells.

    They go by their own labels' hashes, so not even one giant class gathers in a single bucket.
    """

    bucket: int
    parts: tuple[LabelledCells, ...]

    def __sizeof__(self) -> int:
        return sum(cells.nbytes for cells in self.parts)


def cut(table: Counted, buckets: int) -> list[Piece]:
    """A piece for each bucket. Equal labels fall in the same bucket in every process."""
    stack, true, pred = table
    row_keys, column_keys = _stable_keys(true) * _SPREAD[0], _stable_keys(pred) * _SPREAD[1]
    rows, columns = np.flatnonzero(stack.row_sums), np.flatnonzero(stack.column_sums)
    kinds = [
        _deal(_margin(true.take(rows), stack.row_sums[rows]), row_keys[rows], buckets),
        _deal(
            _margin(pred.take(columns), stack.column_sums[columns]), column_keys[columns], buckets
        ),
        _deal(table.cells(), row_keys[stack.rows] + column_keys[stack.columns], buckets),
    ]
    return [Piece(bucket, parts) for bucket, parts in enumerate(zip(*kinds, strict=True))]


def bucket_spectra(pieces: Sequence[Piece]) -> list[Floats]:
    """The row, column and cell spectra of all the pieces of one bucket."""
    kinds = zip(*(piece.parts for piece in pieces), strict=True)
    return [spectrum(merge(parts).stack.counts) for parts in kinds]


def _margin(labels: Encoded, sums: Array) -> LabelledCells:
    return LabelledCells(labels, Encoded(np.zeros(len(sums), np.int8)), sums)


def _deal(cells: LabelledCells, keys: Array, buckets: int) -> list[LabelledCells]:
    place = ((keys >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).astype(np.uint16)
    order = np.argsort(place, kind="stable")
    counts = cells.counts.astype(np.min_scalar_type(-int(cells.counts.max(initial=0)) - 1))
    return [
        LabelledCells(cells.true.take(own).trimmed(), cells.pred.take(own).trimmed(), counts[own])
        for own in np.split(order, np.cumsum(np.bincount(place, minlength=buckets))[:-1])
    ]


def _stable_keys(axis: Encoded) -> Array:
    """A uint64 for each group that depends on its label's value alone, not on its type."""
    if axis.names is None and axis.dtype.kind in "iubf":
        return axis.codes.astype(np.int64).view(np.uint64)
    codes, names = axis.named()
    if names.dtype.kind in "iub":
        known = names.astype(np.uint64)
    else:
        known = np.fromiter(map(_stable_key, names), np.uint64, len(names))
    unnamed = np.arange(axis.unnamed, dtype=np.uint64)  # they match nothing, so any key will do
    return np.concatenate([known, unnamed, np.zeros(1, np.uint64)])[codes]


def _stable_key(label: Any) -> int:
    if isinstance(label, str):
        return zlib.crc32(label.encode(errors="surrogatepass"))
    if isinstance(label, np.datetime64 | np.timedelta64):
        return int(label.astype(f"{label.dtype.kind}8[us]").astype(np.int64)) % 2**64
    if isinstance(label, Number | np.bool_):
        number: Any = label  # Python hashes equal numbers alike, and the same in every process
        return (
            int(number) if abs(number) < 2**64 and number == int(number) else hash(number)
        ) % 2**64
    if isinstance(label, tuple):
        return hash(tuple(map(_stable_key, label))) % 2**64
    return zlib.crc32(label) if isinstance(label, bytes) else _stable_key(str(label))
