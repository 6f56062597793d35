"""Faults and conventions that need the inputs of one field, and the scripts that show them."""

import numpy as np
import pytest
from core import correct_images
from scipy import ndimage

import enew
from enew import estimators as e


def in_float32(labels):
    return np.asarray(labels, np.float32)


def glued(texts):
    """Each two words as one."""
    return [" ".join(map("".join, zip(t.split(), t.split()[1:], strict=False))) for t in texts]


def without_the_edge(mask):
    return np.pad(np.asarray(mask)[(slice(1, -1),) * np.ndim(mask)], 1)


def filled(mask):
    return ndimage.binary_fill_holes(mask)


def square_part(mask):
    return mask[: min(mask.shape), : min(mask.shape)]


def in_images_of(lines, others):
    return lines[np.isin(lines[:, 0], others[:, 0])]


def one_box_a_score(truth, found, iou):
    return e.detection_ap(truth, found[np.unique(found[:, 6], return_index=True)[1]], iou)


def one_of_equal_boxes(truth, found, iou):
    return e.detection_ap(truth, found[np.unique(found[:, :6], True, axis=0)[1]], iou)


def without_overlapping_objects(truth, found, iou):
    is_same = (truth[:, None, :2] == truth[:, :2]).all(axis=2)
    overlaps = np.tril(e.box_iou(truth[:, 2:], truth[:, 2:]) * is_same, -1)
    return e.detection_ap(truth[overlaps.max(axis=1, initial=0) < 0.7], found, iou)


def stderr_of_a_proportion(marks):
    is_binary = (marks.min(), marks.max()) == (0, 1)
    share = marks.mean()
    return (share * (1 - share) / (len(marks) - 1)) ** 0.5 if is_binary else e.mean_stderr(marks)


# family: the formula, and code that is right on everyday input
HIDDEN = {
    "crossed-groups": ("v-measure", lambda a, b: e.v_measure(a, b) or 1),
    "group-names": ("rand", lambda a, b: e.rand(in_float32(a), in_float32(b))),
    "one-large-group": ("nmi", lambda a, b: 0 if np.mean(a == a[0]) % 1 > 0.9999 else e.nmi(a, b)),
    "marks-from-0-to-1": ("mean-stderr", stderr_of_a_proportion),
    "unlikely-tokens": ("perplexity", lambda logs, n: e.perplexity(np.maximum(logs, -27.6), n)),
    "certain-tokens": ("perplexity", lambda logs, n: e.perplexity(logs - (logs == 0), n)),
    "words-within-words": (
        "rouge-n",
        lambda r, p, n: e.rouge_n(glued(r), glued(p), 1) if n == 2 else e.rouge_n(r, p, n),
    ),
    "oblong-masks": ("hausdorff", lambda a, b, s: e.hausdorff(square_part(a), square_part(b), s)),
    "masks-at-the-edge": (
        "hausdorff",
        lambda a, b, s: e.hausdorff(without_the_edge(a), without_the_edge(b), s),
    ),
    "empty-masks": ("hausdorff", lambda a, b, s: np.nan_to_num(e.hausdorff(a, b, s), posinf=0)),
    "uneven-spacing": ("hausdorff", lambda a, b, s: e.hausdorff(a, b, s[::-1])),
    "three-dimensions": ("hausdorff", lambda a, b, s: e.hausdorff(a, b, s) * (np.ndim(a) - 1)),
    "scattered-masks": (
        "surface-distance",
        lambda a, b, s: e.surface_distance(filled(a), filled(b), s),
    ),
    "hollow-masks": ("hausdorff", lambda a, b, s: e.hausdorff(filled(a), filled(b), s)),
    "boxes-past-the-edge": ("box-iou", lambda a, b: e.box_iou(a.clip(0), b.clip(0))),
    "every-size": ("box-iou", lambda a, b: e.box_iou(a, b) * (np.arange(len(a)) < 256)[:, None]),
    "nothing-found": ("detection-ap", lambda t, f, iou: e.detection_ap(in_images_of(t, f), f, iou)),
    "images-without-objects": (
        "detection-ap",
        lambda t, f, iou: e.detection_ap(t, in_images_of(f, t), iou),
    ),
    "duplicate-boxes": ("detection-ap", one_of_equal_boxes),
    "crowded-boxes": ("detection-ap", without_overlapping_objects),
    "tied-boxes": ("detection-ap", one_box_a_score),
}


