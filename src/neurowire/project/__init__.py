"""Projects: what the window, the command line and Python all work on."""
