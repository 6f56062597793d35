"""The one engine that judges every kind of subject.

law.py says what a law is and how it reports. loop.py tries laws on cases and gives the results. It
asks an Examiner for all that differs between metrics, procedures, pipelines and the theory.
"""
