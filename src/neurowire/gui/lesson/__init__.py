"""A lesson that has the window to itself: its column, what it shows beside that, and what it points at."""
