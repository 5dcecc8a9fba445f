"""Training as the window sees it: its pace, snapshots of it, and rewinding."""
