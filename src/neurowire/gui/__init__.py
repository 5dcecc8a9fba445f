"""The window. Widgets show state and call actions; what they show is computed below this folder."""
