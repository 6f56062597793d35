"""Recognises metrics by their answers: those of a whole package, or one function."""