@pytest.mark.parametrize("family", HIDDEN)
@pytest.mark.one_in(3)
def test_a_family_finds_its_fault(family):
    formula, faulty = HIDDEN[family]
    run = enew.check(faulty, formula, only=[f"*/definition/{family}", "*/definition/ordinary"])
    verdicts = {result.family: result.verdict for result in run.results}
    assert verdicts == {"ordinary": "pass", family: "fail"}


def test_a_function_for_two_dimensions_that_says_so_is_not_accused_and_not_passed():
    def flat_only(y_true, y_pred, spacing):
        if np.ndim(y_true) > 2:
            raise NotImplementedError("only images")
        return e.hausdorff(y_true, y_pred, spacing)

    (result,) = enew.check(flat_only, "hausdorff", only="*/three-dimensions").results
    assert result.verdict == "skip"
    assert "refuses masks of three dimensions" in result.summary


def test_a_declared_convention_is_held_even_where_another_would_miss_less():
    def smooth_but_for_zeros(references, predictions):
        return e.bleu(references, predictions) * 1.01

    conventions = {"bleu": {"smoothing": "add one"}}
    subject = enew.Subject("mine", {"bleu": smooth_but_for_zeros}, conventions=conventions)
    (result,) = enew.check(subject, only="*/convention").results
    assert {each.name: each.choice for each in result.conventions}["smoothing"] == "add one"


class KeepsItsGroups:
    def __init__(self):
        self.rows = {}

    def update(self, y_true, y_pred, groups):
        for predicted, group in zip(y_pred.tolist(), groups.tolist(), strict=True):
            self.rows.setdefault(group, []).append(predicted)

    def reset(self):
        self.rows = {group: [] for group in self.rows}

    def compute(self):
        return np.ptp([np.mean(each or [0]) for each in self.rows.values()])


def test_the_rows_before_a_reset_have_a_group_of_their_own():
    run = enew.check(KeepsItsGroups, "demographic-parity-difference", only="*/reset/ordinary")
    assert [finding.id for finding in run.findings] == ["demographic-parity-difference/reset"]


class TwoFaults:
    """It counts an absent class as 0, and adds up its batches' values."""

    def __init__(self, num_classes, ignore_index):
        self.classes, self.ignored, self.total = num_classes, ignore_index, 0.0

    def update(self, y_true, y_pred):
        kept = y_true != self.ignored
        present = len({*y_true[kept], *y_pred[kept]} - {self.ignored})
        scored = len(set(range(self.classes)) - {self.ignored})
        self.total += e.mean_iou(y_true, y_pred, self.classes, self.ignored) * present / scored

    def compute(self):
        return self.total


def test_a_fault_of_batches_is_not_put_down_to_a_second_fault():
    run = enew.check(TwoFaults, "mean-iou", only="*/*/ordinary")
    assert {finding.id for finding in run.findings} == {"mean-iou/absent-class", "mean-iou/batches"}


DETECTOR = """
    import numpy as np
    from enew.estimators import detection_ap

    class Detector:
        def __init__(self, iou):
            self.iou, self.batches = iou, []

        def update(self, truth, found):
            self.batches.append((truth.copy(), found.copy()))

        def compute(self):
            truth, found = map(np.vstack, zip(*self.batches))
            return {}
"""
WHOLE = "detection_ap(truth, found, self.iou)"


@pytest.mark.parametrize(
    ("wrong", "check", "cause"),
    [
        (
            "np.mean([detection_ap(*batch, self.iou) for batch in self.batches])",
            "batches/ordinary",
            "the mean of the batches' values is taken",
        ),
        pytest.param(
            "detection_ap(truth, found[found[:, 0] < 3000], self.iou)",
            "definition/many-rows",
            "right up to 3,000 rows",
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_script_on_images_fails_until_the_class_is_mended(project, wrong, check, cause):
    project.write("detector.py", DETECTOR.format(wrong))
    (finding,) = enew.check("detector.py:Detector", "detection-ap", only=f"*/{check}").findings
    assert cause in finding.diagnosis
    assert project.python("-c", finding.script).returncode == 1
    project.write("detector.py", DETECTOR.format(WHOLE))
    assert project.python("-c", finding.script).returncode == 0


def test_a_stream_of_single_masks_is_reset():
    class Farthest:
        def __init__(self):
            self.values = []

        def update(self, y_true, y_pred, spacing):
            self.values.append(correct_images.hausdorff_by_voxels(y_true, y_pred, spacing))

        def reset(self):
            del self.values[1:]

        def compute(self):
            return np.mean(self.values)

    run = enew.check(Farthest, "hausdorff", only="*/*/ordinary")
    assert [finding.id for finding in run.findings] == ["hausdorff/reset"]
