"""Forecasts, clusters, fairness, language models, text, masks and boxes: values and identities."""

from itertools import permutations
from math import inf, log, nan, pi, sqrt

import numpy as np
import pytest
from formulas.worked import CLUSTERED, IN_A_LINE, POINTS
from hypothesis import given, settings

import enew
from enew import estimators as e
from enew.estimators.spec.formula import FORMULAS
from enew.strategies import cases

DOUBLED = [1, 2, 3], [2, 4, 6]
INTERVALS = [1, 5, 0], [1, 2, 1], [3, 4, 2]
FAIR = [1, 1, 0, 0] * 2, [1, 1, 1, 0, 1, 1, 0, 0], [0] * 4 + [1] * 4
OBJECTS = [[0, 0, 0, 0, 2, 2], [7, 0, 0, 0, 2, 2]]
FOUND = [[0, 0, 0, 0, 2, 2, 0.9], [0, 0, 5, 5, 7, 7, 0.8], [7, 0, 0, 0, 2, 2, 0.7]]
WORKED = {
    "mean-error": (DOUBLED, 2),
    "nrmse": (DOUBLED, sqrt(7 / 6)),
    "kge": (DOUBLED, 1 - sqrt(2)),
    "rmsse": (([5, 7], [6, 4], [1, 2, 4, 8], 2), sqrt(2) / 3),
    "crps-normal": (([0], [0], [1]), (sqrt(2) - 1) / sqrt(pi)),
    "interval-score": ((*INTERVALS, 0.5), 13 / 3),
    "interval-coverage": (INTERVALS, 1 / 3),
    "rand": (CLUSTERED, 2 / 3),
    "adjusted-rand": (CLUSTERED, 8 / 33),
    "nmi": (CLUSTERED, 4 / 3 * log(2) / log(6)),
    "ami": (CLUSTERED, (2 / 3 - 2 / 5) * log(2) / (log(6) / 2 - 2 / 5 * log(2))),
    "homogeneity": (CLUSTERED, 2 / 3),
    "completeness": (CLUSTERED, 2 / 3 * log(2) / log(3)),
    "v-measure": (CLUSTERED, 4 / 3 * log(2) / log(6)),
    "fowlkes-mallows": (CLUSTERED, sqrt(2) / 3),
    "purity": (CLUSTERED, 5 / 6),
    "silhouette": (POINTS, 391 / 720),
    "davies-bouldin": (POINTS, 3 / 7),
    "calinski-harabasz": (POINTS, 49 / 5),
    "demographic-parity-difference": (FAIR, 1 / 4),
    "demographic-parity-ratio": (FAIR, 2 / 3),
    "equalized-odds-difference": (FAIR, 1 / 2),
    "pass-at-k": (([4], [2], 2), 5 / 6),
    "mean-stderr": (([0, 0, 1, 1],), 1 / sqrt(12)),
    "clustered-stderr": (([1, 1, 0], [0, 0, 1]), 4 / 9),
    "win-rate": (([1, 2, 3], [1, 1, 5]), 1 / 2),
    "perplexity": ((np.log([[1 / 2, 1 / 2], [1 / 16, 1 / 3]]), [2, 1]), 4),
    "token-f1": ((["red red fox"], ["red fox fox ran"]), 4 / 7),
    "rouge-n": ((["red red fox"], ["red fox fox ran"], 2), 2 / 5),
    "rouge-l": ((["red fox ran"], ["ran red fox far"]), 4 / 7),
    "wer": ((["red fox ran far"], ["red ran far up"]), 1 / 2),
    "cer": ((["kitten"], ["sitting"]), 1 / 2),
    "bleu": ((["red fox ran far up"], ["red fox ran far out"]), 5**-0.25),
    "mean-iou": (([[[0, 0]], [[0, 1]]], [[[0, 0]], [[1, 1]]], 2, 255), 7 / 12),
    "hausdorff": ((*IN_A_LINE, [1, 1]), 4),
    "hausdorff-95": ((*IN_A_LINE, [1, 1]), 3.7),
    "surface-distance": ((*IN_A_LINE, [1, 1]), 5 / 4),
    "box-iou": (([[0, 0, 2, 2]], [[1, 1, 3, 3]]), [[1 / 7]]),
    "detection-ap": ((OBJECTS, FOUND, 0.5), 5 / 6),
}


@pytest.mark.parametrize("id", WORKED)
def test_both_bodies_give_the_worked_value(id):
    (arguments, value), formula = WORKED[id], FORMULAS[id]
    assert formula.fast(*arguments) == pytest.approx(np.array(value), rel=1e-12)
    named = dict(zip(formula.signature, arguments, strict=True))
    enew.assert_close(value, id, **named)
    with pytest.raises(AssertionError):
        enew.assert_close(np.add(value, 1e-3), id, **named)


