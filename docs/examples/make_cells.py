"""Make cells.csv, the README's example: synthetic cells of six types, clustered by k-means."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

rng = np.random.default_rng(0)
sizes = {
    "T cell": 240,
    "B cell": 120,
    "monocyte": 110,
    "NK cell": 70,
    "dendritic": 40,
    "platelet": 20,
}
centres = np.array([[0, 0], [6, 0], [3, 7], [-2.6, 2], [6.5, 7], [-5, 8]])
kind = rng.permutation(np.repeat(np.arange(6), list(sizes.values())))
X = (centres[kind] + rng.normal(size=(len(kind), 2))).round(2)

cells = pd.DataFrame({"cell_type": np.array(list(sizes))[kind], "x": X[:, 0], "y": X[:, 1]})
for k in (3, 6, 40):
    cells[f"kmeans_{k}"] = KMeans(k, n_init=10, random_state=0).fit_predict(X)
cells.to_csv(Path(__file__).with_name("cells.csv"), index_label="id")
