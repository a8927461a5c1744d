"""Fit a model's confidence to labels that no language model gave, and cross-validate that.

python models/calibrate.py sentences.csv service/kesheng/opinion/bundled

Only the two numbers of the calibration change. Sentiment and polarity stay as they are.
"""

import argparse
import csv
from dataclasses import replace
from pathlib import Path

from kesheng.opinion.evaluation import Reading, measure
from kesheng.opinion.model import Calibration, OpinionModel
from kesheng.opinion.reader import OpinionReader
from kesheng.opinion.training import calibrated, fit_calibration

FOLDS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("model", type=Path)
    arguments = parser.parse_args()
    model = replace(OpinionModel.load(arguments.model), calibration=Calibration())
    reader = OpinionReader(model)
    with arguments.sentences.open(encoding="utf-8-sig", newline="") as file:
        readings = [Reading(row["label"], reader.read(row["text"])) for row in csv.DictReader(file)]

    held_out = []
    for fold in range(FOLDS):
        others = [each for number, each in enumerate(readings) if number % FOLDS != fold]
        calibration = fit_calibration(others)
        held_out += [calibrated(each, calibration) for each in readings[fold::FOLDS]]
    print(f"Cross-validated: {measure(held_out)}")
    replace(model, calibration=fit_calibration(readings)).save(arguments.model)


if __name__ == "__main__":
    main()
