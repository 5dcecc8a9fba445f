"""Giving a network another of the built-in data sets."""
