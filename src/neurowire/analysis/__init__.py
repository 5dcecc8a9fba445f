"""Scores, and the numbers behind every plot."""
