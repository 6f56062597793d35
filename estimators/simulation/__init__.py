"""Expected errors on problems from which new data can be drawn."""
