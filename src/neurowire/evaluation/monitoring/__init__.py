"""Comparing later rows, and later models, with those that were tested."""