@pytest.mark.parametrize(
    ("got", "right"),
    [
        (
            e.adjusted_rand(
                *np.repeat([[0, 0, 1, 1], [0, 1, 0, 1]], [36_000, 4000, 4000, 36_000], 1)
            ),
            0.639995,
        ),
        (e.v_measure([0, 0, 1, 1], [0, 1, 0, 1]), 0),
        (e.davies_bouldin(np.add(POINTS[0], 1e9), POINTS[1]), 3 / 7),
        (e.silhouette(np.multiply(POINTS[0], 1e-9), POINTS[1]), 391 / 720),
        (e.perplexity([[-800] + [-1] * 999], [1000]), 6.0436),
        (e.perplexity([[-1, -inf]], [1]), np.e),
        (e.bleu(["red fox ran far", "red"], ["red fox ran far", "red"]), 1),
        (e.mean_iou([[[0, 1, 1]]], [[[0, 1, 0]]], 2, 0), 1 / 2),
        (e.hausdorff([[1, 0]], [[0, 0]]), inf),
        (e.hausdorff([[0, 0]], [[0, 0]]), nan),
        (e.detection_ap(OBJECTS, []), 0),
        (e.detection_ap([], FOUND), nan),
        (e.pass_at_k([3], [0], 5), nan),
    ],
    ids=str,
)
def test_the_values_that_libraries_have_got_wrong(got, right):
    assert got == pytest.approx(right, rel=1e-5, nan_ok=True)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: e.interval_score([1], [2], [1], 0.1), "lower holds a value above upper"),
        (lambda: e.interval_score([1], [1], [2], 90), "alpha"),
        (lambda: e.crps_normal([1], [1], [-1]), "sd holds a negative"),
        (lambda: e.rand([0, 1], [0]), "labels_pred has length 1, but labels_true has length 2"),
        (lambda: e.pass_at_k([2], [3], 1), "passed holds more than the attempts"),
        (lambda: e.perplexity([[0.5]], [1]), "log_prob holds a value above 0"),
        (lambda: e.perplexity([[-1]], [2]), "lengths holds more than a row"),
        (lambda: e.wer("red fox", "red ran"), "references must be a list"),
        (lambda: e.mean_iou([[[2]]], [[[0]]], 2), "y_true holds a label outside 0 to 1"),
        (lambda: e.hausdorff([[1]], [[1]], [1, 1, 1]), "spacing must be 2 numbers"),
        (lambda: e.box_iou([[2, 0, 1, 1]], [[0, 0, 1, 1]]), "a holds a box that ends before"),
        (lambda: e.detection_ap(OBJECTS, OBJECTS), "found must have 7 columns"),
        (lambda: e.paired_bootstrap_interval([1, 2], [1], 0.9, 0), "two columns of one length"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("adjusted", [e.adjusted_rand, e.ami])
def test_an_adjusted_index_averages_0_over_all_shuffles(adjusted):
    shuffles = set(permutations([0, 0, 0, 1, 1, 2]))
    assert np.mean([adjusted([0, 0, 1, 1, 1, 1], each) for each in shuffles]) == pytest.approx(0)


def near(first, second):
    return first == pytest.approx(second, rel=1e-9, abs=1e-12, nan_ok=True)


def at_most(first, second):
    return not first > second + 1e-12 * abs(second) + 1e-12


def backwards(texts):
    return [" ".join(text.split()[::-1]) for text in texts]


def with_a_last_false_box(found):
    return np.vstack([found, [0, 0, -9, -9, -8, -8, -1]])


# formula whose inputs are drawn: what must hold of them
RELATIONS = {
    "mean-error": lambda y, p: near(e.mean_error(y, p), -e.mean_error(p, y)),
    "rmsse": lambda y, p, h, m: near(e.rmsse(h[m:], h[:-m], h, m), 1),
    "interval-coverage": lambda y, low, high: at_most(
        e.interval_coverage(y, low, high), e.interval_coverage(y, low - 1, high + 1)
    ),
    "ami": lambda a, b: at_most(e.ami(a, b), e.nmi(a, b)),
    "homogeneity": lambda a, b: near(e.homogeneity(a, b), e.completeness(b, a)),
    "purity": lambda a, b: at_most(e.purity(a, b), e.purity(a, 2 * b + np.arange(len(b)) % 2)),
    "equalized-odds-difference": lambda y, p, g: near(
        e.equalized_odds_difference(y, p, g), e.equalized_odds_difference(y, 1 - p, g)
    ),
    "pass-at-k": lambda n, c, k: (
        near(e.pass_at_k(n, c, 1), np.mean(c / n))
        and at_most(e.pass_at_k(n, c, 1), e.pass_at_k(n, c, k))
    ),
    "mean-stderr": lambda x: near(e.mean_stderr(x), e.clustered_stderr(x, range(len(x)))),
    "win-rate": lambda a, b: near(e.win_rate(a, b) + e.win_rate(b, a), 1),
    "perplexity": lambda logs, lengths: near(e.perplexity(0 * logs - log(50), lengths), 50),
    "rouge-l": lambda r, p: (
        at_most(e.rouge_l(r, p), e.rouge_n(r, p, 1))
        and near(e.rouge_l(r, p), e.rouge_l(backwards(r), backwards(p)))
    ),
    "wer": lambda r, p: near(e.wer(r, [""] * len(r)), 1),
    "hausdorff": lambda a, b, spacing: (
        near(e.hausdorff(a, b, spacing), e.hausdorff(np.pad(b, 2), np.pad(a, 2), spacing))
        and at_most(e.hausdorff_95(a, b, spacing), e.hausdorff(a, b, spacing))
        and at_most(e.surface_distance(a, b, spacing), e.hausdorff(a, b, spacing))
    ),
    "box-iou": lambda a, b: near(e.box_iou(a, b), e.box_iou(b, a).T),
    "detection-ap": lambda truth, found, iou: near(
        e.detection_ap(truth, found, iou), e.detection_ap(truth, with_a_last_false_box(found), iou)
    ),
}


@pytest.mark.parametrize("id", RELATIONS)
def test_a_known_relation_holds(id):
    @settings(max_examples=10)
    @given(cases(id))
    def holds(case):
        assert RELATIONS[id](*(case[name] for name in FORMULAS[id].signature))

    holds()
