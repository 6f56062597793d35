"""Tail areas and quantiles for the oracles. They use no SciPy, which some subjects do."""

import math
from collections.abc import Callable


def normal_tails(z: float) -> float:
    """P(|Z| ≥ |z|)."""
    return math.erfc(abs(z) / math.sqrt(2))


def beta_below(x: float, a: float, b: float) -> float:
    """P(Beta(a, b) ≤ x), from the continued fraction of the incomplete beta function."""
    if not 0 < x < 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):  # the fraction converges quickly only below the mean
        return 1 - beta_below(1 - x, b, a)
    ratio_up, ratio_down, fraction, step = 1.0, 0.0, 1.0, 0
    while abs(ratio_up * ratio_down - 1) > 1e-15 and step < 100_000:
        step += 1
        m = step // 2
        above = -(a + m) * (a + b + m) if step % 2 else m * (b - m)
        term = above * x / ((a + step - 1) * (a + step))
        ratio_up, ratio_down = 1 + term / ratio_up, 1 / (1 + term * ratio_down)
        fraction *= ratio_up * ratio_down
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)


def f_above(ratio: float, df_above: float, df_below: float) -> float:
    """P(F ≥ ratio)."""
    return beta_below(df_below / (df_below + df_above * ratio), df_below / 2, df_above / 2)


def student_tails(t_squared: float, df: float) -> float:
    """P(T² ≥ t²)."""
    return f_above(t_squared, 1, df)


def where_it_reaches(rising: Callable[[float], float], level: float, most: float = 1.0) -> float:
    """By bisection between 0 and ``most``."""
    low, high = 0.0, most
    for _ in range(44):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < level else (low, middle)
    return (low + high) / 2


def z_for(confidence: float) -> float:
    """The z with P(|Z| ≤ z) = confidence."""
    return where_it_reaches(lambda z: 1 - normal_tails(z), confidence, 8.0)
