"""The command line: one file for each command. Each imports the heavy modules only when it runs."""
