"""Searching for better settings: the plan, its trials, and the processes that run them."""
