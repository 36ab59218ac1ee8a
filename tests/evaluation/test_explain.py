import numpy as np
import pytest

import clusterscore as cs
from tests.support import GOLDEN, labels_of, noisy_pair


@pytest.mark.parametrize("case", GOLDEN["tables"], ids=lambda case: case["name"])
def test_f1_is_that_of_kappas_matching(case):
    found = cs.explain(*labels_of(case["table"]))
    f1 = [found.classes[i]["f1"] for i in range(len(case["table"]))]
    assert any(
        f1 == pytest.approx([float(x) for x in option])
        for option in case["values"]["matched_f_options"]
    )


def test_names_splits_and_merges():
    true = ["T"] * 10 + ["B"] * 6 + ["NK"] * 2 + ["rare"]
    found = cs.explain(true, [7] * 6 + [3] * 4 + [5] * 8 + [-1], noise=-1)
    assert found.classes["B"] == {
        "class": "B",
        "size": 6,
        "partner": 5,
        "overlap": 6,
        "precision": 0.75,
        "recall": 1,
        "f1": 6 / 7,
    }
    assert found.classes["NK"]["partner"] is None
    assert found.classes["rare"]["partner"] == "(singleton 1)"
    assert (found.splits, found.merges, found.relation) == (
        {"T": [7, 3]},
        {5: ["B", "NK"]},
        "neither",
    )
    assert "T into 7, 3" in str(found)


def test_refinement():
    coarse, fine = [0, 0, 1, 1], [0, 1, 2, 2]
    pairs = [(coarse, fine), (fine, coarse), (fine, fine)]
    assert [cs.explain(*pair).relation for pair in pairs] == [
        "pred_refines_true",
        "true_refines_pred",
        "identical",
    ]


def test_label_names_do_not_break_ties():
    true, pred = noisy_pair(np.random.default_rng(0), 60, 25, moved=0.8)
    first, second = cs.explain(true, pred), cs.explain(-true, 99 - pred)
    assert [r["partner"] for r in first.to_records()] == [
        r["partner"] and 99 - r["partner"] for r in second.to_records()
    ]


def test_it_stays_short_at_100_000_clusters():
    found = cs.explain(*noisy_pair(np.random.default_rng(0), 1_000_000, 100_000, moved=0.2))
    assert len(found.classes) > 99_900
    assert len(str(found).splitlines()) < 30
    assert len(str(found)) < 3000
