"""How a statistical check reaches its verdict."""
