"""Plans the checks of a run, spreads them over processes and gathers the results."""
