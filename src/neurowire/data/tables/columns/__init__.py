"""From a column's cells to its kind and its values."""
