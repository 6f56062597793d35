"""Leaks in a whole evaluation."""
