"""The judging: input families, laws, claims, the decision rule, Result and Run."""
