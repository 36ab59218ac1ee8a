"""Inputs and reference values that several test modules use."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.reference import oracle

ROOT = Path(__file__).parent.parent
GOLDEN = json.loads((ROOT / "tests/reference/golden.json").read_text())
CASES = json.loads((ROOT / "tests/reference/cases.json").read_text())


def public_data(name):
    """A public label file kept beside the checkout; skips the test when it is absent."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"{name} is not beside the checkout")
    return path


def labels_of(table):
    """Two label arrays whose contingency table is `table`."""
    table = np.asarray(table)
    rows, columns = np.nonzero(table)
    return np.repeat(rows, table[rows, columns]), np.repeat(columns, table[rows, columns])


def noisy_pair(rng, n, k, moved=0.3):
    """A truth in up to k classes, and a renamed copy with some objects moved at random."""
    true = rng.integers(0, k, n)
    return true, np.where(rng.random(n) < moved, rng.integers(0, k, n), rng.permutation(k)[true])


def random_table(rng, n, most):
    """A table of n objects with up to `most` rows and columns, none empty, as lists."""
    true, pred = (rng.integers(0, rng.integers(1, most + 1), n) for _ in range(2))
    return oracle.contingency(true.tolist(), np.where(rng.random(n) < 0.3, true, pred).tolist())
