"""Kesheng's k-modes beside the `kmodes` package: agreement with known classes, and CPU time.

python benchmarks/kmodes_comparison.py CATEGORICAL_FOLDER [--speed]

The folder holds UCI sets as CSV, class last. Run `pip install kmodes` first: only this benchmark
uses it, and Kesheng does not depend on it. `--speed` takes the package about a minute.
"""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from kmodes.kmodes import KModes as PackageKModes
from sklearn.metrics import adjusted_rand_score

from kesheng.estimators.kmodes import KModes

REPORTED = ["soybean_small", "zoo", "vote"]
DEVELOPMENT = ["car", "kr_vs_kp", "mushroom", "nursery", "tic_tac_toe"]  # chose the defaults
STUDY_ROWS = 237_924

VARIANTS = {
    "kmodes package, Cao start": lambda k: PackageKModes(k, init="Cao", n_init=1),
    "AVF and SSE start": lambda k: KModes(k, distance="matching", relocate=False),
    "+ relocation": lambda k: KModes(k, distance="matching"),
    "+ co-occurrence": lambda k: KModes(k, relocate=False),
    "+ both (the default)": lambda k: KModes(k),
    "the default, K by the elbow": lambda k: KModes(),
}


def compare(folder: Path, names: list[str]) -> None:
    tables = []
    for name in names:
        with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            tables.append(np.array(list(csv.reader(file))[1:]))
    print(f"{'adjusted Rand':28}", *(f"{name:>13}" for name in [*names, "mean"]))
    for label, make in VARIANTS.items():
        scores = [
            adjusted_rand_score(rows[:, -1], make(len(set(rows[:, -1]))).fit(rows[:, :-1]).labels_)
            for rows in tables
        ]
        print(f"{label:28}", *(f"{score:13.3f}" for score in [*scores, np.mean(scores)]))


def responses(count: int, items: int) -> np.ndarray:
    random = np.random.default_rng(0)
    answers = random.normal(3.8, 0.9, (count, 1)) + random.normal(0, 0.9, (count, items))
    return answers.round().clip(1, 5).astype(int)


def cpu_seconds(model: KModes | PackageKModes, rows: np.ndarray) -> float:
    start = time.process_time()
    model.fit(rows)
    return time.process_time() - start


def time_both() -> None:
    rows = responses(STUDY_ROWS, 4)
    print(f"{len(rows):,} synthetic four-item responses, {len(np.unique(rows, axis=0))} distinct")
    package = cpu_seconds(PackageKModes(3, init="Cao", n_init=1), rows)
    print(f"  kmodes package, K = 3: {package:.2f} s")
    for label, model in (("K = 3", KModes(3)), ("K = 1 to 8", KModes())):
        seconds = cpu_seconds(model, rows)
        print(f"  Kesheng, {label}: {seconds:.2f} s, {package / seconds:.0f} times as fast")
    for count in (20_000, 200_000):
        print(
            f"{count:,} responses of 28 items: {cpu_seconds(KModes(3), responses(count, 28)):.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    compare(arguments.folder, REPORTED)
    compare(arguments.folder, DEVELOPMENT)
    if arguments.speed:
        time_both()


if __name__ == "__main__":
    main()
