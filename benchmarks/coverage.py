"""Simulate how often the error bars cover, and how often a paired test rejects a true null.

python -m benchmarks.coverage
"""

import numpy as np

import clusterscore as cs

METRICS = ("nmi", "ami", "ari")


def sample(rng, n, k):
    """A truth, and two equally good candidates that each move 30% of the objects at random."""
    truth = rng.integers(0, k, n)
    return truth, {x: np.where(rng.random(n) < 0.3, rng.integers(0, k, n), truth) for x in "ab"}


def simulate(n, k, trials, groups=None):
    """For each metric: coverage, width over the ideal width, and the test's rejection rate."""
    rng, rows = np.random.default_rng([n, k]), []
    for trial in range(trials):
        report = cs.evaluate(
            *sample(rng, n, k), metrics=METRICS, groups=groups, baselines=False, random_state=trial
        )
        rows.append(
            [
                (
                    report.value("a", m),
                    *report.interval("a", m),
                    report.value("b", m),
                    report.paired_test("a", "b", m).p_value,
                )
                for m in METRICS
            ]
        )
    value, low, high, other, p_value = np.array(rows).transpose(2, 0, 1)
    values = np.concatenate([value, other])
    target, ideal = values.mean(axis=0), 2 * 1.96 * values.std(axis=0)
    covered = ((low <= target) & (target <= high)).mean(axis=0)
    return covered, (high - low).mean(axis=0) / ideal, (p_value < 0.05).mean(axis=0)


def main():
    print("| n | clusters | coverage | width / ideal | false rejections |\n|---|---|---|---|---|")
    for n, k, size in [(500, 3, 0), (500, 20, 0), (500, 100, 0), (5000, 1000, 0), (1200, 4, 40)]:
        results = simulate(n, k, 500, np.arange(n) // size if size else None)
        cells = [" / ".join(f"{x:.2f}" for x in own) for own in results]
        where = f", in groups of {size}" if size else ""
        print(f"| {n:,}{where} | {k:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
