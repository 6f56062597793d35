"""The bootstrap and the jackknife."""
