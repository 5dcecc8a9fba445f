"""From a file's bytes to the cells of the table in it."""
