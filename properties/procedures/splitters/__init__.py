"""Hold-out and k-fold splitters."""
