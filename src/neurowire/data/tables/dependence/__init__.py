"""Finding rows that are not independent: those of one subject, copies, and those that follow each other in time."""
