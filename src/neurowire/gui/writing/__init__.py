"""What the window shows of a network that continues text."""
