"""A model in use: how it tested, how it does on next month’s rows, its updates, and the final model."""
