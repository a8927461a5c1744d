"""Hold a trained opinion model, and save and load its two files."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import exp, log
from pathlib import Path
from typing import NamedTuple, Self
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from kesheng.errors import BadInput
from kesheng.estimators.arrays import Floats
from kesheng.opinion.comment import Sentiment
from kesheng.text.pauses import Pauses

BUNDLED_MODEL = Path(__file__).with_name("bundled")
CLAUSE_LABELS: tuple[Sentiment, ...] = ("positive", "negative", "neutral")
ARRAYS = ("class_count", "feature_count", "feature_weight", "taught")

# Roughly how the clauses of a text divide among CLAUSE_LABELS, given the label of the whole.
# Stars say little: a quarter of one-star reviews are praise.
CLAUSE_SHARES = {
    "positive": (0.80, 0.01, 0.19),
    "negative": (0.02, 0.75, 0.23),
    "mixed": (0.42, 0.42, 0.16),
    "neutral": (0.02, 0.02, 0.96),
    "1": (0.25, 0.55, 0.20),
    "2": (0.30, 0.50, 0.20),
    "3": (0.45, 0.38, 0.17),
    "4": (0.65, 0.20, 0.15),
    "5": (0.78, 0.04, 0.18),
}


class Calibration(NamedTuple):
    """Platt scaling, from the log-odds of a reading to the log-odds that it is right."""

    slope: float = 1.0
    intercept: float = 0.0

    def apply(self, chance: float) -> float:
        return 1 / (1 + exp(-self.slope * log(chance / (1 - chance)) - self.intercept))


@dataclass(frozen=True, eq=False)
class OpinionModel:
    """Weighted naive Bayes over clauses. It keeps counts, so that training can go on from it."""

    features: list[str]
    class_count: NDArray[np.float32]  # in the order of CLAUSE_LABELS
    feature_count: NDArray[np.float32]  # a row for each label
    feature_weight: NDArray[np.float32]
    taught: NDArray[np.float32]  # the part of `feature_log_odds` that came from a school's labels
    smoothing: float
    pauses: Pauses
    familiar_pairs: list[str]  # of characters, which are never taken for a recogniser's slip
    calibration: Calibration

    def prior_log_odds(self) -> tuple[float, float]:
        """Return the prior log-odds of praise and of complaint, each against no opinion."""
        praise, complaint, neutral = np.log(self.class_count).tolist()
        return praise - neutral, complaint - neutral

    def log_likelihood(self) -> Floats:
        """Return each feature's smoothed log-likelihood, in a row for each label."""
        smoothed = self.feature_count.astype(np.float64) + self.smoothing
        return np.asarray(np.log(smoothed / smoothed.sum(axis=1, keepdims=True)))

    def feature_log_odds(self) -> Floats:
        """Return what each feature adds to the prior log-odds of praise, and of complaint."""
        log_likelihood = self.log_likelihood()
        return np.asarray((log_likelihood[:2] - log_likelihood[2]) * self.feature_weight)

    def sightings(self) -> Iterator[tuple[str, float]]:
        """Yield each feature with its count over all the labels."""
        return zip(self.features, self.feature_count.sum(axis=0).tolist(), strict=True)

    def digest(self) -> bytes:
        arrays = b"".join(getattr(self, name).tobytes() for name in ARRAYS)
        return hashlib.sha256(self._json().encode() + arrays).digest()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        np.savez_compressed(folder / "model.npz", **{name: getattr(self, name) for name in ARRAYS})
        (folder / "model.json").write_text(self._json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            fields = json.loads((folder / "model.json").read_text(encoding="utf-8"))
            fields["pauses"] = Pauses(**fields["pauses"])
            fields["calibration"] = Calibration(*fields["calibration"])
            with (folder / "model.npz").open("rb") as file, np.load(file) as arrays:
                model = cls(**fields | {"taught": None} | dict(arrays))
        except (ValueError, KeyError, TypeError, EOFError, BadZipFile):
            raise BadInput(
                "{folder} holds a damaged opinion model, or none.", folder=folder
            ) from None
        if model.feature_count.shape != (len(CLAUSE_LABELS), len(model.features)):
            raise BadInput(
                "The two files in {folder} come from different opinion models.", folder=folder
            )
        if model.taught is None:
            # It was stored with no record of what the school taught, so half is taken for that.
            return replace(model, taught=model.feature_log_odds().astype(np.float32) / 2)
        return model

    def _json(self) -> str:
        fields = {name: value for name, value in vars(self).items() if name not in ARRAYS}
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"), default=vars)
