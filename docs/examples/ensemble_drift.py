"""Average NMI to an ensemble moves with n and with k0, whatever the consensus method.

python docs/examples/ensemble_drift.py [TABLE]

The data are scikit-learn's digits, or a table whose last column is the class.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_digits

import clusterscore as cs


def experiment(X, classes, n, k0, seed=0):
    """Twenty k-means runs with k0 to 20 clusters on n points, and two consensus methods."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(X))[:n]
    counts = np.linspace(k0, 20, 20).round().astype(int)
    members = [
        KMeans(k, n_init=1, random_state=i).fit_predict(X[rows]) for i, k in enumerate(counts)
    ]
    votes = np.hstack([np.eye(k)[member] for k, member in zip(counts, members, strict=True)])
    methods = {
        "linkage": AgglomerativeClustering(10, metric="cosine", linkage="average"),
        "k-means": KMeans(10, n_init=3, random_state=0),
    }
    consensus = {name: method.fit_predict(votes) for name, method in methods.items()}
    report = cs.evaluate_ensemble(members, consensus)
    return {
        "n": n,
        "k0": k0,
        **report.scores,
        "best member": report.best_member,
        "ceiling": report.ceiling,
        "linkage to truth": cs.normalized_mutual_info_score(classes[rows], consensus["linkage"]),
    }


def sweep(X, classes):
    settings = [(40, 2), (40, 10), (1000, 2), (1000, 10)]
    return pd.DataFrame([experiment(X, classes, n, k0) for n, k0 in settings])


def load(path):
    table = pd.read_csv(path, sep=None, engine="python").filter(regex="^(?!Unnamed)")
    return table.iloc[:, :-1].to_numpy(float), table.iloc[:, -1].to_numpy()


if __name__ == "__main__":
    data = load(sys.argv[1]) if len(sys.argv) > 1 else load_digits(return_X_y=True)
    print(sweep(*data).round(2).to_string(index=False))
