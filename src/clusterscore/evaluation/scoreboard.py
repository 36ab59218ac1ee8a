"""Ranking candidates whose tables or scores are already made."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from clusterscore._text import Display, Tabular
from clusterscore.evaluation.compare import score_summary
from clusterscore.evaluation.jobs import scorer
from clusterscore.evaluation.records import Record, ranked_records, wide_table
from clusterscore.evaluation.scores import Scores
from clusterscore.registry import METRICS, select
from clusterscore.table.contingency import ContingencyTable


class Scoreboard(Tabular):
    """Ranked scores with no error bars."""

    def __init__(self, scores: Mapping[str, Scores], notes: Sequence[str] = ()) -> None:
        self._scores = scores
        self.notes = [*notes, *(f"{name}: {x}" for name, own in scores.items() for x in own.notes)]

    def to_records(self) -> list[Record]:
        """The records of `Report.to_records`."""
        by_metric = [
            ranked_records(
                {name: own[metric] for name, own in self._scores.items()}, METRICS[metric]
            )
            for metric in next(iter(self._scores.values()))
        ]
        return [records[name] for name in self._scores for records in by_metric]

    def _display(self) -> Display:
        return *wide_table(self.to_records()), self.notes


def score_tables(
    tables: Mapping[str, ContingencyTable],
    metrics: Iterable[str] | str | None,
    notes: Sequence[str],
) -> Scoreboard:
    """Score every table, each metric by one method for all."""
    summaries = [table._summary for table in tables.values()]
    jobs = [lambda: [summary for summary in summaries if summary.n]]
    rows = [replace(row, function=scorer(row, jobs)) for row in select(metrics)]
    return Scoreboard(
        {name: score_summary(t._summary, rows, t.notes) for name, t in tables.items()}, notes
    )
