"""The vocabulary in which formulas are declared."""
