"""Estimates from splitting or resampling one data set."""
