"""Formulas that a user might declare, one for each shape and kind of input, with right versions."""

import numpy as np

import enew


def flat(values):
    return np.ravel(values).astype(float)


def slow_scaled(y_true, y_pred, y_train):
    errors = [abs(y - p) for y, p in zip(y_true, y_pred, strict=True)]
    return sum(errors) / len(errors) / (max(y_train) - min(y_train))


SCALED = enew.formula(
    "range-scaled",
    inputs={"y_true": "real[n]", "y_pred": "real[n]", "y_train": "real[m]"},
    reference=slow_scaled,
    laws=["row-order", "shift"],
    degree=0,
)


def scaled(y_true, y_pred, y_train):
    return np.abs(flat(y_true) - flat(y_pred)).mean() / np.ptp(flat(y_train))


def slow_spread(y_true, ensemble):
    return np.mean([max(abs(members - y)) for y, members in zip(y_true, ensemble, strict=True)])


SPREAD = enew.formula(
    "worst-member",
    inputs={"y_true": "real[n]", "ensemble": "real[n, members]"},
    reference=slow_spread,
    laws=["column-order"],
    perfect=0,
)


def spread(y_true, ensemble):
    return np.abs(np.asarray(ensemble, float) - flat(y_true)[:, None]).max(axis=1).mean()


def slow_covered(y_true, y_pred):
    return np.mean([np.mean(a == b) for a, b in zip(y_true, y_pred, strict=True)])


COVERED = enew.formula(
    "pixels-right",
    inputs={"y_true": "label[n, h, w]", "y_pred": "label[n, h, w]"},
    reference=slow_covered,
    laws=["symmetry"],
)


def covered(y_true, y_pred):
    return np.mean(flat(y_true) == flat(y_pred))


def slow_missed(references, predictions):
    pairs = zip(references, predictions, strict=True)
    marks = [word not in p.split() for r, p in pairs for word in r.split()]
    return sum(marks) / len(marks)


MISSED = enew.formula(
    "words-missed",
    inputs={"references": "text[n]", "predictions": "text[n]"},
    reference=slow_missed,
    laws=["row-order", "replication"],
)


def missed(references, predictions):
    so_far = MissedSoFar()
    so_far.update(references, predictions)
    return so_far.compute()


class MissedSoFar:
    """Right, but for its merge."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.missed = self.words = 0

    def update(self, references, predictions):
        for reference, prediction in zip(references, predictions, strict=True):
            said = set(prediction.split())
            self.missed += sum(word not in said for word in reference.split())
            self.words += len(reference.split())

    def compute(self):
        return self.missed / self.words

    def merge(self, other):
        self.missed += other.missed


def slow_overlaps(first, second):
    def shared(a, b, axis):
        return max(0, min(a[axis + 2], b[axis + 2]) - max(a[axis], b[axis]))

    return [[shared(a, b, 0) * shared(a, b, 1) for b in second] for a in first]


OVERLAPS = enew.formula(
    "overlaps", inputs={"first": "box[k]", "second": "box[m]"}, reference=slow_overlaps
)


def overlaps(first, second, *, least=0):
    a, b = np.asarray(first, float)[:, None], np.asarray(second, float)
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    return np.maximum(sides, least).prod(axis=-1)


def slow_gap(y_pred, groups):
    rates = [y_pred[groups == group].mean() for group in set(groups)]
    return max(rates) - min(rates)


GAP = enew.formula(
    "rate-gap", inputs={"y_pred": "label[n]", "groups": "group[n]"}, reference=slow_gap
)


def gap(y_pred, groups):
    codes = np.unique(np.ravel(groups), return_inverse=True)[1]
    return np.ptp(np.bincount(codes, flat(y_pred)) / np.bincount(codes))


def slow_solved(passed, failed):
    return sum(passed.tolist()) / (sum(passed.tolist()) + sum(failed.tolist()))


SOLVED = enew.formula(
    "share-solved", inputs={"passed": "count[n]", "failed": "count[n]"}, reference=slow_solved
)


def solved(passed, failed):
    return flat(passed).sum() / (flat(passed) + flat(failed)).sum()
