"""The data that is stored or sent: runs, audits, figures and what subjects declare."""
