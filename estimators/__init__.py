"""The mathematics of model evaluation, as pure functions that are useful alone."""
