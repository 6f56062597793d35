"""Calls a Python subject, in this process or as a program in the environment under test.

That environment may have only Python 3.7 and NumPy, so nothing here imports the rest of enew.
"""
