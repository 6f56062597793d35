"""Leaks in a whole evaluation."""

LAWS = {"no-optimism": "On labels that are noise, the reported score does not beat chance."}
FAMILIES = {
    "many-features": "Two classes of equal size, and many independent noise features.",
    "few-directions": "Two classes of equal size, and noise features that span four directions.",
    "imbalanced": "One row in four is positive, and no rule beats calling every row negative.",
}
