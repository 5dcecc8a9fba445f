"""A network with its weights, and the loop that trains them."""
