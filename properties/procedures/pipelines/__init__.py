"""Leaks in a whole evaluation."""

FAMILIES = {
    "many-features": "Two classes of equal size, and many independent noise features.",
    "few-directions": "Two classes of equal size, and noise features that span four directions.",
    "imbalanced": "One row in four is positive, and no rule beats calling every row negative.",
    "missing-values": "Noise features, of which one cell in five is missing.",
    "categories": "Noise features, of which half are codes of categories.",
    "named-columns": "A DataFrame of noise, with some columns of text.",
    "grouped": "Groups of four similar rows, which share one random label.",
    "lagged-labels": "A time series of random labels, whose features hold the previous label.",
    "random-walk": "A target that moves by a random step at each moment.",
    "easy-data": "Classes of equal size, with features that each give the label away.",
    "simulated-data": "Noise, with missing values and categories if the pipeline takes them.",
    "own-data": "The table that --data names.",
    "own-data-balanced": "The features that --data names, with classes of equal size.",
}
