"""Measures of how good some predictions are, with their intervals. A kind of target lists the ones that suit it."""
