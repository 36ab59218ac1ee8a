import numpy as np
import pandas as pd
import pytest

import clusterscore as cs

TRUTH = {"a": 0, "b": 0, "c": 1, "d": 1, "e": 2}


@pytest.mark.parametrize("left", [dict, pd.Series])
@pytest.mark.parametrize("right", [dict, pd.Series])
def test_order_does_not_matter_and_extras_are_noted(left, right):
    pred = {"z": 9, "e": 5, "c": 6, "a": 7, "d": 5, "b": 7}
    scores = cs.compare(left(TRUTH), right(pred))
    assert scores == cs.compare([0, 0, 1, 1, 2], [7, 7, 6, 5, 5])
    assert "covers 5 of the 5 objects" in scores.notes[0]
    assert scores.notes[1] == "1 object only in labels_pred: left out."


def test_absent_ids_follow_the_missing_policy():
    pred = {"a": 1, "b": 1, "c": 2}
    with pytest.raises(ValueError, match="no label for 2 objects"):
        cs.compare(TRUTH, pred)
    assert cs.compare(TRUTH, pred, missing="cluster") == cs.compare(
        [0, 0, 1, 1, 2], [1, 1, 2, 3, 3]
    )


def test_repeated_ids():
    agreeing = pd.Series([0, 0, 0, 1, 1, 2], index=list("abacde"))
    for pair in [(agreeing, TRUTH), (TRUTH, agreeing), (agreeing, agreeing)]:
        table = cs.ContingencyTable.from_labels(*pair)
        assert table.to_dense().tolist() == np.diag([2, 2, 1]).tolist()
        assert "each id is counted once" in table.notes[0]
    clashing = pd.Series([0, 1, 2], index=list("aba"))
    for pair in [(clashing, TRUTH), (TRUTH, clashing)]:
        with pytest.raises(ValueError, match="repeats the id 'a' with two different labels"):
            cs.compare(*pair)


def test_weights_are_joined_too():
    weights = {"e": 5, "d": 4, "c": 3, "b": 2, "a": 1}
    table = cs.ContingencyTable.from_labels(TRUTH, TRUTH, sample_weight=pd.Series(weights))
    assert table.row_sums.tolist() == [3, 7, 5]
    table = cs.ContingencyTable.from_labels(TRUTH, TRUTH, sample_weight=weights)
    assert table.row_sums.tolist() == [3, 7, 5]
    with pytest.raises(ValueError, match="sample_weight lacks 4 ids"):
        cs.compare(TRUTH, TRUTH, sample_weight={"a": 1})


def test_a_series_beside_an_array_goes_by_position():
    assert cs.compare(pd.Series([0, 0, 1], index=[5, 5, 5]), [3, 3, 4])["ari"] == 1


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({1: 0, 2: 0}, "no ids in common.*'a' and 1"),
        ([0] * 5, "no ids to join on"),
        ({None: 1}, "missing id"),
    ],
)
def test_what_cannot_be_joined(other, message):
    with pytest.raises(ValueError, match=message):
        cs.compare(TRUTH, other)
