"""A Run in, a document out. Nothing here computes a verdict."""
