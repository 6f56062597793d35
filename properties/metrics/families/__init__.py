"""The inputs on which metrics are tried. Importing a module of families declares them."""
