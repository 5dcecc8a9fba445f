"""The data check for tables: what to predict, from what, and what to beware of."""
