"""Reads users' files and DataFrames, for the audit and for --data."""
