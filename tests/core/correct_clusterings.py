"""Correct versions of the clustering formulas, in plain Python and in NumPy."""

import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import product
from statistics import fmean

import numpy as np
from scipy import special
from scipy.spatial import distance

# Two labellings, in plain Python


def tallies(labels_true, labels_pred):
    """The sizes of the cells, the classes and the clusters."""
    true, pred = np.ravel(labels_true).tolist(), np.ravel(labels_pred).tolist()
    return Counter(zip(true, pred, strict=True)), Counter(true), Counter(pred)


def pairs(labels_true, labels_pred):
    """The pairs that share both, a class and a cluster, and all pairs."""
    counts = tallies(labels_true, labels_pred)
    shared = [sum(math.comb(size, 2) for size in sizes.values()) for sizes in counts]
    return *shared, math.comb(len(labels_true), 2)


def rand_by_pairs(labels_true, labels_pred):
    both, a, b, total = pairs(labels_true, labels_pred)
    return (total + 2 * both - a - b) / total if total else 1.0


def adjusted_rand_by_pairs(labels_true, labels_pred):
    both, a, b, total = pairs(labels_true, labels_pred)
    if a == b and a in (0, total):
        return 1.0
    chance = Fraction(a * b, total)
    return float((both - chance) / (Fraction(a + b, 2) - chance))


def fowlkes_mallows_by_pairs(labels_true, labels_pred):
    both, a, b, _ = pairs(labels_true, labels_pred)
    return both / math.sqrt(a * b) if both else 0.0


def purity_by_clusters(labels_true, labels_pred):
    cells, _, _ = tallies(labels_true, labels_pred)
    largest = Counter()
    for (_, cluster), size in cells.items():
        largest[cluster] = max(largest[cluster], size)
    return largest.total() / cells.total()


def information_of_a_cell(size, a, b, n):
    """log1p of an exact difference keeps the digits of a cell that is close to chance."""
    return size / n * math.log1p((n * size - a * b) / (a * b)) if size else 0.0


def information(cells, classes, clusters):
    """The mutual information, and the entropies of the classes and of the clusters."""
    n = cells.total()

    def entropy(sizes):
        return math.fsum(information_of_a_cell(a, a, a, n) for a in sizes.values())

    terms = (information_of_a_cell(k, classes[i], clusters[j], n) for (i, j), k in cells.items())
    return math.fsum(terms), entropy(classes), entropy(clusters)


def arithmetic_nmi(labels_true, labels_pred):
    mutual, h_true, h_pred = information(*tallies(labels_true, labels_pred))
    return 2 * mutual / (h_true + h_pred) if h_true + h_pred else 1.0


def homogeneity_by_cells(labels_true, labels_pred):
    mutual, h_true, _ = information(*tallies(labels_true, labels_pred))
    return mutual / h_true if h_true else 1.0


def completeness_by_cells(labels_true, labels_pred):
    mutual, _, h_pred = information(*tallies(labels_true, labels_pred))
    return mutual / h_pred if h_pred else 1.0


