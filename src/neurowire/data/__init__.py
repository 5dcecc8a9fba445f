"""Reading data, splitting it, and preparing it for a network."""
