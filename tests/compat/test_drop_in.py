"""The 19 names against scikit-learn's, and against the hard cases where it loses digits."""

import builtins
import inspect
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import sklearn
from sklearn.metrics import cluster as sk

import clusterscore as cs
from clusterscore.compat.patch import NAMES
from tests.support import CASES, noisy_pair

TWO_LABELINGS = [
    name for name in NAMES if "labels_pred" in inspect.signature(getattr(cs, name)).parameters
]


def argument(value):
    return eval(value["expr"], {"np": np, "pd": pd, "sp": sp}) if isinstance(value, dict) else value


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_hard_case(case):
    if "StringDType" in str(case) and not hasattr(np.dtypes, "StringDType"):
        pytest.skip("needs NumPy 2")
    function, args = getattr(cs, case["function"]), [argument(x) for x in case["args"]]
    options = {key: argument(x) for key, x in case["kwargs"].items()}
    if "raises" in case:
        with pytest.raises(getattr(builtins, case["raises"])):
            function(*args, **options)
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        answer = function(*args, **options)
    assert bool(caught) == (case.get("warns", False) or case["id"] == "labels-none-silhouette")
    assert all(warning.filename == __file__ for warning in caught)
    np.testing.assert_allclose(
        answer, case["expected"], case["tolerance"]["rel"], case["tolerance"]["abs"]
    )


@pytest.mark.parametrize("name", sk.__all__)
def test_signatures(name):
    def shape(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    theirs = shape(getattr(sk, name))
    if name == "fowlkes_mallows_score":  # before 1.9 it also took `sparse`
        theirs = theirs[:2]
    assert shape(getattr(cs, name)) == theirs


@pytest.mark.parametrize("name", TWO_LABELINGS)
def test_values_and_types(name):
    rng = np.random.default_rng(0)
    for n, k in [(12, 3), (100, 5), (300, 90), (5000, 12)]:
        true, pred = noisy_pair(rng, n, k)
        for pair in [(true, pred), (true.astype(str), (pred * 1.0).tolist())]:
            ours, theirs = getattr(cs, name)(*pair), getattr(sk, name)(*pair)
            assert isinstance(theirs, type(ours))
            assert np.asarray(ours).dtype == np.asarray(theirs).dtype
            np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_contingency_matrix_options():
    assert cs.contingency_matrix([np.nan, 1, np.nan], [0, 0, 0]).tolist() == [[1], [2]]
    labels = [2.5, 7, 1, 7], [b"x", b"a", b"a", b"x"]
    for options in ({}, {"eps": 0.5}, {"dtype": np.float32}, {"sparse": True}):
        ours, theirs = (m.contingency_matrix(*labels, **options) for m in (cs, sk))
        assert (type(ours), ours.dtype, ours.shape) == (type(theirs), theirs.dtype, theirs.shape)
        assert abs(ours - theirs).max() == 0
    assert cs.contingency_matrix([], []).shape == (0, 0)
    if "sparse_interface" in sklearn.get_config():
        with sklearn.config_context(sparse_interface="sparray"):
            assert type(cs.contingency_matrix(*labels, sparse=True)) is sp.csr_array


@pytest.mark.parametrize(
    ("labels", "read_as"),
    [
        (np.ma.array([0, 0, 1, 1], mask=[0, 1, 0, 0]), [0, 0, 1, 1]),
        (np.array(["2020", "NaT", "NaT", "2021"], "M8[D]"), [0, 1, 1, 2]),
    ],
)
def test_doubtful_input_gets_an_answer_and_a_warning(labels, read_as):
    with pytest.warns(UserWarning, match="has m"):
        assert cs.adjusted_rand_score(labels, read_as) == 1


def test_errors_keep_their_types():
    from sklearn.utils._param_validation import InvalidParameterError

    with pytest.raises(InvalidParameterError, match="'beta' parameter"):
        cs.v_measure_score([0], [0], beta=-1)
    with pytest.raises(TypeError, match="bytes"):
        cs.rand_score([b"a"], [0])
    with pytest.raises(ValueError, match="contains infinity"):
        cs.rand_score([np.inf], [0])
    with pytest.raises(ValueError, match="sums to 10"):
        cs.expected_mutual_information([[1, 2], [3, 4]], 12)


def test_consensus_score():
    rng = np.random.default_rng(0)
    a, b = ((rng.random((k, 30)) < 0.4, rng.random((k, 20)) < 0.4) for k in (4, 6))
    for similarity in ("jaccard", lambda *parts: parts[0] @ parts[2].astype(float) / 30):
        expected = sk.consensus_score(a, b, similarity=similarity)
        assert cs.consensus_score(a, b, similarity=similarity) == pytest.approx(expected)
