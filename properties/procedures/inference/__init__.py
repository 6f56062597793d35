"""Confidence intervals, and tests that compare two models."""
