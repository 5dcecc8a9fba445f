"""Handwritten digits: finding each one in a picture, and making it look as MNIST's do."""
