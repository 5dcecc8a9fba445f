"""Free text in a table: how it is held in an example, and the terms that a network knows it by."""
