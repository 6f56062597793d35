"""Groups failures by cause, and holds them against a baseline."""
