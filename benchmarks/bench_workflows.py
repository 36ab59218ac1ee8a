"""asv: many labelings, groups, error bars, streams, Dask and the command line."""

import tempfile

import dask.array as da
import numpy as np

import clusterscore as cs
from benchmarks.inputs import labelings
from benchmarks.processes import run_python, write_csv


class Many:
    def setup(self):
        self.runs = [np.random.default_rng(i).integers(0, 10 + i // 2, 11_000) for i in range(60)]
        self.true, self.pred = labelings(200_000, 5)
        self.time_all_pairs()
        self.time_groups()
        self.time_error_bars()

    def time_all_pairs(self):
        cs.pairwise_scores(self.runs, metric="nmi")

    def time_groups(self):
        options = {"metrics": "ami", "baselines": False, "confidence": None}
        cs.evaluate(self.true, {"x": self.pred}, groups=np.arange(200_000) // 50, **options)

    def time_error_bars(self):
        cs.evaluate(self.true, {"x": self.pred})


class Chunks:
    params = ([100, 10**6],)
    param_names = ("clusters",)

    def setup(self, clusters):
        self.labels = labelings(10**7, clusters)
        self.lazy = [da.from_array(x, 10**6, name=False) for x in self.labels]
        self.time_stream(clusters)

    def time_stream(self, _):
        stream = cs.TableAccumulator()
        for chunk in zip(*(np.split(x, 10) for x in self.labels), strict=True):
            stream.update(*chunk)
        cs.score_table(stream.table(), "ami")

    def time_dask(self, _):
        cs.distributed.compare(*self.lazy, "ami")


class CommandLine:
    params = (["clusterscore", "pandas and scikit-learn"],)
    param_names = ("program",)

    def setup(self, program):
        self.folder = tempfile.TemporaryDirectory()
        self.arguments = write_csv(self.folder.name, 500_000)[program != "clusterscore"]

    def teardown(self, _):
        self.folder.cleanup()

    def time_csv(self, _):
        run_python(*self.arguments)

    def track_megabytes(self, _):
        return run_python(*self.arguments)[1]
