"""Wilson's interval for a share. Unlike the normal one, it stays honest when all agree."""

from statistics import NormalDist
from typing import TypeVar

from kesheng.estimators.arrays import Floats

_Z_95 = NormalDist().inv_cdf(0.975)

Share = TypeVar("Share", float, Floats)


def wilson_interval(share: Share, votes: Share) -> tuple[Share, Share]:
    """Return the 95% interval of a share, or of many. Rounding may leave an end outside 0 to 1."""
    spread = _Z_95**2 / votes
    centre = share + spread / 2
    margin = (spread * share * (1 - share) + spread**2 / 4) ** 0.5
    return (centre - margin) / (1 + spread), (centre + margin) / (1 + spread)
