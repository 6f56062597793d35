"""The claims, one module a chapter."""
