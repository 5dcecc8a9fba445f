"""Reading a new table as the training table was read."""
