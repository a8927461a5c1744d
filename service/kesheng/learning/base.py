"""Types that the whole job shares."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict

from kesheng.estimators.arrays import Floats


class ModelPart(BaseModel):
    """A part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Notice(NamedTuple):
    """A warning, for the command line and for the report."""

    english: str
    chinese: str


def rank_correlation(first: Floats, second: Floats) -> float:
    """Return Spearman's correlation over the rows that have both, or 0 if either never varies."""
    from scipy.stats import spearmanr  # slow to import

    both = ~np.isnan(first + second)
    if not both.any() or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return float(spearmanr(first[both], second[both]).statistic)
