"""The audit of a file of predictions: the right values, and why a tool said otherwise."""
