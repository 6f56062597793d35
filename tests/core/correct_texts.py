"""Correct versions of the formulas that compare texts, in plain Python and in NumPy."""

import math
from collections import Counter
from statistics import fmean, geometric_mean

import numpy as np

ARTICLES = {"a", "an", "the"}


def tallied(references, predictions, units=str.split):
    """Distinct pairs of texts, split into units, with their counts."""
    rows = Counter(zip(references, predictions, strict=True))
    return [(units(r), units(p), count) for (r, p), count in rows.items()]


# In plain Python


def grams(words, n):
    return Counter(tuple(words[i : i + n]) for i in range(len(words) - n + 1))


def mean_over_texts(score, references, predictions):
    rows = tallied(references, predictions)
    return fmean([score(r, p) for r, p, _ in rows], [count for _, _, count in rows])


def rouge_n_f1(references, predictions, n):
    def score(reference, prediction):
        r, p = grams(reference, int(n)), grams(prediction, int(n))
        return 2 * (r & p).total() / (r.total() + p.total()) if r and p else 0.0

    return mean_over_texts(score, references, predictions)


def token_f1_of_all_words(references, predictions):
    return rouge_n_f1(references, predictions, 1)


def common_subsequence(first, second):
    above = [0] * (len(second) + 1)
    for a in first:
        row = [0]
        for j, b in enumerate(second):
            row.append(above[j] + 1 if a == b else max(above[j + 1], row[j]))
        above = row
    return above[-1]


def rouge_l_f1(references, predictions):
    def score(r, p):
        return 2 * common_subsequence(r, p) / (len(r) + len(p)) if r and p else 0.0

    return mean_over_texts(score, references, predictions)


def levenshtein(first, second):
    above = list(range(len(second) + 1))
    for i, a in enumerate(first, start=1):
        row = [i]
        for j, b in enumerate(second):
            row.append(min(above[j] + (a != b), above[j + 1] + 1, row[j] + 1))
        above = row
    return above[-1]


def error_rate(rows):
    edits = sum(count * levenshtein(r, p) for r, p, count in rows)
    return edits / sum(count * len(r) for r, _, count in rows)


def wer_by_cells(references, predictions):
    return error_rate(tallied(references, predictions))


def cer_by_cells(references, predictions):
    return error_rate(tallied(references, predictions, list))


def unsmoothed_bleu(references, predictions):
    rows = tallied(references, predictions)
    precisions = []
    for n in range(1, 5):
        matched = sum(count * (grams(r, n) & grams(p, n)).total() for r, p, count in rows)
        if not matched:
            return 0.0
        precisions.append(matched / sum(count * grams(p, n).total() for _, p, count in rows))
    wanted = sum(count * len(r) for r, _, count in rows)
    written = sum(count * len(p) for _, p, count in rows)
    return math.exp(min(0, 1 - wanted / written)) * geometric_mean(precisions)


# In NumPy


def measured(measure, references, predictions, units=str.split):
    """A measure of each distinct pair's matrix of equal units, and the pairs' counts."""
    values, counts = [], []
    for r, p, count in tallied(references, predictions, units):
        _, codes = np.unique(np.array(r + p, dtype=object), return_inverse=True)
        values.append(measure(codes[: len(r), None] == codes[len(r) :]))
        counts.append(count)
    return np.array(values, dtype=float), np.array(counts)


def overlap(equal, n=1):
    """The numbers of shared n-grams, the reference's and the prediction's."""
    r, p = (max(size - int(n) + 1, 0) for size in equal.shape)
    same = np.all([equal[i : i + r, i : i + p] for i in range(n)], axis=0)
    # An n-gram that occurs a and b times makes a block of a·b matches, and shares min(a, b).
    larger = np.maximum.outer(same.sum(axis=1), same.sum(axis=0))
    return round(np.sum(1 / larger[same])), r, p


def token_f1_as_in_squad(references, predictions):
    """In per cent and without articles. Two empty answers agree."""

    def words(text):
        return [word for word in text.split() if word not in ARTICLES]

    values, counts = measured(overlap, references, predictions, words)
    shared, r, p = values.T
    scores = np.divide(2 * shared, r + p, out=np.ones(len(counts)), where=r + p > 0)
    return 100 * np.average(scores, weights=counts)


def rouge_n_recall(references, predictions, n):
    values, counts = measured(lambda equal: overlap(equal, n), references, predictions)
    shared, r, _ = values.T
    return np.average(shared / np.maximum(r, 1), weights=counts)


def rouge_l_precision(references, predictions):
    def score(equal):
        row = np.zeros(equal.shape[1] + 1, int)
        for matches in equal:
            row[1:] = np.maximum.accumulate(np.maximum(row[1:], row[:-1] + matches))
        return row[-1] / max(equal.shape[1], 1)

    scores, counts = measured(score, references, predictions)
    return np.average(scores, weights=counts)


def edits_and_length(equal):
    """A running minimum makes all the insertions of a row at once."""
    row = places = np.arange(equal.shape[1] + 1)
    for matches in equal:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + ~matches))
        row = np.minimum.accumulate(row - places) + places
    return row[-1], len(equal)


@np.errstate(divide="ignore", invalid="ignore")
def error_rate_in_numpy(references, predictions, units):
    values, counts = measured(edits_and_length, references, predictions, units)
    edits, length = counts @ values
    return edits / length


def wer_in_numpy(references, predictions):
    return error_rate_in_numpy(references, predictions, str.split)


def cer_in_numpy(references, predictions):
    return error_rate_in_numpy(references, predictions, list)


def smoothed_bleu(references, predictions):
    """In per cent. The j-th order without a match gets 2⁻ʲ matches."""

    def orders(equal):
        return [overlap(equal, n) for n in range(1, 5)]

    values, counts = measured(orders, references, predictions)
    matched, r, p = np.tensordot(counts, values, axes=1).T
    if not matched.any() or not p.all():
        return 0.0
    matched = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0))
    return 100 * np.exp(min(0, 1 - r[0] / p[0]) + np.log(matched / p).mean())


VERSIONS = {
    "token-f1": (token_f1_of_all_words, token_f1_as_in_squad),
    "rouge-n": (rouge_n_f1, rouge_n_recall),
    "rouge-l": (rouge_l_f1, rouge_l_precision),
    "wer": (wer_by_cells, wer_in_numpy),
    "cer": (cer_by_cells, cer_in_numpy),
    "bleu": (unsmoothed_bleu, smoothed_bleu),
}
