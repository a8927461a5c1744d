"""On the Türkiye questionnaires: planted abnormal responses, and how often intervals hold.

python benchmarks/ratings_quality.py turkiye.csv [--seeds 100 120]

Each seed replaces 3% of the responses. The thresholds were chosen on seeds 0 to 9.
"""

import argparse
from pathlib import Path

import numpy as np

from kesheng.ratings import Options
from kesheng.ratings.abnormal import LEAST_LEAN, find_abnormal
from kesheng.ratings.labels import cross
from kesheng.ratings.questionnaire import read_questionnaire
from kesheng.ratings.standings import intervals
from kesheng.tables import read_table

PLANTED_SHARE = 0.03
PLANTS = {
    "random clicks": lambda rows, random: random.integers(0, 5, rows.shape) / 4,
    "1, 5, 1, 5": lambda rows, random: np.indices(rows.shape)[1] % 2,
    "scale read backwards": lambda rows, random: 1 - rows,
    "all 1": lambda rows, random: 0 * rows,
}


def report_plants(title: str, units: np.ndarray, groups: np.ndarray, seeds: range) -> None:
    flagged = find_abnormal(units, groups).abnormal
    print(f"\n{title}: {len(units):,} responses, {flagged.mean():.1%} flagged as they are")
    print(f"{'':22} precision  recall  recall where the group has a direction")
    for name, plant in PLANTS.items():
        hits = flags = plants = judged = 0
        for seed in seeds:
            random = np.random.default_rng(seed)
            is_planted = random.random(len(units)) < PLANTED_SHARE
            mixed = units.copy()
            mixed[is_planted] = plant(units[is_planted], random)
            flagged = find_abnormal(mixed, groups).abnormal
            lean = np.abs(np.bincount(groups, 2 * mixed.mean(axis=1) - 1) / np.bincount(groups))
            hits += np.sum(flagged & is_planted)
            flags += flagged.sum()
            plants += is_planted.sum()
            judged += np.sum(is_planted & (lean >= LEAST_LEAN)[groups])
        print(f"{name:22} {hits / flags:9.2f} {hits / plants:7.2f} {hits / judged:7.2f}")


def report_coverage(units: np.ndarray, groups: np.ndarray) -> None:
    random = np.random.default_rng(0)
    scores = [units[groups == group].mean(axis=1) for group in np.unique(groups)] * 300
    truth = np.array([each.mean() for each in scores])
    for size in (3, 10, 30, 100):
        drawn = np.concatenate([random.choice(each, size) for each in scores])
        low, high = intervals(drawn, np.arange(len(drawn)) // size)
        held = np.mean((low <= truth) & (truth <= high))
        print(f"95% intervals from {size:3} responses hold {held:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--seeds", type=int, nargs=2, default=[100, 120])
    arguments = parser.parse_args()
    source = read_questionnaire(read_table(arguments.file), Options())
    units, groups = source.units, cross(source.keys, len(source.units))[1]
    # Its classes are divided and average about 3. Those at most schools average over 4.
    satisfied = units.mean(axis=1) > 0.5
    for title, rows in (("The whole file", slice(None)), ("Responses above 3", satisfied)):
        report_plants(title, units[rows], groups[rows], range(*arguments.seeds))
        report_coverage(units[rows], groups[rows])


if __name__ == "__main__":
    main()
