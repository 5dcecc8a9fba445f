"""The dialog in which a network is given other built-in data."""
