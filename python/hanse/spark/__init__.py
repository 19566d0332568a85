"""Hanse on Apache Spark: a bank too large for one machine, and scores, features and recurring payments at that size."""

from hanse.spark._columns import features, score
from hanse.spark._participant import Finding, check_participant, run_participant
from hanse.spark._recurring import recurring, recurring_series

__all__ = ["Finding", "check_participant", "features", "recurring", "recurring_series", "run_participant", "score"]
