"""Ways to set one example by hand: a field for each column, or a line to draw for each channel."""
