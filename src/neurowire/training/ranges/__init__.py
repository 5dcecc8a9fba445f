"""Fitting the 90% range of each predicted number, on rows that the network did not train on."""
