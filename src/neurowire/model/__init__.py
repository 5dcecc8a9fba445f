"""A network with its weights and its preparation: all that it takes to predict."""
