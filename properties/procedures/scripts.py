"""A procedure's part of a script: its inputs, and a function ``ask`` that calls it on them."""

import numpy as np

from enew.properties.engine.script import Assertion, assigned, block
from enew.properties.procedures.caller import Call, Tested
from enew.properties.procedures.procedure import Procedure

_SPLIT = '[indices(side) for side in parts({}, "train", "test")]'
_READINGS = {
    "splits": f"[{_SPLIT.format('pair')} for pair in answer]",
    "split": f"[{_SPLIT.format('answer')}]",
    "rows": "indices(answer)",
    "number": "float(np.asarray(answer).item())",
}
"""A single split is read as a list of one, so that one assertion serves every splitter."""
STATISTICS = {
    "mean": "np.mean",
    "sum": "np.sum",
    "median": "np.median",
    "maximum": "np.max",
    "variance": "np.var",
    "length": "lambda x, axis=-1: np.sum(np.ones(np.shape(x)), axis=axis)",
}
_NEAREST = "self.y_[np.abs(np.asarray(X)[:, :1] - self.X_[:, 0]).argmin(axis=1)]"
_CLASS_MEANS = "[self.X_[self.y_ == c, 0].mean() for c in self.classes_]"
REGRESSORS = {
    "first-feature": "np.array(X)[:, 0]",
    "mean": "np.full(len(X), self.y_.mean())",
    "least-squares": "np.asarray(X) @ np.linalg.lstsq(self.X_, self.y_, rcond=None)[0]",
    "nearest-neighbour": _NEAREST,
}
CLASSIFIERS = {
    "always-0": "np.zeros(len(X), dtype=int)",
    "nearest-label": _NEAREST,
    "nearest-class-mean": f"self.classes_[np.abs(np.asarray(X)[:, :1] - {_CLASS_MEANS}).argmin(1)]",
}
"""What each of the worker's learners predicts."""
_LEARNER = """\
fits = []
class Learner:
    get_params = lambda self, deep=True: {{}}
    def fit(self, X, y):
        self.X_, self.y_, self.classes_ = np.array(X), np.ravel(y).copy(), np.unique(y)
        fits.append(copy.copy(self))
        return self
    predict = lambda self, X: {}"""
_OF_A_CLASSIFIER = """\
    score = lambda self, X, y: np.mean(self.predict(X) == np.ravel(y))
    _estimator_type = "classifier"
    def __sklearn_tags__(self):
        from sklearn.utils import ClassifierTags, Tags, TargetTags
        return Tags("classifier", TargetTags(True), classifier_tags=ClassifierTags())"""


def setup(procedure: Procedure, f: Tested, call: Call, assertion: Assertion) -> list[str]:
    """``ask()`` repeats the call, and takes other values for any of its inputs by name."""
    lines = []
    for name, value in zip(procedure.signature, call, strict=True):
        if name == "statistic":
            lines.append(f"statistic = {STATISTICS[value]}")
        elif name == "learner":
            lines.append(_LEARNER.format((REGRESSORS | CLASSIFIERS)[value]))
            lines += [_OF_A_CLASSIFIER] if value in CLASSIFIERS else []
            lines.append("learner = Learner()")
        else:
            lines += assigned({name: np.array(value) if isinstance(value, list) else value})
    plainly = {"ask": [f"answer = subject({', '.join(procedure.signature)})"]}
    bodies = {**plainly, **f.implementation.spelled()}
    inputs = ", ".join(f"{name}={name}" for name in procedure.signature)
    arrays = [
        n for n, value in zip(procedure.signature, call) if isinstance(value, np.ndarray | list)
    ]
    if arrays and "deepcopy" not in assertion.got:  # unless it is asked whether they are changed
        copies = f"{', '.join(arrays)} = {', '.join(f'{name}.copy()' for name in arrays)}"
        bodies["ask"] = [copies, *bodies["ask"]]
    reading = f"return {_reading(procedure)}"
    for name, body in bodies.items():
        if f"{name}(" in assertion.got + assertion.holds:
            head = f"splitter, {inputs}" if name in ("use", "count") else inputs
            lines += block(f"def {name}({head})", [*body, reading] if name == "ask" else body)
    return lines


def _reading(procedure: Procedure) -> str:
    if isinstance(procedure.gives, str):
        return _READINGS[procedure.gives]
    names = ", ".join(map(repr, procedure.gives))
    return f"np.array([float(np.asarray(part).item()) for part in parts(answer, {names})])"
