"""Judging and showing the risks of a time to an event."""
