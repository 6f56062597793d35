"""How much work each --effort asks for."""

import math
from typing import NamedTuple

from enew.properties.records.run import Effort


class Workload(NamedTuple):
    scale: float
    """Multiplies the number of random inputs."""
    searched: int
    """The inputs of one search by Hypothesis."""
    most_rows: float
    call_seconds: float
    """The processor time that one call on a large input may take."""
    budget_seconds: float
    """What one Monte Carlo check may take."""
    margin: float
    """How far a procedure's mean may lie from the right one."""
    claim_margin: float
    """Multiplies the theory's margins. Below 3/4, twelve looks would not always settle them."""
    splits: tuple[int, float]
    """The calls for a splitter's uniformity, and the margin that a right one reaches in them."""
    leak_margins: tuple[float, float]
    """How far above chance a mean must be shown to lie for a fail, and how near for a pass."""
    largest_look: int
    longest_bet: int


EFFORTS: dict[Effort, Workload] = {
    "quick": Workload(1 / 8, 12, 50_000, 3, 120, 0.05, 2, (2048, 0.1), (0.01, 0.05), 2**14, 8000),
    "standard": Workload(
        1, 60, math.inf, 10, 600, 0.05, 1, (8192, 0.05), (0.01, 0.05), 2**16, 16_000
    ),
    "deep": Workload(
        20, 1200, math.inf, 60, 12e3, 0.01, 0.75, (2**18, 0.01), (0.005, 0.01), 2**21, 320_000
    ),
}
