"""What must be true of a metric."""
