"""Rank correlation of a course's score with its mean stars, on the reviews' test split.

python benchmarks/course_ranking.py reviews.csv.gz
"""

import argparse
import csv
import gzip
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from scipy.stats import bootstrap, spearmanr

from kesheng.opinion.grade import summarize
from kesheng.opinion.reader import bundled_reader

MIN_REVIEWS = 30


def correlation(scores: list[float], stars: list[float]) -> float:
    return float(spearmanr(scores, stars).statistic)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reviews", type=Path)
    by_course = defaultdict(list)
    with gzip.open(parser.parse_args().reviews, "rt", encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["split"] == "test":
                by_course[row["course"]].append(row)
    courses = [rows for rows in by_course.values() if len(rows) >= MIN_REVIEWS]

    texts = list({row["text"] for rows in courses for row in rows})
    read = dict(zip(texts, bundled_reader().read_many(texts), strict=True))
    scores = [summarize([read[row["text"]]] for row in rows).score for rows in courses]
    stars = [fmean(float(row["stars"]) for row in rows) for rows in courses]
    resampled = bootstrap((scores, stars), correlation, paired=True, n_resamples=1000, rng=0)
    low, high = resampled.confidence_interval
    print(f"Model {bundled_reader().version}: {len(courses)} courses")
    print(f"Spearman {correlation(scores, stars):.2f} (95% interval {low:.2f} to {high:.2f})")


if __name__ == "__main__":
    main()
