"""Confidence intervals for a model's score, and two-sided tests that compare two models."""
