"""The procedures around a metric: splitters, resamplers, decompositions and pipelines.

``judge`` is the way in. It loads them all, which a run on metrics alone is spared.
"""
