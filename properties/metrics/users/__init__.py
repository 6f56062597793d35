"""Formulas that users declare, with a reference function of their own or only laws."""
