"""How often the score's 95% interval holds the true score, in simulated classes."""

import numpy as np

from kesheng.opinion.scale import score_interval, score_of

CLASSES = 20_000
VOTES = (1.0, 0.5, 0.0)
POPULATIONS = {
    "90% praise": (0.9, 0.0, 0.1),
    "70% praise, 15% mixed": (0.7, 0.15, 0.15),
    "even split": (0.5, 0.0, 0.5),
    "20% praise": (0.2, 0.0, 0.8),
}


def coverage(shares: tuple[float, ...], opinions: int, random: np.random.Generator) -> float:
    truth = score_of(float(np.dot(shares, VOTES)))
    approvals = random.multinomial(opinions, shares, CLASSES) @ VOTES / opinions
    intervals = (score_interval(float(approval), opinions) for approval in approvals)
    return sum(low <= truth <= high for low, high in intervals) / CLASSES


if __name__ == "__main__":
    seeded = np.random.default_rng(0)
    for name, population in POPULATIONS.items():
        figures = (f"{size}: {coverage(population, size, seeded):.1%}" for size in (3, 10, 30, 100))
        print(f"{name:24}", *figures, sep="  ")
