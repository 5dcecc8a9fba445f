"""How an open project's panels share the window."""
