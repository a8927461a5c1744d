"""Types that the whole job shares."""

from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict
from scipy.stats import rankdata

from kesheng.estimators.arrays import Floats


class Saved(BaseModel):
    """A part of a model file."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Notice(NamedTuple):
    """A warning, for the command line and for the report."""

    english: str
    chinese: str


def rank_correlation(first: Floats, second: Floats) -> float:
    """Spearman's, over the rows that have both, and 0 if either never varies."""
    both = ~np.isnan(first + second)
    if not both.any() or not np.ptp(first[both]) or not np.ptp(second[both]):
        return 0.0
    return float(np.corrcoef(rankdata(first[both]), rankdata(second[both]))[0, 1])
