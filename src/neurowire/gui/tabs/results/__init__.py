"""The Results tab, and its views."""