def chance_information_of_a_cell(a, b, n):
    """Walks the hypergeometric weights out from the mode, until they no longer change a sum."""
    mode = (a + 1) * (b + 1) // (n + 2)
    weights = {mode: 1.0}
    k = mode
    while k < min(a, b) and weights[k] > 1e-30:
        weights[k + 1] = weights[k] * (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
        k += 1
    k = mode
    while k > max(0, a + b - n) and weights[k] > 1e-30:
        weights[k - 1] = weights[k] * k * (n - a - b + k) / ((a - k + 1) * (b - k + 1))
        k -= 1
    return fmean([information_of_a_cell(k, a, b, n) for k in weights], weights.values())


def arithmetic_ami(labels_true, labels_pred):
    cells, classes, clusters = tallies(labels_true, labels_pred)
    n = cells.total()
    if len(classes) == len(clusters) and len(classes) in (1, n):
        return 1.0
    mutual, h_true, h_pred = information(cells, classes, clusters)
    sizes = product(Counter(classes.values()).items(), Counter(clusters.values()).items())
    chance = math.fsum(i * j * chance_information_of_a_cell(a, b, n) for (a, i), (b, j) in sizes)
    return (mutual - chance) / ((h_true + h_pred) / 2 - chance)


# Two labellings, in NumPy


def codes(labels):
    return np.unique(np.ravel(labels), return_inverse=True)[1].astype(np.int64)


def table(labels_true, labels_pred):
    """The occupied cells' sizes and clusters, then the sizes of the classes and the clusters."""
    true, pred = codes(labels_true), codes(labels_pred)
    places, cells = np.unique(true * len(pred) + pred, return_counts=True)
    return cells, places % len(pred), np.bincount(true), np.bincount(pred)


def pair_confusion(labels_true, labels_pred):
    """TP, FP, FN and TN over ordered pairs, as Python's integers, which do not overflow."""
    cells, _, classes, clusters = table(labels_true, labels_pred)
    both, a, b = (int(sizes @ sizes) for sizes in (cells, classes, clusters))
    n = int(cells.sum())
    return both - n, b - both, a - both, n * n - a - b + both


def rand_by_confusion(labels_true, labels_pred):
    tp, fp, fn, tn = pair_confusion(labels_true, labels_pred)
    return (tp + tn) / (tp + fp + fn + tn)


def adjusted_rand_as_kappa(labels_true, labels_pred):
    tp, fp, fn, tn = pair_confusion(labels_true, labels_pred)
    if fp == fn == 0:
        return 1.0
    return 2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def fowlkes_mallows_by_confusion(labels_true, labels_pred):
    tp, fp, fn, _ = pair_confusion(labels_true, labels_pred)
    return np.sqrt(tp / (tp + fp) * (tp / (tp + fn))) if tp + fp and tp + fn else np.nan


def purity_in_numpy(labels_true, labels_pred):
    cells, cluster, _, clusters = table(labels_true, labels_pred)
    largest = np.zeros_like(clusters)
    np.maximum.at(largest, cluster, cells)
    return largest.sum() / cells.sum()


def mean_surprise(parts, wholes):
    return np.sum(parts * np.log1p((wholes - parts) / parts)) / parts.sum()


def entropy_of(labels):
    sizes = np.bincount(codes(labels))
    return mean_surprise(sizes, sizes.sum())


def entropy_explained(labels, by):
    """H(labels) − H(labels | by), and H(labels)."""
    cells, cluster, classes, clusters = table(labels, by)
    entropy = mean_surprise(classes, classes.sum())
    return max(entropy - mean_surprise(cells, clusters[cluster]), 0.0), entropy


def homogeneity_in_numpy(labels_true, labels_pred):
    mutual, entropy = entropy_explained(labels_true, labels_pred)
    return mutual / entropy if entropy else 1.0


def completeness_in_numpy(labels_true, labels_pred):
    return homogeneity_in_numpy(labels_pred, labels_true)


def v_measure_as_harmonic_mean(labels_true, labels_pred):
    h = homogeneity_in_numpy(labels_true, labels_pred)
    c = completeness_in_numpy(labels_true, labels_pred)
    return 2 * h * c / (h + c) if h + c else 0.0


def geometric_nmi(labels_true, labels_pred):
    mutual, h_true = entropy_explained(labels_true, labels_pred)
    mean = np.sqrt(h_true * entropy_of(labels_pred))
    return mutual / mean if mean else 0.0


def chance_information_in_numpy(a, b, n):
    """By Hoeffding's inequality, the sizes out of reach have a probability below 2·exp(−72)."""
    reach = 6 * math.isqrt(min(a, b)) + 7
    middle = a * b // n
    k = np.arange(max(0, a + b - n, middle - reach), min(a, b, middle + reach) + 1.0)
    odds = (a - k[1:] + 1) * (b - k[1:] + 1) / (k[1:] * (n - a - b + k[1:]))
    chances = special.softmax(np.append(0, np.cumsum(np.log(odds))))
    return chances @ special.xlog1py(k / n, (n * k - a * b) / (a * b))


def ami_over_the_larger_entropy(labels_true, labels_pred):
    _, _, classes, clusters = table(labels_true, labels_pred)
    n = int(classes.sum())
    if len(classes) == len(clusters) and len(classes) in (1, n):
        return np.nan
    (a, repeats_a), (b, repeats_b) = (np.unique(s, return_counts=True) for s in (classes, clusters))
    by_sizes = [[chance_information_in_numpy(i, j, n) for j in b.tolist()] for i in a.tolist()]
    chance = repeats_a @ np.array(by_sizes) @ repeats_b
    mutual, h_true = entropy_explained(labels_true, labels_pred)
    return (mutual - chance) / (max(h_true, mean_surprise(clusters, n)) - chance)


# Points, in plain Python


def clusters_of(X, labels):
    """For each cluster, its distinct points with their counts."""
    clusters = defaultdict(Counter)
    for point, label in zip(np.asarray(X, float).tolist(), np.ravel(labels).tolist(), strict=True):
        clusters[label][tuple(point)] += 1
    if len(clusters) < 2:
        raise ValueError("there must be two clusters or more")
    return list(clusters.values())


def centroid(points):
    """In fractions, since a rounded centroid spoils small distances at a large offset."""
    weighted = ([n * Fraction(x) for x in point] for point, n in points.items())
    return [sum(axis) / points.total() for axis in zip(*weighted, strict=True)]


def differences(point, centre):
    return [Fraction(x) - c for x, c in zip(point, centre, strict=True)]


def silhouette_by_points(X, labels):
    def summed_distance(point, cluster):
        return math.fsum(n * math.dist(point, other) for other, n in cluster.items())

    clusters = clusters_of(X, labels)
    scores = []
    for own in clusters:
        if own.total() == 1:
            continue
        for point, n in own.items():
            a = summed_distance(point, own) / (own.total() - 1)
            b = min(summed_distance(point, c) / c.total() for c in clusters if c is not own)
            scores.append(n * ((b - a) / max(a, b)) if a != b else 0)
    return math.fsum(scores) / len(labels)


def davies_bouldin_by_points(X, labels):
    """Skips a pair of clusters with the same centroid."""
    shapes = []
    for points in clusters_of(X, labels):
        centre = centroid(points)
        radii = [math.hypot(*differences(point, centre)) for point in points]
        shapes.append((centre, fmean(radii, points.values())))
    worst = []
    for c, s in shapes:
        ratios = [(s + t) / math.hypot(*differences(c, d)) for d, t in shapes if c != d]
        worst.append(max(ratios, default=0))
    return fmean(worst)


def calinski_harabasz_by_points(X, labels):
    def squares(points):
        centre = centroid(points)
        return sum(n * d * d for point, n in points.items() for d in differences(point, centre))

    clusters = clusters_of(X, labels)
    n, k = len(labels), len(clusters)
    within = sum(map(squares, clusters))
    between = squares(sum(clusters, Counter())) - within
    return float(between * (n - k) / (within * (k - 1))) if within else 1.0


# Points, in NumPy


def near_unit_scale(X):
    """Scaling by a power of two is exact, and keeps the squares in range."""
    X = np.asarray(X, float)
    return np.ldexp(X, -np.frexp(np.ptp(X, axis=0).max())[1])


@np.errstate(divide="ignore", invalid="ignore")
def silhouette_in_numpy(X, labels):
    label = codes(labels)
    sizes = np.bincount(label)
    if len(sizes) < 2:
        return np.nan
    rows = np.column_stack([label, near_unit_scale(X)])
    rows, counts = np.unique(rows, axis=0, return_counts=True)
    label, points = rows[:, 0].astype(int), rows[:, 1:]
    own = label[:, None] == np.arange(len(sizes))
    sums = distance.cdist(points, points) @ (own * counts[:, None])
    a = sums[own] / (sizes[label] - 1)
    b = np.where(own, np.inf, sums / sizes).min(axis=1)
    scores = np.where((sizes[label] > 1) & (a != b), (b - a) / np.maximum(a, b), 0)
    return np.average(scores, weights=counts)


def radii_and_gaps(X, labels):
    """The distances of each cluster's points to its centroid, and those between centroids.

    Each cluster is measured from its own first point, which removes its offset.
    """
    X, label = near_unit_scale(X), codes(labels)
    sizes = np.bincount(label)
    members = [X[label == k] for k in range(len(sizes))]
    shifted = [np.ascontiguousarray((points - points[0]).T) for points in members]
    radii = [np.linalg.norm(s - s.mean(axis=1, keepdims=True), axis=0) for s in shifted]
    firsts = np.array([points[0] for points in members])
    sums = np.array([s.sum(axis=1) for s in shifted])
    # Over a common denominator, equal centroids of whole numbers are exactly 0 apart.
    n, m = sizes[:, None, None], sizes[None, :, None]
    gaps = ((firsts[:, None] - firsts) * (n * m) + (sums[:, None] * m - sums * n)) / (n * m)
    return radii, np.linalg.norm(gaps, axis=2)


def davies_bouldin_in_numpy(X, labels):
    radii, gaps = radii_and_gaps(X, labels)
    np.fill_diagonal(gaps, np.inf)
    if len(radii) < 2 or not gaps.all():
        return np.nan
    scatter = np.array([r.mean() for r in radii])
    return np.max(np.add.outer(scatter, scatter) / gaps, axis=1).mean()


def calinski_harabasz_by_gaps(X, labels):
    radii, gaps = radii_and_gaps(X, labels)
    sizes = np.array([len(r) for r in radii])
    n, k = sizes.sum(), len(sizes)
    within = np.sum(np.concatenate(radii) ** 2)
    if k < 2 or within == 0:
        return np.nan
    between = sizes @ gaps**2 @ sizes / (2 * n)
    return (between / (k - 1)) / (within / (n - k))


VERSIONS = {
    "rand": (rand_by_pairs, rand_by_confusion),
    "adjusted-rand": (adjusted_rand_by_pairs, adjusted_rand_as_kappa),
    "nmi": (arithmetic_nmi, geometric_nmi),
    "ami": (arithmetic_ami, ami_over_the_larger_entropy),
    "homogeneity": (homogeneity_by_cells, homogeneity_in_numpy),
    "completeness": (completeness_by_cells, completeness_in_numpy),
    "v-measure": (arithmetic_nmi, v_measure_as_harmonic_mean),
    "fowlkes-mallows": (fowlkes_mallows_by_pairs, fowlkes_mallows_by_confusion),
    "purity": (purity_by_clusters, purity_in_numpy),
    "silhouette": (silhouette_by_points, silhouette_in_numpy),
    "davies-bouldin": (davies_bouldin_by_points, davies_bouldin_in_numpy),
    "calinski-harabasz": (calinski_harabasz_by_points, calinski_harabasz_by_gaps),
}
