"""Every procedure, and a sentence for each law and family."""

from enew.properties.procedures import pipelines
from enew.properties.procedures.decomposition import DECOMPOSITION
from enew.properties.procedures.pipelines.scenarios import PIPELINES
from enew.properties.procedures.resamplers.intervals import BOOTSTRAP_INTERVAL
from enew.properties.procedures.resamplers.jackknife import JACKKNIFE_VARIANCE
from enew.properties.procedures.resamplers.samples import BOOTSTRAP_SAMPLE
from enew.properties.procedures.resamplers.streaming import STREAMING_BOOTSTRAP
from enew.properties.procedures.resamplers.variances import BOOTSTRAP_VARIANCE
from enew.properties.procedures.splitters.families import HOLDOUT, KFOLD, STRATIFIED_KFOLD

SECTIONS = {
    "Splitters": (KFOLD, STRATIFIED_KFOLD, HOLDOUT),
    "Resamplers": (
        BOOTSTRAP_SAMPLE,
        BOOTSTRAP_VARIANCE,
        BOOTSTRAP_INTERVAL,
        JACKKNIFE_VARIANCE,
        STREAMING_BOOTSTRAP,
    ),
    "Decomposition tools": (DECOMPOSITION,),
    "Pipelines": PIPELINES,
}
PROCEDURES = {procedure.id: procedure for section in SECTIONS.values() for procedure in section}

LAWS = {
    "convention": "It follows an accepted definition, and the one that it declares.",
    "partition": "Every row is tested once, and never both trained and tested on.",
    "fold-sizes": "The sizes of the folds differ by at most 1.",
    "test-size": "The test set has the stated fraction of the rows, rounded up or down.",
    "class-balance": "A stratified split keeps each class in proportion, to within a row.",
    "same-seed": "The same seed gives the same answer.",
    "seed-matters": "Other seeds give other resamples.",
    "inputs-unchanged": "The caller's arrays are left as they were.",
    "row-chance": "Each row has the same, right chance of being picked.",
    "pair-chance": "Each pair of rows shares a test set as often as others of the same classes.",
    "uniform-split": "All allowed splits are equally likely.",
    "unbiased-error": "The hold-out error is unbiased, even on sorted labels.",
    "seed-independence": "Seeds s and s + 1 give independent results.",
    "spread": "Every stretch of a long file is picked from alike, and not in blocks.",
    "rows-move": "Every row is sometimes picked and sometimes not.",
    "sample-size": "A bootstrap sample has n indices, from 0 to n − 1.",
    "distinct-share": "A bootstrap sample holds 1 − (1 − 1/n)ⁿ of the rows on average.",
    "definition": "It equals the definition in exact rationals, to within rounding.",
    "integer-data": "Whole numbers stored as integers give the same answer, or an exception.",
    "equivariance": "A change of unit or origin changes the answer to match.",
    "no-spread": "Constant data have a variance of 0.",
    "ideal-variance": "On average it equals the variance over all possible resamples.",
    "nested": "The ends are in order, and a higher confidence gives a wider interval.",
    "width": "For a normal mean, a 95% interval is about 2 × 1.96 standard errors wide.",
    "coverage": "A 95% interval covers a normal mean between 90% and 99% of the time.",
    "mirror": "On tied data, the interval for −x mirrors that for x on average.",
    "all-batches": "The resampled means centre on the mean of all batches.",
    "standard-error": "The standard error does not depend on how the rows are batched.",
    "perfect-learner": "A learner that is always right has no error, bias or variance.",
    "fixed-learner": "A learner that ignores its data has no variance, and a known bias.",
    "column-targets": "Targets of shape (n, 1) give the same terms, or an exception.",
    "error-term": "The expected error has its closed-form value on average.",
    "bias-term": "Bias² has its closed-form value on average.",
    "variance-term": "The variance has its closed-form value on average.",
    **pipelines.LAWS,
}

FAMILIES = {
    "probes": "Fixed inputs that tell the accepted definitions apart.",
    "small": "Small inputs, the simplest first.",
    "search": "Inputs that Hypothesis chooses, steering towards the largest error.",
    "remainders": "Every remainder of n/k for the usual k, and labels in random order.",
    "tiny-folds": "Folds of one or two rows, up to leave-one-out.",
    "many-classes": "Up to 12 classes, each of which leaves a remainder.",
    "rare-class": "A class with fewer rows than there are folds.",
    "uneven-classes": "Classes of very different sizes.",
    "decimal-fractions": "Every percentage that is a whole number of rows.",
    "large": "Inputs long enough to overflow a narrow index or count.",
    "seeds": "One input under several seeds, 0 included.",
    "few-rows": "Eight or ten sorted rows, where an error of one row is large.",
    "long-sorted": "1,003 rows in sorted order.",
    "tied-values": "Data with few distinct values.",
    "constant": "Data with a single value.",
    "rescaled": "The same data in tiny and huge units, and far from zero.",
    "normal-mean": "100 normal values, drawn afresh for each call.",
    "one-batch": "24 rising values in one batch.",
    "sorted-batches": "24 rising values in two batches.",
    "single-rows": "24 rising values, one at a time.",
    "lines": "Targets on a straight line, with and without noise.",
    "underfit": "The mean as a predictor of a slope: bias² 4, variance 0.8, noise 4.",
    "overfit": "The nearest neighbour on pure noise: bias² 0, variance 1, noise 1.",
    **pipelines.FAMILIES,
}
