"""The parts of a report that describe the study and its rows. `reporting.py` puts them round the results."""
