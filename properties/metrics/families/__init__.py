"""The inputs on which metrics are tried."""
